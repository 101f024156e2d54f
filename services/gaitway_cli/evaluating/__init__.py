"""Reads the recordings and writes the results for `gaitway evaluate`."""

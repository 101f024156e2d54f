"""Reads skeletons and masks from JSON."""

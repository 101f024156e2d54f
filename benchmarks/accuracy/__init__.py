"""Accuracy on real recordings, through the code that serves `/match`, with default settings."""

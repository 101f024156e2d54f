"""Accuracy on labelled walks: protocols and metrics."""

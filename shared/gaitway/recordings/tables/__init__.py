"""Reads skeletons from delimited text."""

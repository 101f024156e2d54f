"""Subjects, their walks, keys, refits and retention."""

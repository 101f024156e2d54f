"""Turns the rows that any skeleton reader gives into one person's skeletons."""

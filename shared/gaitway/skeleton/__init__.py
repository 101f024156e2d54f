"""Turns a track of joints into the numbers that describe a walker."""

"""Decodes video from files and cameras, and finds the people in it."""

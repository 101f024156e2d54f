"""Reads masks from arrays, images and video files."""

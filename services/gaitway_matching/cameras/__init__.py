"""Cameras: their frames coming in, their health, and a live view of what they see."""

"""Turns raw masks into tracks, aligned walks, energy images and moments."""

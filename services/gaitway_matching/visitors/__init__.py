"""Finds and links the sightings of people who are not enrolled."""

"""From a track of joints to the numbers that describe a walker."""

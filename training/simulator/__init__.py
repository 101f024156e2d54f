"""Simulates dressed, walking people, and the masks that cameras make of them."""

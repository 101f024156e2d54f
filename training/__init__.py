"""Trains a network that knows a walker from any angle, on simulated people alone."""

"""Examines and draws recordings for `gaitway inspect`."""

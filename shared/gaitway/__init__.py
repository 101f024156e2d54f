"""Gaitway tells who is walking past a camera from body shape and gait."""

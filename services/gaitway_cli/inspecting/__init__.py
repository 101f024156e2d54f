"""What `gaitway inspect` finds out and draws."""

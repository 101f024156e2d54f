"""What `gaitway evaluate` reads, prints and writes."""

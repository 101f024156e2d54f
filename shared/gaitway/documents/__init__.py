"""What the HTTP API takes and gives. The services and the client share these types."""

"""The HTTP side of a service: the server, the app, keys, errors, paging and uploads."""

"""The `gaitway` command, which puts the services together."""

"""A typed client for a running Gaitway."""

from gaitway.client.client import Client

__all__ = ["Client"]

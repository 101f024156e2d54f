"""Webhooks: their routes, where they may point, and their delivery."""

"""Matching on request and of live walks; sightings, events, webhooks and cameras."""

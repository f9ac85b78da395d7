"""Sync with a server, both ends of it."""

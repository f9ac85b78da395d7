"""Exchanging records with a file or a server."""

"""Cursor."""

from quoth.hosts import Host


class Cursor(Host):
    readers = (("cursor", "Cursor"),)
    transcripts = ("", "~/.cursor", "projects")


HOST = Cursor()

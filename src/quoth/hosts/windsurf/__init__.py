"""Windsurf."""

from quoth.hosts import Host


class Windsurf(Host):
    other_names = ("cascade",)
    readers = (("windsurf", "Windsurf"),)
    transcripts = ("", "~/.windsurf", "transcripts")


HOST = Windsurf()

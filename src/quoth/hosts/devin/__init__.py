"""Devin, whose hooks are all the record that it gives."""

from quoth.hosts import Host

HOST = Host()

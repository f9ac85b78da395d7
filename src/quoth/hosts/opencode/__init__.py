"""OpenCode."""

from quoth.hosts import Host


class OpenCode(Host):
    readers = (("opencode", "OpenCode"),)


HOST = OpenCode()

"""Claude Desktop, which has only MCP."""

from quoth.hosts import Host


class ClaudeDesktop(Host):
    has_hooks = False


HOST = ClaudeDesktop()

"""Hermes Agent, as `setup` sees it. Its plugin is in `quoth.hermes`."""

from quoth.hosts import Host


class Hermes(Host):
    has_hooks = False


HOST = Hermes()

"""The MCP door, through the official client."""

from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client


class Tools:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def listed(self):
        return self.portal.call(self.client.list_tools).tools

    def raw(self, name, meta=None, **arguments):
        return self.portal.call(partial(self.client.call_tool, name, arguments, meta=meta))

    def __call__(self, name, **arguments):
        result = self.raw(name, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def texts(self, name, **arguments):
        return [found["text"] for found in self(name, **arguments)["results"]]

    def fails(self, name, **arguments):
        result = self.raw(name, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def connected(server, **options):
    """A client of a server object, or of a process given by its StdioServerParameters."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Tools(portal, client)

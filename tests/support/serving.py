"""Servers for tests: in a thread of this process, or as the real command."""

import json
import os
import subprocess
import sys
import threading
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path

import httpx
import httpx2
from basics import eventually
from mcp.client.streamable_http import streamable_http_client
from mcp_support import connected

from quoth.access.entities import add_agent
from quoth.access.roster.accounts import create_token, open_account
from quoth.server.app import LOOPBACK, address_of, bind, web_server
from quoth.server.serve import create_server
from quoth.server.service import Service


class Server:
    """A running server on loopback, and its operator's hands."""

    def __init__(self, service, url, process=None):
        self.service = service
        self.url = url
        self.process = process
        self.clients = []

    def token(self, person="ada", new_agent=None, **options):
        """A token's secret. `options` are those of `create_token`."""
        with self.service.connection() as db:
            guild = open_account(db, person)
            if new_agent:
                options["agent"] = add_agent(db, guild, new_agent)
            return create_token(db, guild, **options)[0]

    def client(self, secret=None):
        """An HTTP client that sends this token."""
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        client = httpx.Client(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False
        )
        self.clients.append(client)
        return client

    def tools(self, secret=None, query="", auth=None, **options):
        """The official MCP client with this token, for a `with` block."""
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        http = httpx2.AsyncClient(headers=headers, auth=auth, trust_env=False, verify=False)
        return connected(_transport(f"{self.url}/mcp{query}", http), **options)

    def close(self):
        for client in self.clients:
            client.close()
        self.service.close()


@asynccontextmanager
async def _transport(url, http):
    """The SDK leaves a client open that it was given."""
    async with http, streamable_http_client(url, http_client=http) as streams:
        yield streams


def _settle(home):
    """A home with no settings of its own gets no models."""
    if not (settings := Path(home, "config.toml")).exists():
        settings.parent.mkdir(exist_ok=True)
        settings.write_text('[recall]\nprofile = "off"\n', encoding="utf-8")


@contextmanager
def running(app, listener):
    """Any ASGI application, served by a thread."""
    web = web_server(app)
    thread = threading.Thread(target=web.run, args=([listener],))
    thread.start()
    try:
        eventually(lambda: web.started)
        yield
    finally:
        web.should_exit = True
        thread.join()


@contextmanager
def serving(home, database=None, port=0):
    """A server in this process. Give the same home and port again to restart it."""
    _settle(home)
    with bind(LOOPBACK, port) as listener:
        url = address_of(listener)
        server = Server(Service(str(home), database, url), url)
        with closing(server), running(create_server(server.service), listener):
            yield server


@contextmanager
def serving_process(home, database=None, port=0, env=None, log=None):
    """`quoth serve` itself. `server.process` may be killed."""
    _settle(home)
    command = [sys.executable, "-m", "quoth", "serve", "--json", "--port", str(port)]
    command += ["--database", database] if database else []
    env = {**os.environ, "QUOTH_HOME": str(home), **(env or {})}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log) as process:
        try:
            url = json.loads(process.stdout.readline())["address"]
            with closing(Server(Service(str(home), database, url), url, process)) as server:
                server.client().get("/health").raise_for_status()
                yield server
        finally:
            process.terminate()

"""Which server a store syncs with."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from quoth.access.context import Context
from quoth.access.gate import AGENT, refuse_agent
from quoth.errors import Forbidden, Invalid
from quoth.ledger.store import local, ungated
from quoth.sharing.sync.client import start_afresh, sync
from quoth.sharing.sync.http import TOKEN_FILE, Remote, saved_remote
from quoth.system.home import write_private
from quoth.system.settings import load_config, set_config

_SANDBOX = "sync:sandbox"


def connect(
    ctx: Context, remote: Remote, send: str | None = None, *, plain_http: bool = False
) -> None:
    """Check the token, then keep it. Nothing is sent until the next sync."""
    refuse_agent(ctx.role, "choose where memory goes")
    if remote.is_exposed and not plain_http:
        raise Invalid(
            "Over http://, anyone on the way can read the token and the memories. Use https://, "
            "or on a network that you trust, pass --plain-http."
        )
    token = remote("me", method="GET")
    if token["role"] == AGENT or token["scope"] != "write":
        raise Invalid("Sync needs a person's or a sandbox's token that may write.")
    if send:
        set_config(ctx.home, "sync.send", send)
    _keep(ctx, remote)


def disconnect(ctx: Context) -> None:
    refuse_agent(ctx.role, "choose where memory goes")
    set_config(ctx.home, "sync.url", None)
    with suppress(FileNotFoundError):
        os.remove(os.path.join(ctx.home, TOKEN_FILE))
    local.delete(ctx.db, _SANDBOX)
    start_afresh(ctx)
    ctx.config = load_config(ctx.home)


def adopt_environment(ctx: Context) -> bool:
    """Connect by QUOTH_URL and QUOTH_TOKEN. Returns whether this store is such a sandbox.

    Only an empty store does so. A repository's settings can put variables into a host's
    environment, and must not be able to send a developer's memory anywhere.
    """
    url, token = os.environ.get("QUOTH_URL"), os.environ.get("QUOTH_TOKEN")
    if not url:
        return False
    if not token:
        raise Invalid("QUOTH_URL is set but QUOTH_TOKEN is not. Set both, or neither.")
    with ctx.db:  # a sandbox's hooks and tools start together
        ctx.config = load_config(ctx.home)
        return _adopt(ctx, Remote(url, token))


def _adopt(ctx: Context, remote: Remote) -> bool:
    is_sandbox = bool(local.get(ctx.db, _SANDBOX))
    if ctx.config["sync.url"] == remote.url:
        if is_sandbox:  # the token may have been renewed
            write_private(os.path.join(ctx.home, TOKEN_FILE), remote.token)
        return is_sandbox
    if ctx.config["sync.url"] or ungated.holds_anything(ctx.db):
        raise Forbidden(
            "QUOTH_URL was ignored, since this store is already in use. To send its memory "
            f"there, run `quoth connect {remote.url}` in a terminal."
        )
    _keep(ctx, remote)
    local.put(ctx.db, _SANDBOX, True)
    return True


def ask_as_person(ctx: Context, path: str, body: Mapping[str, object] | None = None) -> Any:
    """A request with the person's token. After a change, this copy catches up with it."""
    ctx.caller.require_person("manage a team")
    remote = saved_remote(ctx.home, ctx.config["sync.url"])
    if body is None:
        return remote(path, method="GET")
    sync(ctx)  # a restored server must first hear of the right that is to be changed
    reply = remote(path, body)
    sync(ctx)
    return reply


def _keep(ctx: Context, remote: Remote) -> None:
    write_private(os.path.join(ctx.home, TOKEN_FILE), remote.token)
    start_afresh(ctx)
    set_config(ctx.home, "sync.url", remote.url)
    ctx.config = load_config(ctx.home)

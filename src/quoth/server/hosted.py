"""The server on a platform that runs an ASGI application, and whose disk must be told to save."""

import os
import threading
from collections.abc import Callable

from anyio import to_thread
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth.errors import Invalid
from quoth.ledger.store.sqlite import open_store
from quoth.server.errors import log_fault, refusal
from quoth.server.serve import create_server
from quoth.server.service import Service


class Hosted:
    """`app` answers only once `save` has made lasting all that the answer could rest on."""

    def __init__(self, home: str, save: Callable[[], object]) -> None:
        if not (url := os.environ.get("QUOTH_PUBLIC_URL")):
            raise Invalid("Set QUOTH_PUBLIC_URL to the address at which clients reach the server.")
        database = os.environ.get("QUOTH_DATABASE")
        self.service = Service(home, database, url)
        self._save = save
        self._store = None if database else open_store(home)
        self._saved: int | None = None
        self._turn = threading.Lock()
        self.app = create_server(self.service)
        if self._store:
            self.app.add_middleware(_SaveFirst, save=self.save)

    def save(self) -> None:
        """Save if the store has changed. Writers wait meanwhile, so the files are whole."""
        with self._turn:
            if self._store and self._store.changes() != self._saved:
                with self._store:
                    self._save()
                    self._saved = self._store.changes()

    def close(self) -> None:
        self.service.close()
        if self._store:
            self._store.close()


class _SaveFirst:
    def __init__(self, app: ASGIApp, save: Callable[[], None]) -> None:
        self.app = app
        self.save = save

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        failed = False

        async def send_when_saved(message: Message) -> None:
            nonlocal failed
            if message["type"] == "http.response.start":
                try:
                    await to_thread.run_sync(self.save)
                except Exception as error:
                    log_fault(error)
                    failed = True
                    why = "The server could not save to its volume. Try again."
                    await refusal(503, why)(scope, receive, send)
            if not failed:
                await send(message)

        await self.app(scope, receive, send_when_saved)

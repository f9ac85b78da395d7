"""What a server's requests share: the database, the settings, and the way to a context."""

import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

import anyio
from anyio import to_thread
from pydantic import AnyHttpUrl

from quoth.access.context import Context
from quoth.access.entities import Guild, local_guild
from quoth.access.gate import PROGRAM
from quoth.access.roster.accounts import WRITE
from quoth.errors import Invalid
from quoth.ledger.store.database import Database
from quoth.ledger.store.pool import SIZE, open_pool
from quoth.ledger.store.tokens import Token
from quoth.system.settings import load_config
from quoth.worker import ROUTINES, Routines

T = TypeVar("T")

_KEPT_FOR_BACKGROUND = 2

# The worker's, less those that serve a person at this machine.
SERVER_ROUTINES = {
    "redact_earlier": ROUTINES["redact_earlier"],
    "scrub_if_due": ROUTINES["scrub_if_due"],
    "tally_earlier": ROUTINES["tally_earlier"],
    "remove_expired": "quoth.server.serve:remove_expired",
    "embed_some": ROUTINES["embed_some"],
}


class Service:
    """One replica. All that must outlast a request is in the database."""

    def __init__(self, home: str, database: str | None = None, url: str = "") -> None:
        self.home = home
        self.url = url and _origin(url)  # where clients reach it
        self.config = load_config(home) | {"worker.enabled": False}  # it does its own jobs
        self.pool = open_pool(home, database)
        self.routines = Routines(SERVER_ROUTINES)
        self.written = threading.Event()  # wakes the background work
        # Requests queue here and not in threads, which those that hold a connection need.
        self.turns = anyio.Semaphore(SIZE - _KEPT_FOR_BACKGROUND)
        with self.connection() as db:
            self.operator = local_guild(db)

    @contextmanager
    def connection(self) -> Iterator[Database]:
        """A connection, for code that may block."""
        db = self.pool.take()
        try:
            yield db
        finally:
            self.pool.give_back(db)

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Database]:
        """A connection for the length of a request. Use it only in a thread."""
        async with self.turns:
            db = await to_thread.run_sync(self.pool.take)
            try:
                yield db
            finally:
                self.pool.give_back(db)

    async def run(self, work: Callable[[Database], T]) -> T:
        """Call `work` with a connection, in a thread."""

        def connected() -> T:
            with self.connection() as db:
                return work(db)

        async with self.turns:
            return await to_thread.run_sync(connected)

    def context(self, db: Database, token: Token) -> Context:
        """Whoever a verified token names, in no project."""
        guild = Guild(token.guild, token.person, self.operator.machine)
        return Context(
            db,
            self.home,
            self.config,
            guild,
            role=token.role,
            agent=token.agent,
            person=token.person,
            read_only=token.scope != WRITE,
        )

    def own_context(self, db: Database) -> Context:
        """The context for the server's own jobs."""
        guild = self.operator
        return Context(
            db, self.home, self.config, guild, role=PROGRAM, agent=None, person=guild.person
        )

    def close(self) -> None:
        self.pool.close()


def _origin(url: str) -> str:
    """A URL as a browser names it in `Origin`."""
    try:
        parsed = AnyHttpUrl(url)
    except ValueError:
        parsed = None
    if not parsed or parsed.path != "/" or parsed.query or parsed.fragment or parsed.username:
        raise Invalid("Write the server's URL as https://HOST or https://HOST:PORT, with no path.")
    return str(parsed).rstrip("/")

"""What the commands of a server's operator share."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from quoth.access.identity import inside_host
from quoth.cli.command import Args, option
from quoth.model.errors import Forbidden
from quoth.store.database import Database
from quoth.store.pool import open_pool
from quoth.system.home import find_home

DATABASE = option(
    "--database", metavar="URL", help="postgresql://...; default QUOTH_DATABASE, else SQLite"
)


def database_url(args: Args) -> str | None:
    return args.database or os.environ.get("QUOTH_DATABASE")


def require_operator() -> None:
    """The operator is a person or their script, but never an agent."""
    if inside_host():
        raise Forbidden(
            "Inside an agent host, quoth does not manage a server's credentials or database. "
            "Ask the user to run this in their own terminal."
        )


@contextmanager
def operating(args: Args) -> Iterator[Database]:
    """The server's database."""
    require_operator()
    with closing(open_pool(find_home(), database_url(args))) as pool:
        db = pool.take()
        try:
            yield db
        finally:
            pool.give_back(db)

"""What every part of `Client` stands on: the open store, and the caller's context."""

import os
from collections.abc import Iterable
from typing import Any, Self

from quoth.access.context import Context
from quoth.model.records import Memory

Path = str | os.PathLike[str]
Memories = list[Memory]  # inside `Client`, `list` is a method

Several = Path | Iterable[Path]


def listed(given: Several) -> list[str]:
    """One text or path where several are taken is a list of one, never of its letters."""
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def with_lists(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return options | {name: listed(options[name]) for name in names if options.get(name)}


class Base:
    def __init__(self, ctx: Context, named: bool = False) -> None:
        self._opened = ctx
        self._named = named  # the caller chose the project or agent

    @property
    def _ctx(self) -> Context:
        return self._opened.again()  # so that a revocation holds from the next call

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.disconnect()

    def disconnect(self) -> None:
        """Let go of the store. Leaving a `with` block does this."""
        self._opened.db.close()

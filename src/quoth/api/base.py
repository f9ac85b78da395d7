"""What every part of `Client` stands on: the open store, and the caller's context."""

import os
from typing import Self

from quoth.access.context import Context
from quoth.model.records import Memory

Path = str | os.PathLike[str]
Memories = list[Memory]  # inside `Client`, `list` is a method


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

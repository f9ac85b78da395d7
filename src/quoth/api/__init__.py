"""The Python door. Each module beside this one gives `Client` the methods of one topic."""

from __future__ import annotations

from quoth.access.context import open_context
from quoth.api.base import Path
from quoth.api.blocks import BlockMethods
from quoth.api.evidence import EvidenceMethods
from quoth.api.guild import GuildClient
from quoth.api.letters import LetterMethods
from quoth.api.memories import MemoryMethods
from quoth.api.review import ReviewMethods
from quoth.api.sessions import SessionMethods
from quoth.api.upkeep import UpkeepMethods
from quoth.model.errors import Ambiguous, Forbidden, Invalid, NotFound, QuothError, StoreError
from quoth.model.records import Memory

__all__ = [
    "Ambiguous",
    "Client",
    "Forbidden",
    "Invalid",
    "Memory",
    "NotFound",
    "QuothError",
    "StoreError",
    "open",
]


def open(
    project: Path | None = None,
    *,
    home: Path | None = None,
    agent: str | None = None,
    as_person: bool = False,
) -> Client:
    """Open a project's memory as its agent, or with `as_person` as the store's owner.

    Inside an agent host only that project's agent can be opened; anything else raises Forbidden.
    """
    ctx = open_context("python", home=home, project=project, agent=agent, as_person=as_person)
    return Client(ctx, named=bool(project or agent))


class Client(
    MemoryMethods,
    SessionMethods,
    ReviewMethods,
    BlockMethods,
    LetterMethods,
    EvidenceMethods,
    UpkeepMethods,
):
    """An open memory, for one thread at a time. Every method raises QuothError subclasses."""

    @property
    def guild(self) -> GuildClient:
        """The roster: agents, projects, rights and the audit trail."""
        return GuildClient(self._opened)

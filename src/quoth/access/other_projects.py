"""Telling another project's records from this one's, so that they are labelled and do not bind."""

from __future__ import annotations

from functools import cached_property

from quoth.access.entities import estates_of, name_of
from quoth.access.scopes import team_pairs
from quoth.ledger.records import PUBLIC, unpair
from quoth.ledger.store import circles, roster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from quoth.access.context import Context
    from quoth.ledger.records import Record


def own_view(ctx: Context, view: list[int]) -> list[int]:
    """A view less the circles that the agent reads only by a grant on another project or agent."""
    if not ctx.agent:
        return view
    here, audiences = _Here(ctx), circles.audiences(ctx.db, view)
    return [circle for circle in view if not here.foreign_pair(audiences[circle])]


def mark_other_projects(ctx: Context, records: Iterable[Record]) -> None:
    """Set `elsewhere` on what was written for another project or agent."""
    here = _Here(ctx)
    for record in records if ctx.agent else ():
        if found := here.foreign_pair(record.readers):
            key, project = unpair(found)
            whose = ("agent", key) if project == PUBLIC else ("project", project)
            record.elsewhere = f"{whose[0]} {name_of(ctx.db, whose[1])}"


class _Here:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx

    def foreign_pair(self, audience: Sequence[str]) -> str | None:
        """The pair through which the caller reads an audience, unless one is meant for here."""
        if self.ctx.private in audience:
            return None
        read = [one for one in audience if self.ctx.caller.may_read([one])]
        return None if any(map(self._is_meant, read)) else next(iter(read), None)

    def _is_meant(self, one: str) -> bool:
        ctx, (key, compartment) = self.ctx, unpair(one)
        if compartment == PUBLIC:
            return key in self._estates or roster.facts(ctx.db, key).get("type") != "agent"
        if compartment in self._project:
            return True
        if key in self._estates:  # one that was handed down is the agent's, wherever it was made
            return not ctx.project or key not in ctx.selves
        return one in team_pairs(ctx)

    @cached_property
    def _estates(self) -> set[str]:
        return estates_of(self.ctx.db, self.ctx.selves)

    @cached_property
    def _project(self) -> set[str]:
        return roster.aliases(self.ctx.db, [self.ctx.project or ""])

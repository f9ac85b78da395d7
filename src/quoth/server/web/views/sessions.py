"""A project's sessions by day and branch, and one of them as a conversation."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING

from fastapi import Response
from markupsafe import Markup

from quoth.access.context import Context
from quoth.delivery.hints.history import added_to
from quoth.delivery.resume import hand_over
from quoth.errors import NotFound
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.memories import browsing
from quoth.recall.sessions.conversation import (
    contributed,
    count_contributed,
    in_one_line,
    left_anything,
    part_of,
    read_session,
    step_ids,
)
from quoth.recall.sessions.listing import is_finished, list_sessions
from quoth.recall.sessions.session import Session
from quoth.server.web import text
from quoth.server.web.guard import Offset, Visit, new_router
from quoth.server.web.page import WebRequest

if TYPE_CHECKING:
    from quoth.delivery.hints.log import GivenHint


router = new_router()

_SESSIONS = 20

_UNFOLDED = 8  # remarks and runs of steps in a row


@router.get("/sessions")
def timeline(
    page: Visit,
    project: str = "",
    skip: Offset = 0,
    until: str = "",
    host: str = "",
    branch: str = "",
    file: str = "",
) -> Response:
    ctx, chosen = page.in_project(project)
    filters = {"until": until, "host": host, "branch": branch, "file": file}
    found = list_sessions(ctx, limit=_SESSIONS + 1, skip=skip, **filters) if ctx else []
    shown = found[:_SESSIONS]
    days: dict[date, dict[str | None, list[Session]]] = {}
    for one in shown:
        days.setdefault(date.fromtimestamp(one.active[1]), {}).setdefault(one.branch, []).append(
            one
        )
    return page.show(
        "sessions",
        days=days,
        today=date.today(),
        contributed=count_contributed(ctx, [one.id for one in shown]) if ctx else {},
        merged={one.id for one in shown if ctx and is_finished(ctx, one)},
        filters=filters,
        older=skip + _SESSIONS if found[_SESSIONS:] else None,
        **chosen,
    )


@router.get("/session")
def session(
    page: Visit, id: str, project: str = "", after: str = "", before: str = "", around: str = ""
) -> Response:
    ctx = _reader(page, project, id)
    view, memories = ctx.searchable, contributed(ctx, id)
    project = project if ctx.agent else ""
    try:
        read = read_session(ctx, id, after=after, before=before, around=around, view=view)
    except NotFound:  # only its memories are here
        if after or before:
            raise
        return page.show("session", read=None, id=id, project=project, memories=memories)
    added = added_to(ctx, id)
    return page.show(
        "session",
        read=read,
        id=id,
        project=project,
        memories=memories,
        exchanges=[blocks_of(exchange, added.hints) for exchange in read.exchanges],
        around=around,
        merged=is_finished(ctx, read.session),
        told=added.memories,
        handover=hand_over(ctx, view, read.session),
    )


def _reader(page: WebRequest, project: str, id: str) -> Context:
    """The project's context, unless the session is not its agent's: a chat's, or a colleague's."""
    with suppress(NotFound):
        if left_anything(ctx := browsing.beside(page.ctx, project), id):
            return ctx
    if not left_anything(page.ctx, id):
        raise NotFound("Nothing is stored from that session. It may have been forgotten.")
    return page.ctx


# A page of a session, in the order it is read: messages, runs of steps, and quoth's hints.


@dataclass
class Message:
    """`is_interim` is for what the agent said on its way to the answer."""

    turn: Turn
    label: str
    html: Markup
    is_interim: bool
    type = "message"


@dataclass
class Steps:
    turns: list[Turn]
    summary: str
    type = "steps"


@dataclass
class Added:
    hint: GivenHint
    type = "added"


@dataclass
class Work:
    """A long stretch of steps and remarks on them, which is folded as one."""

    blocks: list[Block]
    turns: list[Turn]
    summary: str
    type = "work"


Block = Message | Steps | Added | Work


def blocks_of(exchange: Exchange, hints: dict[str, list[GivenHint]]) -> list[Block]:
    """`hints` are by the id of the turn that each came after."""
    steps = step_ids(exchange)
    said = [turn for turn in exchange.turns if turn.kind == "assistant" and turn.id not in steps]
    replies = [turn.id for turn in said if "aside" not in turn.data]
    work = steps.union(replies[:-1])
    blocks: list[Block] = []
    for turns in _up_to_each_hint(exchange.turns, hints):
        for is_work, run in groupby(turns, lambda turn: turn.id in work):
            some = list(run)
            blocks += _work(some, steps) if is_work else [_message(turn, False) for turn in some]
        blocks += map(Added, hints.get(turns[-1].id, ()))
    return blocks


def _work(turns: list[Turn], of_steps: set[str]) -> list[Block]:
    blocks: list[Block] = []
    for are_steps, run in groupby(turns, lambda turn: turn.id in of_steps):
        some = list(run)
        if are_steps:
            blocks.append(Steps(some, in_one_line(some)))
        else:
            blocks += [_message(turn, True) for turn in some]
    steps = [turn for turn in turns if turn.id in of_steps]
    return [Work(blocks, turns, in_one_line(steps))] if steps and blocks[_UNFOLDED:] else blocks


def _up_to_each_hint(turns: Sequence[Turn], hints: dict[str, list[GivenHint]]) -> list[list[Turn]]:
    runs: list[list[Turn]] = [[]]
    for turn in turns:
        runs[-1].append(turn)
        if turn.id in hints:
            runs.append([])
    return [run for run in runs if run]


def _message(turn: Turn, is_interim: bool) -> Message:
    return Message(turn, part_of(turn).get("label", ""), text.blocks(turn.text), is_interim)

"""A page of a session, in the order it is read: messages, runs of steps, and quoth's hints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from markupsafe import Markup

from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.recall.sessions.conversation import in_one_line, part_of, step_ids
from quoth.server.web import markdown

if TYPE_CHECKING:
    from quoth.delivery.hints.log import GivenHint

_UNFOLDED = 8  # remarks and runs of steps in a row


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
    return Message(turn, part_of(turn).get("label", ""), markdown.blocks(turn.text), is_interim)

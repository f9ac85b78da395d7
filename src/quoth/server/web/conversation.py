"""A page of a session, in the order it is read: messages, runs of steps, and quoth's hints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from markupsafe import Markup

from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.recall.sessions.conversation import in_one_line, is_step, part_of
from quoth.server.web import markdown

if TYPE_CHECKING:
    from quoth.delivery.hints.log import GivenHint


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


def blocks_of(
    exchange: Exchange, hints: dict[str, list[GivenHint]]
) -> list[Message | Steps | Added]:
    """`hints` are by the id of the turn that each came after."""
    conclusion = exchange.replies[-1:]
    interim = {turn.id for turn in exchange.replies if turn not in conclusion}
    blocks: list[Message | Steps | Added] = []
    for folds, run in groupby(exchange.turns, is_step):
        for turns in _up_to_each_hint(list(run), hints):
            if folds:
                blocks.append(Steps(turns, in_one_line(turns)))
            else:
                blocks += [_message(turn, turn.id in interim) for turn in turns]
            blocks += map(Added, hints.get(turns[-1].id, ()))
    return blocks


def _up_to_each_hint(turns: Sequence[Turn], hints: dict[str, list[GivenHint]]) -> list[list[Turn]]:
    runs: list[list[Turn]] = [[]]
    for turn in turns:
        runs[-1].append(turn)
        if turn.id in hints:
            runs.append([])
    return [run for run in runs if run]


def _message(turn: Turn, is_interim: bool) -> Message:
    return Message(turn, part_of(turn).get("label", ""), markdown.blocks(turn.text), is_interim)

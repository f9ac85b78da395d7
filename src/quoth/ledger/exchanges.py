"""An exchange: a prompt, with all that follows it until the next."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from quoth.ledger.records import Turn


class Exchange:
    """`turns` are in order. The first is the prompt, unless the session began without one."""

    def __init__(self, first: Turn) -> None:
        self.turns = [first]

    @property
    def prompt(self) -> Turn | None:
        return self.turns[0] if opens_exchange(self.turns[0]) else None

    @property
    def replies(self) -> list[Turn]:
        """What the agent itself said in the conversation. The last is its conclusion."""
        return [turn for turn in self._agents() if "aside" not in turn.data]

    @property
    def asides(self) -> list[Turn]:
        """Its plans, recaps, compaction summaries and notes to the host's memory."""
        return [turn for turn in self._agents() if "aside" in turn.data]

    @property
    def steps(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.kind == "tool"]

    @property
    def is_cut_off(self) -> bool:
        """Whether it ends on a step or an interruption, with the agent still at work."""
        own = (t for t in reversed(self.turns) if "subagent" not in t.meta)
        last = next((t for t in own if not (t.data.get("notice") or "aside" in t.data)), None)
        return bool(last and (last.kind == "tool" or last.data.get("interrupted")))

    def _agents(self) -> list[Turn]:
        return [t for t in self.turns if t.kind == "assistant" and "subagent" not in t.meta]


class Task(Exchange):
    """A subagent's exchange, whose prompt is the task that it was given."""

    @property
    def prompt(self) -> Turn | None:
        return self.turns[0] if self.turns[0].kind == "program" else None

    def _agents(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.kind == "assistant"]


def opens_exchange(turn: Turn) -> bool:
    """The user's message does, and so does a program's prompt that stands in for one."""
    if "subagent" in turn.meta or turn.data.get("notice") or turn.data.get("interrupted"):
        return False
    stands_in = turn.kind == "program" and bool(turn.data.get("plan") or turn.meta.get("automated"))
    return turn.kind == "user" or stands_in


def in_order(turns: Iterable[Turn]) -> list[Turn]:
    """One session's turns as stored, with those that a second reading added put in their place."""
    ordered: list[Turn] = []
    for turn in turns:
        place = len(ordered)
        while turn.meta.get("late") and place and ordered[place - 1].time > turn.time:
            place -= 1
        ordered.insert(place, turn)
    return ordered


def with_subagents_in_place(turns: Iterable[Turn]) -> list[Turn]:
    """One session's turns, with each subagent's at their time. Its file may have been read last."""
    own: list[Turn] = []
    delegated: list[Turn] = []
    for turn in in_order(turns):
        (delegated if "subagent" in turn.meta else own).append(turn)
    delegated.sort(key=lambda turn: turn.time)
    placed: list[Turn] = []
    at = 0
    for turn in own:
        while placed and at < len(delegated) and delegated[at].time < turn.time:
            placed.append(delegated[at])
            at += 1
        placed.append(turn)
    return placed + delegated[at:]


def tasks(turns: Iterable[Turn]) -> list[Exchange]:
    """One subagent's turns, cut at each task that it was given."""
    found: list[Exchange] = []
    for turn in turns:
        if found and (turn.kind != "program" or turn.data.get("notice")):
            found[-1].turns.append(turn)
        else:
            found.append(Task(turn))
    return found


def exchanges(turns: Iterable[Turn]) -> list[Exchange]:
    """One session's turns, in order, cut at each prompt."""
    found: list[Exchange] = []
    for turn in in_order(turns):
        if found and not opens_exchange(turn):
            found[-1].turns.append(turn)
        else:
            found.append(Exchange(turn))
    return found

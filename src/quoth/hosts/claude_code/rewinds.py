"""Finding rewinds. No row says so: the next prompt descends from where an earlier one did."""

from __future__ import annotations

from quoth.hosts.transcripts.messages import rewind
from quoth.hosts.transcripts.reader import MAX_PROMPTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.transcripts.reader import Message, ReaderState, Row

_MAX_BESIDE = 32


def follow(state: ReaderState, row: Row) -> None:
    """Note a row that branches off beside a prompt, as a notice between a rewind and a prompt."""
    if "parentUuid" in row and "uuid" in row and row.get("type") != "assistant":
        fork = _fork(state, row)
        if fork in state.get("prompts", ()):
            beside = [*state.get("beside", {}).items(), (_short(row["uuid"]), fork)]
            state["beside"] = dict(beside[-_MAX_BESIDE:])


def note_prompt(state: ReaderState, row: Row, time: float | None) -> list[Message]:
    """Note a prompt of the user's. Returns the rewind that it shows, if any."""
    if "parentUuid" not in row or not time:
        return []
    prompts, fork = state.get("prompts", {}), _fork(state, row)
    if time <= max(prompts.values(), default=0):  # a copy of an earlier row
        return []
    since = prompts.get(fork)
    standing = [(key, at) for key, at in prompts.items() if not since or at < since]
    state["prompts"] = dict([*standing, (fork, time)][-MAX_PROMPTS:])
    state["beside"] = {}
    return [rewind(since, time)] if since else []


def _fork(state: ReaderState, row: Row) -> str:
    parent = _short(row["parentUuid"])
    return state.get("beside", {}).get(parent, parent)


def _short(uuid: object) -> str:
    return str(uuid)[-12:]

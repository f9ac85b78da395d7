"""After an upgrade: transcripts that an older reader read are read again, in the background."""

from __future__ import annotations

import os

from quoth.access.gate import PROGRAM
from quoth.access.projects import Place, agent_of
from quoth.access.roster.agents import members
from quoth.capture.checkpoint.instructions import instruction_id, instructions_in, rule_from
from quoth.capture.checkpoint.write import is_own
from quoth.capture.queue import CURSOR
from quoth.capture.read_files import Run, is_outdated
from quoth.capture.reconcile import close, is_endorsed
from quoth.capture.routing import Routing
from quoth.capture.store_turns import label
from quoth.hosts import reader_formats, reader_of
from quoth.ledger.records import derive_id
from quoth.ledger.store import local, memories, readings
from quoth.ledger.store import turns as stored_turns
from quoth.memories.write import store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.capture.queue import Cursor

_PROGRESS = "capture:reread"
_RULES_VERSION = 1  # raise it when fewer sentences count as the user's instructions
_FILES = 10  # in a slice
_RULES = 100_000
_NOT_PLAIN = "It stood among words that are, or may be, someone else's."


def reread_some(ctx: Context) -> bool:
    """Do a slice of what an upgrade left to do. Returns whether there was any."""
    versions = {name: reader_of(name).version for name in reader_formats()}
    versions["rules"] = _RULES_VERSION
    progress = local.get(ctx.db, _PROGRESS, {})
    if progress.get("versions") != versions:
        progress = {"versions": versions, "after": ""}
        with ctx.db:
            for project in members(ctx, "project"):  # a team's has no agent here
                _judge_rules_again(_in_project(ctx, project))
    elif progress["after"] is None:
        return False
    cursors: dict[str, Cursor] = local.under(ctx.db, CURSOR)
    due = [path for path in sorted(cursors) if path > progress["after"]]
    due = [path for path in due if is_outdated(cursors[path])][:_FILES]
    run = Run("ingest", asked=False)  # as for an ingest, no model is paid to read them again
    for path in filter(os.path.exists, due):
        if where := _where_stored(ctx, cursors[path]):
            run.read(Routing(where, fixed=True), path)
    run.flush()
    local.put(ctx.db, _PROGRESS, {**progress, "after": due[-1] if due else None})
    return bool(due)


def _in_project(ctx: Context, project: str, folder: str | None = None) -> Context:
    agent = agent_of(ctx.db, ctx.guild, project)
    place = Place(folder) if folder and os.path.isdir(folder) else None
    return ctx.replace(role=PROGRAM, project=project, agent=agent, place=place)


def _where_stored(ctx: Context, cursor: Cursor) -> Context | None:
    """None unless the project's own agent holds the session: what is added must go beside it."""
    project, state = cursor.get("project"), cursor["state"]
    if not project:
        return None
    where = _in_project(ctx, project, state.get("folder"))
    first = stored_turns.session_turns(ctx.db, where.readable, label(state["session"]), limit=1)
    return where if first and is_own(where, first[0]) else None


def _judge_rules_again(ctx: Context) -> None:
    """Withdraw the rules that code made and would no longer make. It needs only their turns."""
    readable = ctx.readable
    for rule in memories.newest_of_kind(ctx.db, readable, "rule", "quoted", _RULES):
        turn_id, span = rule.evidence[0].get("turn", ""), rule.evidence[0].get("span")
        if not span or rule.id != instruction_id(turn_id, span[0]):
            continue
        turn = readings.stored_turns(ctx.db, readable, [turn_id]).get(turn_id)
        if not turn or "█" in turn.text or not is_own(ctx, rule):
            continue
        found = next((one for one in instructions_in(turn) if one.span[0] == span[0]), None)
        if (not found or found.doubtful) and not is_endorsed(ctx, rule):
            close(ctx, [rule], _NOT_PLAIN)
            if found and ctx.remembering:
                proposal = rule_from(ctx, found, derive_id("doubted", rule.id))
                store_memories(ctx, [proposal], merge=False)

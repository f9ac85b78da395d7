"""Adding and listing rules. A person's rule binds at once; an agent's waits for review."""

from __future__ import annotations

import os
import re
from typing import cast

from quoth.access.other_projects import own_view
from quoth.access.scopes import audience_for, mark_colleagues
from quoth.errors import Invalid
from quoth.ledger.store import memories
from quoth.ledger.store.memories import binding_rules
from quoth.ledger.store.turns import latest_turns
from quoth.ledger.times import to_iso
from quoth.memories.evidence.recheck import recheck
from quoth.memories.read import list_memories
from quoth.memories.rules.enforce import Call, stops
from quoth.memories.write import draft, store_memories
from quoth.system import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TypedDict

    from quoth.access.context import Context
    from quoth.ledger.payloads import RuleCheck
    from quoth.ledger.records import Memory

    class Trial(TypedDict):
        calls: int
        matches: list[dict[str, str]]  # {turn, session, time, call, pattern}


MAX_PATTERN = 300
MAX_TRIED = 20_000


def make_check(
    ctx: Context, commands: Sequence[str], paths: Sequence[str], ask: bool = False
) -> RuleCheck:
    """A check, or `{}` if there are no patterns. Raises Invalid on one that could never match."""
    if isinstance(commands, str) or isinstance(paths, str):
        raise Invalid("Give a rule's patterns as a list.")
    for pattern in (*commands, *paths):
        if not pattern.strip() or len(pattern) > MAX_PATTERN or pattern.count("**") > 3:
            raise Invalid(f"A pattern has 1 to {MAX_PATTERN} characters, and up to three `**`.")
    for pattern in commands:
        if not any(command.forms for command in shell.commands(pattern)):
            raise Invalid(f"{pattern!r} names no program. Write it like 'npm install*'.")
    for pattern in paths:
        if pattern.strip().startswith(("!", "../")) or re.search(r"\{.*,.*\}", pattern):
            raise Invalid(
                f"{pattern!r} would match nothing: `!`, `../` and `{{a,b}}` mean nothing here. "
                "Give one pattern for each place, from the project's root or as a full path."
            )
    root = os.path.join(ctx.place.root, "") if ctx.place else ""
    # From the project's root, so that it holds in every worktree and clone.
    paths = [f"./{p[len(root) :]}" if root and p.startswith(root) else p for p in paths]
    if ask and not (commands or paths):
        raise Invalid("--ask needs something to ask about: --deny-command or --deny-path.")
    check = {
        "commands": list(dict.fromkeys(pattern.strip() for pattern in commands)),
        "paths": list(dict.fromkeys(pattern.strip().replace("\\", "/") for pattern in paths)),
        "ask": ask,
    }
    filled = {name: value for name, value in check.items() if value}
    return cast("RuleCheck", filled)


def add_rule(
    ctx: Context,
    text: str,
    *,
    commands: Sequence[str] = (),
    paths: Sequence[str] = (),
    ask: bool = False,
    scope: str = "private",
) -> Memory:
    """Store a rule. One that is there in the same words is replaced, and keeps its patterns."""
    check = make_check(ctx, commands, paths, ask)
    audience = audience_for(ctx, scope)
    rule = draft(ctx, text, "rule", audience=audience)
    if not check:
        return store_memories(ctx, [rule])[0]
    with ctx.db:
        view = own_view(ctx, ctx.searchable)
        same = [m for m in memories.same_text(ctx.db, view, rule.text) if m.kind == "rule"]
        mark_colleagues(ctx, same)
        same = [m for m in same if not m.colleague]  # theirs binds only them, and stays
        if old := next((m for m in same if m.status == "live"), None):
            had = old.data.get("check", {})
            commands, paths = [*had.get("commands", ()), *commands], [*had.get("paths", ()), *paths]
            check = make_check(ctx, commands, paths, ask)
            rule.subject = old.id
            rule.audience = rule.readers = tuple(sorted({*old.readers, *audience}))
        standing = ("live",) if ctx.caller.is_person else ("live", "pending", "rejected")
        for other in same:
            reaches = {*other.readers, *other.meta.get("shares", ())}.issuperset(audience)
            if other.status in standing and other.data.get("check") == check and reaches:
                return other
        rule.data["check"] = check
        return store_memories(ctx, [rule], merge=False)[0]


def try_check(ctx: Context, check: RuleCheck) -> Trial:
    """The calls of past sessions that a check would have stopped, newest first."""
    if not check or not ctx.place:
        raise Invalid("In a project, give the id of a rule that has a check, or a pattern to try.")
    turns = latest_turns(ctx.db, ctx.searchable, ["tool"], limit=MAX_TRIED)
    matches: list[dict[str, str]] = []
    for turn in turns:
        command, edited = turn.data.get("command", ""), turn.data.get("changed", ())
        if pattern := Call(ctx.place, ctx.place.root, command, edited).breaks(check):
            where = {"turn": turn.id, "session": turn.session or "", "time": to_iso(turn.time)}
            matches.append({**where, "call": command or " ".join(edited), "pattern": pattern})
    return {"calls": len(turns), "matches": matches}


def list_rules(ctx: Context, *, binding: bool = False) -> list[dict[str, Any]]:
    """The live rules, each with its `check`, whether it `binds`, and what it `stopped`.

    With `binding`, only those that bind.
    """
    rules = binding_rules(ctx.db, ctx.searchable) if binding else list_memories(ctx, kinds=["rule"])
    found = []
    for rule in recheck(ctx, rules):
        stopped = stops(ctx, rule)
        stopped["last"] = [stop | {"time": to_iso(stop["time"])} for stop in stopped["last"]]
        is_for_here = not rule.colleague and not rule.elsewhere
        binds = "check" in rule.data and rule.stored_trust == "approved" and is_for_here
        found.append({"check": {}, **rule.to_json(), "binds": binds, "stopped": stopped})
    return [rule for rule in found if rule["binds"] or not binding]

"""Commands that a person gives in a chat: a whole message such as `@quoth approve 1a2b3c4d`.

Whoever calls `carry_out` has made sure that the person typed it. Otherwise there is `suggest`.
"""

from __future__ import annotations

import re

from quoth.access.context import Context
from quoth.access.gate import PERSON
from quoth.access.roster.rights import pair_in_words
from quoth.access.scopes import scope_pair
from quoth.errors import Invalid
from quoth.ledger.records import SHORT, Memory, derive_id, short
from quoth.ledger.text import shortened, visible
from quoth.memories import lifecycle, review, write
from quoth.memories.evidence.recheck import recheck
from quoth.memories.forget import erase
from quoth.memories.forget.plan import Wording, is_statement
from quoth.memories.read import get_record, in_status

USAGE = (
    "`@quoth remember [--scope S] [--kind K] TEXT`, `@quoth correct ID TEXT`, "
    "`@quoth close|reject ID [REASON]` or `@quoth approve|pin|forget ID`"
)
# Verbs and ids match in ASCII only: under IGNORECASE, a dotless `ı` would otherwise be an `i`.
_ID = r"[`\[]?#?(?P<id>(?a:[0-9a-f]{4,16}))[`\]]?"
_OPTIONS = r"(?P<options>(?:\s+(?a:--(?:shared|(?:scope|kind)[=\s]+[\w-]+))){0,2})"
_COMMANDS = {
    "remember": rf"{_OPTIONS}\s+(?P<text>(?!--)\S.*)",
    "correct": rf" +{_ID}\s+(?P<text>\S.*)",
    "close|reject": rf" +{_ID}(?: +(?P<text>\S[^\n]*))?",
    "approve|pin|forget": rf" +{_ID}",
}
_MOST_UNASKED = 20  # records that a forget may touch with no preview
_ECHOED = 500


class Command:
    def __init__(self, fields: dict[str, str | None]) -> None:
        self.verb = str(fields["verb"]).lower()
        self.id = (fields.get("id") or "").lower()
        self.text = fields.get("text") or ""
        given = (fields.get("options") or "").lower().replace("--shared", "--scope guild")
        options = dict(re.findall(r"--(\w+)[=\s]+(\S+)", given))
        self.scope: str = options.get("scope", "private")
        self.kind: str = options.get("kind", "note")
        # Tells two commands apart, and is too short to give away the words of either.
        self.seal = derive_id(self.verb, self.id, self.scope, self.kind, *self.text.split())[:5]


def parse(message: str) -> Command | None:
    """The command that a message is, if it is one and nothing else."""
    for verbs, rest in _COMMANDS.items():
        pattern = f"@quoth +(?P<verb>(?a:{verbs})){rest}"
        if found := re.fullmatch(pattern, message.strip(), re.IGNORECASE | re.DOTALL):
            return Command(found.groupdict())
    return None


def carry_out(agents: Context, command: Command) -> str:
    """Do it as the person. Returns a line for them alone: it may quote another project."""
    ctx, id, text = agents.replace(role=PERSON), command.id, command.text
    match command.verb:
        case "remember":
            [memory] = write.remember(ctx, [text], kind=command.kind, scope=command.scope)
            return _line("remembered", memory)
        case "correct":
            return _line("corrected it to", lifecycle.supersede(ctx, id, text))
        case "approve":
            memory = review.approve(ctx, id)
            shares = [f"for {pair_in_words(ctx.db, p)}" for p in memory.meta.get("shares", ())]
            effects = [*shares, *recheck(ctx, [memory])[0].labels]
            return _line("approved", memory) + visible("".join(f" ({e})" for e in effects))
        case "reject":
            return _line("rejected", review.reject(ctx, id, text))
        case "close":
            return _line("closed", lifecycle.close(ctx, id, text))
        case "pin":
            return _line("pinned", lifecycle.pin(ctx, id))
        case "forget":
            return _forget(ctx, id)
    raise Invalid(f"A command is one of {USAGE}.")


def suggest(ctx: Context, command: Command) -> str:
    """Leave it as the agent's proposal. What is itself a decision cannot be proposed."""
    if command.verb in ("approve", "reject", "forget"):
        raise Invalid(f"Run `quoth {command.verb} {command.id}` in your own terminal.")
    if command.verb == "correct":
        memory = lifecycle.supersede(ctx, command.id, command.text, only_propose=True)
    elif command.verb == "remember":
        write.refuse_special(command.kind)
        audience = [scope_pair(ctx, command.scope)]
        new = write.draft(
            ctx, command.text, command.kind, audience=audience, meta={"pending": True}
        )
        [memory] = write.store_memories(ctx, [new])
    else:
        target = in_status(ctx, command.id, "live")
        memory = lifecycle.propose(ctx, command.verb, target, command.text)
    if memory.status != "pending":
        return f"It is {memory.status} already, as {short(memory.id)}."
    return f"It is a proposal: run `quoth approve {short(memory.id)}` in your own terminal."


def _forget(ctx: Context, id: str) -> str:
    """A chat cannot show a preview and ask, so it erases only what its writer can foresee."""
    if len(id) < SHORT:
        raise Invalid(f"Nothing undoes a forget, so give at least {SHORT} characters of the id.")
    named, plan = get_record(ctx, id), erase.preview(ctx, id=id)
    others = [m for m in plan.memories if is_statement(m) and "proposes" not in m.meta]
    same = Wording(named.text, whole_words=True).is_all_of
    if len(plan.records) + len(plan.spans) > _MOST_UNASKED or not all(same(m.text) for m in others):
        raise Invalid(
            f"Nothing was forgotten, since that would erase {plan.in_words}. "
            f"Run `quoth forget {id}` in your own terminal, which shows them first."
        )
    places = erase.erase(ctx, plan, hurry=True)["out_of_reach"]
    back = "".join(f" {short(memory.id)} is live again." for memory in plan.returning)
    return f"forgot {short(named.id)}: {plan.in_words}.{back} Out of its reach: {' '.join(places)}"


def _line(done: str, memory: Memory) -> str:
    text = visible(" ".join(memory.text.split()))
    return f"{done} {short(memory.id)}: {shortened(text, _ECHOED)}"

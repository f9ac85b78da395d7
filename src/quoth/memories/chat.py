"""Commands that a person gives in a chat: a whole message such as `@quoth approve 1a2b3c4d`.

Whoever calls `carry_out` has made sure that the person typed it. Otherwise there is `suggest`.
"""

from __future__ import annotations

import re

from quoth.access.audit import pair_in_words
from quoth.access.context import Context
from quoth.access.gate import PERSON
from quoth.access.scopes import scope_pair
from quoth.evidence.delivery import recheck
from quoth.memories import forget, lifecycle, proposals, review, write
from quoth.memories.read import in_status
from quoth.model.errors import Invalid
from quoth.model.ids import derive_id, short
from quoth.model.records import Memory
from quoth.model.visible import visible

USAGE = (
    "`@quoth remember [--scope S] [--kind K] TEXT`, `@quoth correct ID TEXT`, "
    "`@quoth close|reject ID [REASON]` or `@quoth approve|pin|forget ID`"
)
_COMMANDS = (
    r"(?P<verb>remember)(?P<options>(?:\s+--(?:scope|kind)[=\s]+[\w-]+){0,2})\s+(?P<text>(?!--)\S.*)",
    r"(?P<verb>correct) +(?P<id>ID)\s+(?P<text>\S.*)",
    r"(?P<verb>close|reject) +(?P<id>ID)(?: +(?P<text>[^\n]+))?",
    r"(?P<verb>approve|pin|forget) +(?P<id>ID)",
)
_ID = r"\[?#?[0-9a-f]{4,16}\]?"
_ECHOED = 500


class Command:
    def __init__(self, fields: dict[str, str | None]) -> None:
        self.verb = str(fields["verb"]).lower()
        self.id = fields.get("id") or ""
        self.text = fields.get("text") or ""
        options = dict(re.findall(r"--(\w+)[=\s]+(\S+)", (fields.get("options") or "").lower()))
        self.scope: str = options.get("scope", "private")
        self.kind: str = options.get("kind", "note")
        # Tells two commands apart, and is too short to give away the words of either.
        self.seal = derive_id(self.verb, self.id, self.scope, self.kind, *self.text.split())[:5]


def parse(message: str) -> Command | None:
    """The command that a message is, if it is one and nothing else."""
    for form in _COMMANDS:
        pattern = "@quoth +" + form.replace(">ID)", f">{_ID})")
        if found := re.fullmatch(pattern, message.strip(), re.IGNORECASE | re.DOTALL):
            return Command(found.groupdict())
    return None


def carry_out(agents: Context, command: Command) -> str:
    """Do it as the person. Returns a line for them alone: it may quote another project."""
    ctx, id, text = agents.again(role=PERSON), command.id, command.text
    match command.verb:
        case "remember":
            [memory] = write.remember(ctx, [text], kind=command.kind, scope=command.scope)
            return _line("remembered", memory)
        case "correct":
            return _line("corrected it to", lifecycle.supersede(ctx, id, text))
        case "approve":
            memory = review.approve(ctx, id)
            shares = [f"for {pair_in_words(ctx.db, p)}" for p in memory.meta.get("shares", ())]
            effects = [*shares, *recheck(ctx, [memory])[memory.id].labels]
            return _line("approved", memory) + visible("".join(f" ({e})" for e in effects))
        case "reject":
            return _line("rejected", review.reject(ctx, id, text))
        case "close":
            return _line("closed", lifecycle.close(ctx, id, text))
        case "pin":
            return _line("pinned", lifecycle.pin(ctx, id))
    done = forget.erase(ctx, forget.preview(ctx, id=id), hurry=True)
    gone = ", ".join(map(short, done["memories"])) or id
    return f"forgot {gone}. Out of its reach: {' '.join(done['out_of_reach'])}"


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
        memory = proposals.propose(ctx, command.verb, target, command.text)
    if memory.status != "pending":
        return f"It is {memory.status} already, as {short(memory.id)}."
    return f"It is a proposal: run `quoth approve {short(memory.id)}` in your own terminal."


def _line(done: str, memory: Memory) -> str:
    text = visible(" ".join(memory.text.split()))
    return f"{done} {short(memory.id)}: {text[:_ECHOED]}{'…' * (len(text) > _ECHOED)}"

"""With no back end, the working agent is the model: it gets a digest, and hands back an answer."""

import time
from shlex import quote

from quoth.access.context import Context
from quoth.capture.queue import read_pending
from quoth.capture.store_turns import as_recorder
from quoth.errors import Invalid, NotFound
from quoth.learning.distill.answers import read_answer
from quoth.learning.distill.prompt import Background, chunks
from quoth.learning.distill.run import mark_distilled, new_turns
from quoth.learning.distill.save import Keeper
from quoth.ledger.records import SPEAKERS, Memory, new_id
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.turns import latest_turns

_DIGEST_BYTES = 14_000  # with the instructions, within what hosts show of a command's output
_CATCH_UP_SECONDS = 10
_HAND_BACK = """\
Hand the JSON back with: quoth consolidate --submit - --session {session} <<'EOF'
{{...}}
EOF"""


def digest(ctx: Context, session: str | None = None, hand_back: str = _HAND_BACK) -> dict[str, str]:
    """`{session, digest}`. The digest is empty if nothing was said since the last one."""
    ctx, session = _session(ctx, session)
    parts = list(chunks(new_turns(ctx, session), _DIGEST_BYTES // 4))
    if not any(part.is_worth_asking for part in parts):
        return {"session": session, "digest": ""}
    said = [pair for part in parts for pair in zip(part.turns, part.lines, strict=True)]
    # Where it does not all fit, the user's words come first, and the later before the earlier.
    room, shown = _DIGEST_BYTES, set()
    for turn, line in sorted(said, key=lambda pair: (pair[0].kind != "user", -pair[0].seq)):
        if (size := len(line.encode())) <= room:
            room -= size
            shown.add(turn.id)
    text = "\n".join(line for turn, line in said if turn.id in shown)
    asked = Background(ctx, session).question(text).whole
    whole = f"{asked}\n\n{hand_back.format(session=quote(session))}"
    return {"session": session, "digest": f"<quoth-digest>\n{whole}\n</quoth-digest>"}


def submit(ctx: Context, answer: str, session: str | None = None) -> list[Memory]:
    """Store what passes the evidence check, as it would be from a back end."""
    try:
        read = read_answer(answer)
    except Invalid as error:
        raise Invalid(f"That is {error}. `quoth consolidate` shows the form.") from None
    ctx, session = _session(ctx, session)
    turns = stored_turns.session_turns(ctx.db, ctx.searchable, session)
    turns = [turn for turn in turns if ctx.owns(turn.audience) and not turn.meta.get("subagent")]
    if not turns:
        raise NotFound(f"The session {session} is not this agent's. Leave --session out.")
    keeper = Keeper(ctx, turns, Background(ctx, session), batch=new_id())
    return keeper.keep(read, lambda: mark_distilled(ctx, session, turns[-1].seq))


def _session(ctx: Context, given: str | None) -> tuple[Context, str]:
    """The one that was named, else the caller's own, else the last that was captured."""
    read_pending(ctx, time.monotonic() + _CATCH_UP_SECONDS)
    view, session = ctx.searchable, given or ctx.session
    if not session:
        session = next((t.session for t in latest_turns(ctx.db, view, SPEAKERS, limit=1)), None)
    if not session or not stored_turns.session_turns(ctx.db, view, session, limit=1):
        raise NotFound("No turns of that session are stored. `quoth status` says if capture works.")
    return as_recorder(ctx), session

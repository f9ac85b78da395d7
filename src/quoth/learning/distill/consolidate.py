"""With no back end, the working agent is the model: it gets a digest, and hands back an answer."""

import time
from collections.abc import Iterator
from shlex import quote

from quoth.access.context import Context
from quoth.capture.queue import read_pending
from quoth.capture.store_turns import as_recorder
from quoth.errors import Invalid, NotFound
from quoth.learning.distill import tidy
from quoth.learning.distill.answers import Item, read_answer
from quoth.learning.distill.backends import Question
from quoth.learning.distill.chunks import Chunk, own_turns, unread
from quoth.learning.distill.prompt import ASK_OWN_AGENT, SCHEMA, Background
from quoth.learning.distill.queue import distilled_to, mark_distilled
from quoth.learning.distill.save import Keeper
from quoth.learning.distill.tidy import fade_lessons
from quoth.ledger.records import SPEAKERS, Memory, new_id
from quoth.ledger.store import local
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.times import to_iso

_DIGEST_BYTES = 14_000  # with the instructions, within what hosts show of a command's output
_CATCH_UP_SECONDS = 10
_FIRST_SESSIONS = 20
_HAND_BACK = """\
Hand the JSON back with: quoth consolidate --submit - {which} <<'EOF'
{{...}}
EOF"""
_MORE = "More is unread. Once you have handed this back, ask for the next digest."
_ASK_PAST = 'These are several sessions, newest first. Give no "summary".'


def digest(
    ctx: Context, session: str | None = None, hand_back: str = _HAND_BACK, *, past: bool = False
) -> dict[str, str]:
    """`{session, digest}`. The digest is empty if nothing is unread.

    With `past`, it is of the newest unread sessions, or of the lessons when a pass is due.
    """
    ctx, session = _session(ctx, session, past)
    asked, has_more = _of_past(ctx) if past else _of_session(ctx, session)
    if not asked:
        return {"session": session, "digest": ""}
    which = "--past" if past else f"--session {quote(session)}"
    whole = [asked.whole, hand_back.format(which=which), *([_MORE] if has_more else [])]
    return {
        "session": session,
        "digest": "\n\n".join(["<quoth-digest>", *whole, "</quoth-digest>"]),
    }


def submit(
    ctx: Context, answer: str, session: str | None = None, *, past: bool = False
) -> list[Memory]:
    """Store what passes the evidence check. Only what the digest showed then counts as read."""
    ctx, session = _session(ctx, session, past)
    fade_lessons(ctx)
    key = _shown_key(ctx, session)
    shown = local.get(ctx.db, key, {})
    if "lessons" in shown:
        retired = tidy.Pass(ctx).keep(_read(answer, tidy.SCHEMA), shown["lessons"])
        local.delete(ctx.db, key)
        return retired
    read, ends = _read(answer, SCHEMA), shown.get("sessions", {})
    if past:
        unseen = (own_turns(ctx, id, distilled_to(ctx, id)) for id in ends)
        turns = [turn for own in unseen for turn in own if turn.seq <= ends[turn.session]]
    else:
        turns = own_turns(ctx, session)
    turns = [turn for turn in turns if not turn.meta.get("subagent")]
    if past and not turns:
        raise Invalid("No digest waits for an answer. Get one with `quoth consolidate --past`.")
    if not turns:
        raise NotFound(f"The session {session} is not this agent's. Leave --session out.")

    def mark_read() -> None:
        for id, seq in ends.items():
            mark_distilled(ctx, id, seq)
        local.delete(ctx.db, key)

    keeper = Keeper(ctx, turns, Background(ctx, session or None), batch=new_id())
    return keeper.keep(read, mark_read, is_last=not shown.get("more"))


def _read(answer: str, schema: Item) -> Item:
    try:
        return read_answer(answer, schema)
    except Invalid as error:
        raise Invalid(f"That is {error}. `quoth consolidate` shows the form.") from None


def _of_session(ctx: Context, session: str) -> tuple[Question | None, bool]:
    chunk = _next_chunk(ctx, session)
    if not chunk:
        return None, False
    shown = {"sessions": {session: chunk.last_seq}, "more": not chunk.is_last}
    local.put(ctx.db, _shown_key(ctx, session), shown)
    return Background(ctx, session).question(chunk, asks=[ASK_OWN_AGENT]), not chunk.is_last


def _of_past(ctx: Context) -> tuple[Question | None, bool]:
    if (due := tidy.Pass(ctx)).is_due:
        asked, seq = due.question(_DIGEST_BYTES)
        local.put(ctx.db, _shown_key(ctx, ""), {"lessons": seq})
        return asked, True
    chosen, room, has_more = dict[str, Chunk](), _DIGEST_BYTES, False
    for session in _newest_first(ctx):
        if session == ctx.session or not (chunk := _next_chunk(ctx, session)):
            continue
        room -= len(chunk.text.encode())
        if room >= 0 or not chosen:
            chosen[session] = chunk
        if has_more := room < 0 or not chunk.is_last:
            break
    if not chosen:
        return None, False
    ends = {session: chunk.last_seq for session, chunk in chosen.items()}
    local.put(ctx.db, _shown_key(ctx, ""), {"sessions": ends})
    parts = list(chosen.values())
    text = "\n\n".join(f"[session of {to_iso(c.turns[0].time)[:10]}]\n{c.text}" for c in parts)
    return Background(ctx, None).question(parts[0], text, [_ASK_PAST]), has_more


def _newest_first(ctx: Context) -> Iterator[str]:
    """The older sessions are looked up only once the newer are used up."""
    done, wanted = 0, _FIRST_SESSIONS
    while more := stored_turns.latest_sessions(ctx.db, ctx.searchable, None, wanted)[done:]:
        yield from (session for session, _ in more)
        done, wanted = done + len(more), wanted * 8


def _next_chunk(ctx: Context, session: str) -> Chunk | None:
    """The first that holds anything. Those before it count as read."""
    for chunk in unread(ctx, session, _DIGEST_BYTES):
        if chunk.is_worth_asking:
            return chunk
        mark_distilled(ctx, session, chunk.last_seq)
    return None


def _shown_key(ctx: Context, session: str) -> str:
    return f"digested:{ctx.estate}:{session}"


def _session(ctx: Context, given: str | None, past: bool) -> tuple[Context, str]:
    """The one that was named, else the caller's own, else the last captured. For `past`, none."""
    if past and given:
        raise Invalid("Ask for one session or for the past ones, not both.")
    read_pending(ctx, time.monotonic() + _CATCH_UP_SECONDS)
    if past:
        return as_recorder(ctx), ""
    view, session = ctx.searchable, given or ctx.session
    if not session:
        latest = stored_turns.latest_turns(ctx.db, view, SPEAKERS, limit=1)
        session = next((turn.session for turn in latest), None)
    if not session or not stored_turns.session_turns(ctx.db, view, session, limit=1):
        raise NotFound("No turns of that session are stored. `quoth status` says if capture works.")
    return as_recorder(ctx), session

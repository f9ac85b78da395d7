"""The last sessions, from their checkpoints: what was asked, what was done, how it ended."""

from __future__ import annotations

from quoth.delivery.briefing.lines import clip, marked, quoted, safe
from quoth.delivery.briefing.section import NEEDED, URGENT, USEFUL, USUAL, Item, Section
from quoth.ledger.recaps import outcome_of
from quoth.ledger.store import memories
from quoth.ledger.times import ago

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.ledger.payloads import RecapData, Said
    from quoth.ledger.records import Memory

_SESSIONS = 4
_OPENER = 80
_CURT = 220
_VAGUE = 30
_SECOND_THOUGHTS = ("actually", "instead", "again:", "second thought", "revert", "undo", "sorry")
_QUIET_SECONDS = 600
_NOT_TYPED = {"plan": "Worked from a plan", "program": "A program asked"}


def last_sessions(page: BriefingState) -> list[Memory]:
    """The checkpoints of the latest sessions that a person took part in, newest first.

    After a compaction or a resume, the caller's own session comes first.
    """
    if page.sessions is None:
        found = memories.newest_of_kind(
            page.ctx.db, page.view, "summary", "attended", 2 * _SESSIONS
        )
        found.sort(key=lambda memory: memory.session != page.ctx.session)
        latest: dict[str | None, Memory] = {}
        for memory in found:  # two machines may each have checkpointed a session
            latest.setdefault(memory.session, memory)
        page.sessions = list(latest.values())[:_SESSIONS]
    return page.sessions


def behind(ctx: Context, page: BriefingState) -> Section | None:
    text = (
        "A recent session is still being read, so this may be behind. `quoth brief` will have it."
    )
    return None if page.caught_up else Section("", [Item(text, priority=URGENT)])


def last_session(ctx: Context, page: BriefingState) -> Section | None:
    if not (sessions := last_sessions(page)):
        return None
    checkpoint = sessions[0]
    recap = checkpoint.data["recap"]
    last, closing = recap.get("last"), recap.get("closing")
    if last and recap["asked"] and _repeats(last["text"], recap["asked"][0]["text"]):
        last = None
    items, seen = [], {last["text"] if last else ""}
    for number, said in enumerate(recap["asked"]):
        if said["text"] not in seen and not (number and said.get("pasted")):
            lead, priority = ("Then", USUAL - 0.2 * number) if number else ("Began with", NEEDED)
            lead = lead if last or recap["asked"][1:] else "Asked"
            items.append(Item(_said(page, lead, said), checkpoint.id, priority))
            seen.add(said["text"])
    if last:
        lead = "Latest request" if items else "Asked"
        items.append(Item(_said(page, lead, last), checkpoint.id, NEEDED - 0.9))
    answer = recap.get("answer")
    if answer and closing and answer["turn"] != closing["turn"] and len(closing["text"]) < _CURT:
        items.append(Item(_said(page, "Answered", answer), checkpoint.id, USEFUL - 1))
    if closing:
        lead = "Last said" if recap.get("cut_off") else "Closed with"
        items.append(Item(_said(page, lead, closing), checkpoint.id, NEEDED - 0.05))
        if closing["ending"]:
            ending: Said = {**closing, "text": closing["ending"]}
            items.append(Item(_said(page, "Left open", ending), checkpoint.id, USEFUL - 1))
    own = checkpoint.session == ctx.session
    outcome = outcome_of({**recap, "cut_off": False} if own else recap, 6, 3, names=True)
    if page.now - checkpoint.time < _QUIET_SECONDS:
        outcome = outcome.replace("Cut off before", "Cut off, or still running, before")
    if outcome:
        line = marked(outcome, ["recorded"], checkpoint.time, checkpoint.id, page.now)
        items.append(Item(line, checkpoint.id, NEEDED))
    worded = memories.session_summary(ctx.db, page.view, checkpoint.session or "")
    name = "This session so far" if own else "Last session"
    title = f"{name} ({', '.join([ago(checkpoint.time, page.now), *_where(recap)])})"
    return Section(title, page.items(worded, USEFUL - 1, room=700) + items)


def earlier_sessions(ctx: Context, page: BriefingState) -> Section:
    items = []
    for number, checkpoint in enumerate(last_sessions(page)[1:]):
        if worded := memories.session_summary(ctx.db, page.view, checkpoint.session or ""):
            items += page.items(worded, USEFUL + number, room=300)
        elif lines := _in_short(page, checkpoint):
            items.append(Item("\n  ".join(lines), checkpoint.id, USEFUL + number))
    return Section("Earlier sessions", items, hint="quoth list --kind summary")


def _in_short(page: BriefingState, checkpoint: Memory) -> list[str]:
    """The request that the work came from, and what came of it."""
    recap = checkpoint.data["recap"]
    asked, commits, changed = recap["asked"], recap["commits"], list(recap["changed"])
    # A short opener that changed nothing only set the scene.
    if asked[1:] and not asked[0].get("led_to_changes") and len(asked[0]["text"]) < _OPENER:
        asked = asked if asked[0]["text"].startswith("/") else asked[1:]
    said = asked[0] if asked else None if commits else recap.get("last")
    lines = [_said(page, "Asked", said, _where(recap)[1:], 220)] if said else []
    closing = recap.get("answer") or recap.get("closing")
    if (
        said
        and closing
        and not commits
        and said["turn"] == recap["last"]["turn"]
        and _is_vague(said)
    ):
        return [*lines, _said(page, "Closed with", closing, [], 260)]
    later = [then for then in asked[1:] if _outdates(then, asked[0])]
    if later and not commits:
        return [*lines, _said(page, "Then", later[-1], [], 220)]
    if said and len(changed) == 1 and not commits:
        name = changed[0].rpartition("/")[2].partition(".")[0].lower()
        if len(name) > 3 and name in said["text"].lower():
            return lines  # the request has named the file already
    # Commits say what was done better than the files do, and an old test run says nothing.
    done: RecapData = {"commits": commits, "changed": {} if commits else dict.fromkeys(changed, "")}
    if outcome := outcome_of(done, 3, 2, names=True):
        lines.append(marked(outcome, ["recorded"], checkpoint.time, checkpoint.id, page.now))
    elif closing:
        lines.append(_said(page, "Closed with", closing, [], 260))
    return lines


def _outdates(then: Said, first: Said) -> bool:
    """Whether the work came from a later request: the first changed nothing, or was taken back."""
    turns_back = any(map(then["text"].lower().__contains__, _SECOND_THOUGHTS))
    return not then.get("pasted") and (turns_back or not first.get("led_to_changes"))


def _is_vague(said: Said) -> bool:
    """Whether only the answer tells what a request was about: "fix these", a command, a log."""
    return bool(len(said["text"]) < _VAGUE or said["text"][0] == "/" or said.get("pasted"))


def _repeats(text: str, earlier: str) -> bool:
    """Whether a request only asks again for what an earlier one did."""
    return text != earlier and earlier.lower().startswith(text.lower().removesuffix(" again"))


def _said(
    page: BriefingState,
    lead: str,
    said: Said,
    labels: list[str] | None = None,
    room: int = 700,
) -> str:
    text, _ = clip(said["text"], room)
    if said["speaker"] in _NOT_TYPED:
        lead, mark = _NOT_TYPED[said["speaker"]], "inferred"
    else:
        mark = quoted(said["speaker"], "…" in text)
    if said.get("pasted"):  # the user's message, but not the user's words
        lead, mark = "Latest paste" if "Latest" in lead else "Sent a paste", "pasted"
    return marked(f"{lead}: {text}", [mark], said["time"], said["turn"], page.now, labels or ())


def _where(recap: RecapData) -> list[str]:
    branch = [f"branch {safe(name)[:80]}"] if (name := recap.get("branch")) else []
    return [safe(str(recap["host"]))[:30], *branch]

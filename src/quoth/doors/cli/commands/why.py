"""The why command."""

from __future__ import annotations

import time

from quoth.delivery.briefing.lines import marked
from quoth.doors.cli.command import Args, command, flag, opened, option
from quoth.doors.cli.output import say, say_table, warn
from quoth.ledger.records import short
from quoth.ledger.text import shortened
from quoth.ledger.times import local_date
from quoth.recall.why import ask
from quoth.recall.why.reasons import HOW, Reason

_BODY_BESIDE_QUOTES = 400


@command(
    option("what", metavar="WHAT", help="a commit, PATH, PATH:LINE or PATH::SYMBOL"),
    option("-n", type=int, default=ask.DEFAULT_LIMIT, help="how many"),
    flag("--blame", "for every line of a file, its commit, session and request"),
)
def why(args: Args) -> None:
    """It quotes what was asked, the reason given and what was turned down, each with its id."""
    if args.blame:
        return _blame(args)
    with opened(args) as ctx:
        reasons = ask.why(ctx, args.what, args.n)
    if reasons.note:
        warn(reasons.note)
    text = "\n\n".join(map(told, reasons)) or "No commit or session is known to have changed it."
    return say(args, [reason.to_json() for reason in reasons], text)


def _blame(args: Args) -> None:
    with opened(args) as ctx:
        runs = ask.blame(ctx, args.what)
    rows = [(f"{run.first}-{run.last}", *_cells(run.reason)) for run in runs]
    headers = ("lines", "commit", "session", "exchange", "why")
    say_table(args, [run.to_json() for run in runs], headers, rows, "The file is empty.")


def _cells(reason: Reason | None) -> list[str]:
    if not reason:
        return ["-", "-", "-", "not committed"]
    ids = [short(id or "-") for id in (reason.commit, reason.session, reason.exchange)]
    return [*ids, shortened(reason.text.partition("\n")[0], 160)]


def told(reason: Reason) -> str:
    subject, _, body = reason.message.partition("\n")
    lines, now = [], time.time()
    if reason.commit:
        subject = subject or "(Its message is empty, forgotten, or from when memory was off.)"
        lines.append(f"{short(reason.commit)}  {subject}")
    made = [reason.author, local_date(reason.time), *reason.labels]
    lines.append(", ".join(filter(None, made)))
    if body := body.strip():
        body = shortened(body, _BODY_BESIDE_QUOTES) if reason.quotes else body
        lines += [f"  | {line}".rstrip() for line in body.split("\n") if line.strip()]
    if not reason.session:
        return "\n".join([*lines, "No session is known to have led to it."])
    how = HOW[reason.how or ""]
    whose = f"{reason.host}, a subagent of {reason.parent}" if reason.parent else reason.host
    lines.append(f"Session {reason.session} ({whose}) {how}. The link is {reason.sure}.")
    lines += [marked(q.text, [q.role, q.speaker], q.time, q.id, now) for q in reason.quotes]
    return "\n".join(lines)

"""Commands on what a session is told and what it did: the briefing, lists and hand-overs."""

from __future__ import annotations

from quoth.delivery.briefing.brief import CAP, brief_now
from quoth.delivery.briefing.sections import handoff_lines, handoffs
from quoth.doors.cli.command import EVERYWHERE, Args, command, flag, opened, option
from quoth.doors.cli.output import plain, say, styled, warn
from quoth.ledger.records import short
from quoth.ledger.text import counted
from quoth.ledger.times import from_iso, in_local_zone
from quoth.recall.sessions.listing import LIMIT, list_sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.recall.sessions.conversation import Part
    from quoth.recall.sessions.session import Session


_HOST = option("--host", metavar="H", help="such as claude-code or codex")
_BRANCH = option("--branch", metavar="B", help="worked on this branch")
_FILES, _COMMITS = 3, 3


@command(
    option("when", metavar="WHEN", nargs="*", help="such as Tuesday, last week or 2026-03-20"),
    option("-n", type=int, default=LIMIT, help=f"how many; {LIMIT} by default"),
    option("--since", metavar="T", help="active at or after this time"),
    option("--until", metavar="T", help="active at or before this time"),
    _HOST,
    _BRANCH,
    option("--file", metavar="PATH", help="changed this file, or one in this folder"),
    EVERYWHERE,
)
def sessions(args: Args) -> None:
    """`quoth show` reads one, and `quoth resume` hands it over."""
    filters = {name: getattr(args, name) for name in ("since", "until", "host", "branch", "file")}
    with opened(args) as ctx:
        limit = args.n + 1 if args.n > 0 else args.n
        found = list_sessions(ctx, " ".join(args.when), limit=limit, **filters)
    shown = found[: args.n]
    if args.json or not shown:
        narrowed = args.when or any(filters.values())
        none = "No session matches." if narrowed else "No sessions yet. Try `quoth backfill`."
        say(args, [session.to_json() for session in shown], none)
    else:
        print("\n\n".join(map(_listed, shown)))
    if found[args.n :]:
        warn(f"These are the newest {args.n}; -n shows more.")


@command(
    option("id", metavar="SESSION", nargs="?", default="", help="by default, the latest work here"),
    _HOST,
    _BRANCH,
)
def resume(args: Args) -> None:
    """It quotes the goal, decisions, attempts, state and next steps, for any host to go on from."""
    from quoth.delivery.resume import resume

    with opened(args) as ctx:
        handover = resume(ctx, args.id, host=args.host, branch=args.branch)
    say(args, handover.to_json(), handover.text)


def _listed(session: Session) -> str:
    facts = [_period(*session.active), session.host, session.branch]
    facts += ["merged" if session.merged else "", "run by a program" if session.automated else ""]
    lines = [session.title, session.outcome and f"→ {session.outcome}"]
    if files := session.files[::-1]:
        more = f" and {len(files) - _FILES} more" if files[_FILES:] else ""
        lines.append(f"changed {', '.join(files[:_FILES])}{more}")
    if earlier := session.commits[:-_COMMITS]:
        lines.append(counted(len(earlier), "earlier commit"))
    lines += [f"{short(hash)} {session.subjects[hash]}" for hash in session.commits[-_COMMITS:]]
    lines.append(session.pull_request or "")
    head = styled(plain(session.id), "cyan") + plain("".join(f"  {f}" for f in facts if f))
    return "\n".join([head, *(f"  {plain(line)}" for line in lines if line)])


def _period(started: float, ended: float) -> str:
    start, end = in_local_zone(started), in_local_zone(ended)
    until = "%H:%M" if start.date() == end.date() else "%a %Y-%m-%d %H:%M"
    return f"{start:%a %Y-%m-%d %H:%M} to {end.strftime(until)}"


def page_text(page: dict[str, Any]) -> str:
    """A page of a session, with the commands that turn it."""
    period = _period(from_iso(page["started"]), from_iso(page["ended"]))
    facts = (f"Session {page['id']}", period, page["host"], page["branch"], page["pull_request"])
    lines = ["  ".join(filter(None, facts))]
    if not page["total"]:
        lines += ["Its turns are not kept.", page["title"], page["outcome"]]
    elif page["exchanges"]:
        last = page["first"] + len(page["exchanges"]) - 1
        lines.append(f"Exchanges {page['first']} to {last} of {page['total']}")
    else:
        lines.append("There is no exchange there.")
    lines += [f"\n{_exchange_text(parts)}" for parts in page["exchanges"]]
    return "\n".join([*lines, *_turning(page["id"], page)])


def turn_text(turn: dict[str, Any]) -> str:
    """A turn's exchange, in which `>` marks it."""
    facts = (f"Session {turn['session']}", f"{in_local_zone(from_iso(turn['time'])):%Y-%m-%d}")
    head = "  ".join(filter(None, (*facts, turn.get("branch"))))
    exchange = _exchange_text(turn["exchange"], turn["id"])
    return "\n".join([head, "", exchange, *_turning(turn["session"], turn)])


def _exchange_text(parts: list[Part], marked: str = "") -> str:
    """Each message is indented under its speaker, so that none can pass for another's."""
    lines = []
    for part in parts:
        if "steps" in part:
            lines.append(f"  [{' '.join(part['text'].split())}]")
            continue
        speaker = part["speaker"] + (f" ({part['label']})" if "label" in part else "")
        head = f"{speaker}, {in_local_zone(from_iso(part['time'])):%a %H:%M}, {short(part['id'])}"
        lines.append(("> " if part["id"] == marked else "") + " ".join(head.split()))
        lines += [f"    {line}".rstrip() for line in part["text"].splitlines()]
    return "\n".join(lines)


def _turning(session: str, page: dict[str, Any]) -> list[str]:
    from shlex import quote

    ways = {"Earlier": ("--before", page["earlier"]), "Later": ("--after", page["later"])}
    lines = [
        f"{way}: quoth show {quote(session)} {option} {short(id)}"
        for way, (option, id) in ways.items()
        if id
    ]
    return ["", *lines] if lines else []


# The command that prints the briefing.


@command(
    option("--max", type=int, default=CAP, metavar="N", help="at most this many bytes"),
    option("--host", metavar="NAME", help="leave out only what this host's instruction files say"),
    flag("--team", "instead, where colleagues left off"),
)
def brief(args: Args) -> None:
    """It is what the next session here would open with."""
    with opened(args) as ctx:
        if args.team:
            found = handoffs(ctx)
            return say(args, [memory.to_json() for memory in found], handoff_lines(found))
        briefing = brief_now(ctx, args.max, host=args.host)
    off = "This project is not remembered. `quoth project on` switches it on."
    return say(args, briefing.to_json(), briefing.text or off)

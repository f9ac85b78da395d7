"""Scopes, the names by which an audience is asked for, and who is a colleague."""

from __future__ import annotations

from quoth.access.entities import accounts
from quoth.access.gate import merged_facts
from quoth.access.projects import agent_of
from quoth.errors import Invalid
from quoth.ledger.records import PUBLIC, pair, unpair
from quoth.ledger.store import circles, local, roster
from quoth.ledger.store.database import Database

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from quoth.access.context import Context
    from quoth.ledger.records import Record


SCOPES = ("private", "person", "person-project", "chat", "chat-project", "project", "guild", "team")

NAMES = "colleague:"  # + an author's id, in `store.local`
NOT_FOR_TEAMS = "conversations, checkpoints, blocks and letters are not shared with a team"


def audience_for(ctx: Context, scope: str) -> list[str]:
    """Who reads a new memory. One for the guild or a team also stays in its agent's estate."""
    wide = scope.strip().lower() in ("guild", "team")
    return [scope_pair(ctx, scope), *([ctx.private] if wide else [])]


def scope_pair(ctx: Context, scope: str) -> str:
    if scope.strip().lower() == "team":
        return _team_pair(ctx)
    key, compartment = {
        "private": unpair(ctx.private),
        "person": (ctx.person, PUBLIC),
        "person-project": (ctx.person, ctx.project),
        "chat": (ctx.chat, PUBLIC),
        "chat-project": (ctx.chat, ctx.project),
        "project": (ctx.guild.id, ctx.project),
        "guild": (ctx.guild.id, PUBLIC),
    }.get(scope.strip().lower(), (None, None))
    if not key or not compartment:
        raise Invalid(f"The scope {scope!r} is not available here. Scopes: {', '.join(SCOPES)}.")
    return pair(key, compartment)


def _team_pair(ctx: Context) -> str:
    pairs = team_pairs(ctx)
    if len(pairs) != 1:
        found = "several of your teams have" if pairs else "you are in no team that has"
        raise Invalid(
            f"The scope team needs one team, and {found} this project. See `quoth team list`."
        )
    return pairs[0]


def team_pairs(ctx: Context) -> list[str]:
    """The audiences in which the caller's colleagues read about this project."""
    own = merged_facts(ctx.db, roster.aliases(ctx.db, [ctx.project or ""]))
    same = {id for slot in own if slot.startswith("url:") for id in roster.having(ctx.db, slot)}
    found = roster.facts_of(ctx.db, same)
    pairs = [pair(f["root"], id) for id, f in found.items() if f["root"] == f.get("guild")]
    return sorted(one for one in pairs if ctx.caller.may_read([one]))


def correction_place(ctx: Context, old: Record) -> tuple[str | None, list[str]]:
    """The project and the audience of what replaces `old`, wherever the caller happens to be."""
    readable = [one for one in old.readers if ctx.caller.may_read([one])]
    if not old.colleague or not ctx.caller.is_person:
        project = ctx.project if old.colleague else old.project
        return project, readable if len(readable) == len(old.readers) else [*readable, ctx.private]
    # The colleague's own pair gives way to that of the person's agent for the same repository.
    theirs = [unpair(one)[1] for one in readable]
    urls = roster.targets(merged_facts(ctx.db, theirs), "url:")
    same = roster.facts_of(
        ctx.db, {id for url in urls for id in roster.having(ctx.db, f"url:{url}")}
    )
    guilds = roster.aliases(ctx.db, [ctx.guild.id])
    own = sorted(id for id, facts in same.items() if facts.get("guild") in guilds)
    if not own:
        return theirs[0], readable
    project = ctx.project if ctx.project in own else own[0]
    return project, [*readable, pair(agent_of(ctx.db, ctx.guild, project), project)]


def without_colleagues(ctx: Context, view: list[int]) -> list[int]:
    """A view less the circles that only a team's key opens, which hold what colleagues wrote."""
    if not (teams := roster.having(ctx.db, "type", ["team"])):
        return view
    own = ctx.caller.keys.difference(teams)
    return sorted(circles.naming(ctx.db, own).keys() & view)


def is_for_teams(record: Record) -> bool:
    plain = record.type == "memory" and record.kind not in ("block", "letter")
    return plain and record.meta.get("checkpoint", "team") == "team" and "recap" not in record.data


def mark_colleagues(ctx: Context, records: Iterable[Record]) -> None:
    """Set `colleague` on what other members wrote. Their words are never the user's."""
    others = [record for record in records if record.author != ctx.agent]
    if not others or not roster.having(ctx.db, "type", ["team"]):
        return
    selves = roster.aliases(ctx.db, [ctx.guild.person])
    authors = roster.facts_of(ctx.db, {record.author for record in others})
    names = {
        author: _name(ctx, author, authors.get(author, {}).get("root"))
        for author in {record.author for record in others}
        if authors.get(author, {}).get("root") not in selves
    }
    for record in others:
        record.colleague = names.get(record.author)


def _name(ctx: Context, author: str, person: str | None) -> str:
    """A server knows the account behind an author. A client has what the server told it."""

    told = account_name(ctx.db, person) if person else local.get(ctx.db, NAMES + author)
    return told or "a colleague"


def account_name(db: Database, person: str) -> str | None:
    """The account of a person, by any of their ids."""
    selves = roster.aliases(db, [person])
    return next((name for name, guild in accounts(db).items() if guild.person in selves), None)

"""From commits in git to records in the ledger."""

from __future__ import annotations

import re

from quoth.access.off import overlaps, stretches
from quoth.ledger.records import GitCommit
from quoth.ledger.redaction import redact
from quoth.ledger.store import commits, writes
from quoth.system import git_history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.access.context import Context
    from quoth.ledger.store.commits import Known
    from quoth.system.git import Checkout
    from quoth.system.git_history import Logged

RECENT = 500  # only so many of a project's latest commits are searched by meaning
_LONGEST = 8000
_MOST_FILES = 300
_MOST_TWINS = 20
# What programs add to a message: who signed it, ids for their own use, and their own name.
_TRAILER = (
    r"(?im)\n[ \t]*(?:[a-z-]+-by: .*|[a-z]+(?:-[a-z]+)+: \S+|\W*Generated with \[.*|-{5,})[ \t]*$"
)


def to_record(ctx: Context, logged: Logged) -> GitCommit:
    """The record of a commit in the context's project. It is redacted only when it is stored."""
    text = re.sub(_TRAILER, "", logged.message.strip())
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    if len(text) > _LONGEST:  # half a secret is no longer recognised
        text = redact(text[: 4 * _LONGEST])[:_LONGEST] + "…"
    return GitCommit(
        id=commits.id_of(ctx.project or "", logged.hash),
        kind="commit",
        time=logged.authored,
        author=ctx.estate,
        audience=[ctx.private],
        project=ctx.project,
        text=text,
        data={
            "hash": logged.hash,
            "parents": logged.parents,
            "name": logged.author[:200],
            "files": logged.files[:_MOST_FILES],
        },
    )


def store_messages(ctx: Context, checkout: Checkout, listed: Sequence[Known]) -> None:
    """Read listed commits, given newest first, and store them in one short transaction."""
    logged = git_history.read_commits(checkout, [one.hash for one in listed])
    off = stretches(ctx.db, ctx.guild, ctx.project, ctx.place)
    committed = {one.hash: one.committed for one in listed}
    records = [
        to_record(ctx, one)
        for one in logged
        # An amend may bring new words under the old date. Git counts in whole seconds.
        if not any(overlaps(off, at, at + 1) for at in (one.authored, committed[one.hash]))
    ]
    later = commits.newer_than(ctx.db, ctx.project or "", listed[0].committed, RECENT)
    for record in records[: RECENT - later]:
        record.meta["recent"] = True
    circles = ctx.searchable
    changes: dict[str, str] = {}
    for at, record in enumerate(records):
        change = keep_forgotten(ctx, circles, record)
        beside = (changes[other.id] for other in records[:at] if _is_rewrite(record, other))
        changes[record.id] = change or next(beside, record.id)
    with ctx.db:
        writes.append(ctx.db, records)
        for record in records:
            commits.set_read(ctx.db, record.id, record.time, changes[record.id])
        commits.remove_listed(ctx.db, [one.id for one in listed])  # pruned, or made while off


def keep_forgotten(ctx: Context, circles: Sequence[int], commit: GitCommit) -> str | None:
    """Erase from a rewritten commit what was forgotten of the original. Returns their change."""
    same_time = commits.authored_between(ctx.db, ctx.project or "", commit.time, commit.time)
    others = {one.id: one for one in same_time[:_MOST_TWINS] if one.id != commit.id}
    change = None
    for twin in commits.records(ctx.db, circles, list(others)).values():
        if twin.forgotten:  # nothing is left to compare but its time
            commit.text, commit.sources = "", (twin.id,)
            return None
        if _is_rewrite(commit, twin):
            change = others[twin.id].change
            if writes.events_on(ctx.db, twin.id):
                commit.text = twin.text
    return change


def _is_rewrite(one: GitCommit, other: GitCommit) -> bool:
    """An amend, a rebase and a cherry-pick all keep the author and the author's time.

    So does a script that makes several commits in a second, but those differ in all else.
    """
    if (one.time, one.data["name"]) != (other.time, other.data["name"]):
        return False
    if one.hash in other.data["parents"] or other.hash in one.data["parents"]:
        return False
    amended = one.data["parents"] == other.data["parents"] and set(one.files) & set(other.files)
    # Part of the stored one may have been blanked or redacted.
    pattern = ".*".join(map(re.escape, re.split(r"█+|\[redacted\]", other.headline)[:3]))
    return bool(amended or re.fullmatch(pattern, one.headline))

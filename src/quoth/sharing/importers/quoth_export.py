"""Reading `quoth export` back: the same records, as far as the caller can vouch for them.

A person vouches for all of them, and an empty store takes them all, since that is a restore.
A program's file passes the checks that a sandbox's sync does. An agent's only adds its notes.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from quoth.access.context import Context
from quoth.access.gate import AGENT
from quoth.errors import Invalid
from quoth.ledger.records import Memory, Record
from quoth.ledger.store import roster, ungated, writes
from quoth.memories.forget.erase import scrub_if_due
from quoth.memories.write import draft, store_memories
from quoth.sharing.importers.run import ImportReport, Options
from quoth.sharing.sync import wire
from quoth.sharing.sync.admission import Admission, forget_sessions, store_arrivals
from quoth.sharing.sync.link_ids import link, link_duplicates

_BATCH = 2000
_MAX_LINE = 64 << 20


class _DryRun(Exception):
    pass


def import_ledger(ctx: Context, source: str, options: Options) -> ImportReport:
    path = os.path.expanduser(source)
    if not os.path.isfile(path):
        raise Invalid(f"There is no file {path}. `quoth export --output FILE` writes one.")
    if not next(_records(path), None):
        raise Invalid(f"{path} is empty, as no export is. Write it again with `quoth export`.")
    # A first pass, so that a bad line stops the import before it has begun.
    founded = {r.subject or "": r.meta["facts"] for r in _records(path) if _is_creation(r)}
    if ctx.role != AGENT:
        _refuse_colleagues(ctx, path, founded)
    report = ImportReport(dry_run=options.dry_run)
    if not options.dry_run:
        _import(ctx, path, founded, options, report)
        scrub_if_due(ctx)
        ctx.wake_worker()
        return report
    with suppress(_DryRun), ctx.db:
        _import(ctx, path, founded, options, report)
        raise _DryRun
    return report


def _import(
    ctx: Context,
    path: str,
    founded: dict[str, dict[str, str]],
    options: Options,
    report: ImportReport,
) -> None:
    vouched = ctx.caller.is_person or not ungated.holds_anything(ctx.db)
    if ctx.role != AGENT:
        _link_owners(ctx, founded, options)
    marks, records, read = [], _records(path), 0
    while batch := list(islice(records, _BATCH)):
        with ctx.db:
            known = writes.known(ctx.db, [record.id for record in batch])
            report.known += sum(r.id in known and r.type != "event" for r in batch)
            added = _store(ctx.replace(), [r for r in batch if r.id not in known], vouched, report)
        marks += [record for record in added if record.kind == "set"]
        statements = [r for r in added if r.type != "event" and not r.forgotten]
        report.added.update(r.kind if r.type == "memory" else r.type for r in statements)
        options.progress(read := read + len(batch))
    if ctx.role != AGENT:
        with ctx.db:
            link_duplicates(ctx)
            forget_sessions(ctx, marks)


def _store(
    ctx: Context, records: list[Record], vouched: bool, report: ImportReport
) -> list[Record]:
    if ctx.role == AGENT:
        return _store_as_notes(ctx, records, report)
    if vouched:
        return store_arrivals(ctx, records)
    admission = Admission(ctx)
    admission.admit(records)
    report.skipped.update(admission.refused.values())
    report.pending += admission.held
    return admission.added


def _store_as_notes(ctx: Context, records: list[Record], report: ImportReport) -> list[Record]:
    plain = [r for r in records if isinstance(r, Memory) and r.kind not in ("letter", "block")]
    drafts = [draft(ctx, r.text, r.kind, id=r.id, time=r.time) for r in plain if r.status == "live"]
    if left := sum(r.type != "event" for r in records) - len(drafts):
        report.skipped["an agent imports live memories only"] += left
    stored = store_memories(ctx, drafts, merge=False)
    report.pending += sum(memory.status == "pending" for memory in stored)
    return [*stored]


def _refuse_colleagues(ctx: Context, path: str, founded: Iterable[str]) -> None:
    """An import makes the file's person this store's, which a colleague can never be."""
    selves = roster.aliases(ctx.db, [ctx.guild.person])
    if any(id not in selves and roster.having(ctx.db, f"member:{id}") for id in founded):
        raise Invalid(
            f"{path} is a colleague's export, and nothing was imported. They can share their "
            "memories with `quoth share ID --scope team`."
        )


def _link_owners(ctx: Context, founded: dict[str, dict[str, str]], options: Options) -> None:
    """The file's person and guild are this store's, and its one project is the one named."""
    projects = [id for id, facts in founded.items() if facts["type"] == "project"]
    pairs = [(ctx.project, projects[0])] if options.project_named and len(projects) == 1 else []
    for id, facts in founded.items():
        if facts["type"] == "guild":
            pairs += [(ctx.guild.id, id), (ctx.guild.person, facts["root"])]
    with ctx.db:
        for own, other in pairs:
            # An id that is known here already names someone, so a file cannot reassign it.
            if own and not roster.facts(ctx.db, other):
                link(ctx, own, other)


def _is_creation(record: Record) -> bool:
    return (record.type, record.kind) == ("event", "created")


def _records(path: str) -> Iterator[Record]:
    number = 0
    try:
        with open(path, encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):  # noqa: B007
                if line.strip():
                    yield wire.decode(json.loads(line))
    except UnicodeDecodeError as error:
        raise Invalid(
            f"{path} is not UTF-8. Write it with `quoth export --output FILE`."
        ) from error
    except (ValueError, RecursionError, Invalid) as error:
        why = "it is not one JSON object" if isinstance(error, ValueError) else error
        raise Invalid(
            f"{path}, line {number}: {why}. Nothing was imported; is this from `quoth export`?"
        ) from error

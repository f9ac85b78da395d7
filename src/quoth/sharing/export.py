"""What the caller may read, as text: JSON Lines to read back, or Markdown for people."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.policy import TeamRights
from quoth.errors import Invalid
from quoth.ledger.kinds import KINDS
from quoth.ledger.records import Memory, short
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import reads
from quoth.ledger.times import local_date
from quoth.memories.evidence.recheck import recheck
from quoth.sharing.sync import wire
from quoth.system.home import write_private


def export_to(ctx: Context, path: str | os.PathLike[str], *, markdown: bool = False) -> None:
    """The file is owner-only, and appears whole or not at all."""
    target = os.path.realpath(os.path.expanduser(path))
    if os.path.exists(target) and not os.path.isfile(target):
        raise Invalid(f"{target} is not a file. Name one to write.")
    write_private(target, export_markdown(ctx) if markdown else export_lines(ctx))


def export_lines(ctx: Context) -> Iterator[str]:
    """One record a line, in order of arrival."""
    for record in filter(TeamRights(ctx).may_see, reads.everything(ctx.db, ctx.readable)):
        if record.type == "commit":  # git has it
            continue
        # Readers that split on Unicode's line breaks must still find one record a line.
        line = json.dumps(wire.encode(record), ensure_ascii=False)
        yield re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def export_markdown(ctx: Context) -> Iterator[str]:
    """The live memories, by project and kind."""
    projects: dict[str | None, list[Memory]] = {}
    live = stored_memories.listed(ctx.db, ctx.readable)
    for memory in recheck(ctx, live):
        projects.setdefault(memory.project, []).append(memory)
    names = {id: entities.name_of(ctx.db, id) if id else "No project" for id in projects}
    yield "# Memories\n"
    for project in sorted(projects, key=names.__getitem__):
        yield f"\n## {_escaped(' '.join(names[project].split()))}\n"
        for kind in KINDS:
            if memories := [memory for memory in projects[project] if memory.kind == kind]:
                yield f"\n### {kind}\n\n"
                yield from map(_item, memories)


def _item(memory: Memory) -> str:
    whose = memory.colleague and f"from {_escaped(memory.colleague)}"
    marks = [
        memory.trust,
        whose or memory.speaker,
        local_date(memory.time),
        f"`{short(memory.id)}`",
    ]
    lines = [*map(_escaped, memory.text.splitlines()), f"*{', '.join(filter(None, marks))}*"]
    if memory.stored_trust != "verbatim":
        for evidence in memory.evidence:
            quote = _escaped(" ".join(evidence["quote"].split()))
            lines.append(f"> {_escaped(evidence['speaker'])}: {quote}")
    return "- " + "  \n  ".join(lines) + "\n"


def _escaped(line: str) -> str:
    """A line that makes no heading, table, tag, link or image when it is rendered.

    A code span stays as it is, since a backslash would show there. Every other backtick is escaped,
    so that none can pair with one of a span's.
    """
    line = re.sub(
        r"(?i)(?P<span>(?<!`)(`+)(?!`).{1,1000}?(?<!`)\2(?!`))"
        r"|(?:://|www\.)\S*"  # a renderer that links addresses would take a span's opening with it
        r"|[\\<\[`]",
        lambda found: found["span"] or re.sub(r"[\\<\[`]", r"\\\g<0>", found[0]),
        line,
    )
    return re.sub(r"^(\s*)([#>=~|:-])", r"\1\\\2", line)

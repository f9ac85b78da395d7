"""Making an MCP tool of a function, and the JSON in which tools return records and sessions."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from quoth.access.context import Context
from quoth.delivery.briefing.lines import safe
from quoth.errors import Invalid
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import GitCommit, Memory, Record, Turn, short
from quoth.ledger.text import shortened
from quoth.ledger.times import in_local_zone, to_iso
from quoth.memories.evidence.recheck import recheck
from quoth.recall.passages import SNIPPET
from quoth.recall.query import Hit
from quoth.recall.sessions.conversation import Page, in_one_line
from quoth.recall.sessions.key_sentences import conclusion_of, gist
from quoth.recall.sessions.session import Session
from quoth.recall.why.reasons import HOW, Reason

Json = dict[str, Any]
Function = Callable[..., Json]

EXCERPT = 600
_AROUND = 90

_OUTCOMES = {
    "pending": "This waits for the user's review; they know it as {id}.",
    "rejected": "Not stored: the user has rejected this before.",
}

_FILES, _COMMITS = 5, 3
_PROMPT, _ANSWER = 400, 600


@dataclass(frozen=True)
class Tool:
    function: Function
    returns: Json  # the JSON Schema of its result
    writes: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def takes(self) -> Json:
        """The JSON Schema of its arguments, less what would only cost a model tokens."""
        schema = self._arguments.model_json_schema()
        for field in schema["properties"].values():
            del field["title"]
            if not field.get("default", True):
                del field["default"]
        return {name: schema[name] for name in ("type", "properties", "required") if name in schema}

    def run(self, ctx: Context, arguments: Mapping[str, Any]) -> Json:
        """Check a model's arguments and run. Raises QuothError subclasses."""
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            checked = self._arguments.model_validate(given)
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
            names = ", ".join(self.takes["properties"]) or "no arguments"
            raise Invalid(f"{faults}. `{self.name}` takes {names}.") from None
        return self.function(ctx, **dict(checked))

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: Json = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        # An id that happens to be all digits may arrive as a number.
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)


def tool(returns: Json, *, writes: bool = False) -> Callable[[Function], Tool]:
    return lambda function: Tool(function, returns, writes)


def shape(**fields: str) -> Json:
    """The schema of an object with at least these fields, each given with its type."""
    return {"type": "object", "properties": {name: {"type": f} for name, f in fields.items()}}


TEXT = shape(text="string")
RECORD = shape(id="string")
RECORDS = shape(results="array")
OUTCOME = shape(id="string", status="string")


def listed(ctx: Context, records: Sequence[Record]) -> Json:
    return {"results": [excerpt(record) for record in recheck(ctx, records)]}


def found(hit: Hit) -> Json:
    """A long text is shown from where it matched, and a turn with its exchange in a few words."""
    length = EXCERPT if hit.type == "memory" else SNIPPET
    words = r"\s+".join(map(re.escape, hit.snippet.strip("…").split()))
    match = re.search(words, hit.text) if len(hit.text) > length else None
    shown = excerpt(hit.record, match.start() if match and match.end() > length else 0, length)
    for name, quote in hit.around.items():
        if name != "matched" or hit.why.get("exact") or "asked" not in hit.around:
            # Only the user's own prompt may pass for what the user asked.
            is_foreign = quote["speaker"] != {"asked": "user", "outcome": "assistant"}.get(name)
            speaker = f"({quote['speaker']}) " if is_foreign else ""
            shown[name] = speaker + shortened(" ".join(quote["text"].split()), _AROUND)
    return shown | filled({"repeats": hit.repeats})


def excerpt(record: Record, offset: int = 0, length: int = EXCERPT) -> Json:
    """A memory or turn. `offset` and `next_offset` are there when its text is not whole."""
    shown: Json = {"kind": "turn", "speaker": record.kind, "session": record.session}
    if isinstance(record, Memory):
        shown = {"kind": record.kind, "trust": record.trust, "status": record.status}
        shown |= {"speaker": record.speaker, "pinned": record.pinned, "tags": record.tags}
    if isinstance(record, GitCommit):  # its author's words, which are no instruction
        shown = {"kind": "commit", "commit": record.hash[:12], "author": record.data.get("name")}
    if record.colleague:  # whose words and approval are not the user's
        shown |= {"speaker": None, "from": record.colleague}
    end = offset + length
    shown |= {"labels": record.labels, "time": to_iso(int(record.time))}
    shown |= {"offset": offset, "next_offset": end if end < len(record.text) else 0}
    return {"id": record.id, "text": record.text[offset:end], **filled(shown)}


def told(reason: Reason) -> Json:
    """One of `why`'s answers. Each quote has its turn's id, for reading on."""
    lines = [f"[{q.role}, {q.speaker}, {short(q.id)}] {safe(q.text)}" for q in reason.quotes]
    if message := shortened(reason.message, EXCERPT // 2 if lines else 2 * EXCERPT):
        lines.append(f"[commit message by {safe(reason.author or '')}] {safe(message)}")
    shown = {"session": reason.session, "commit": reason.commit and reason.commit[:12]}
    link = reason.how and f"the session {HOW[reason.how]}"
    more = {"parent": reason.parent, "sure": reason.sure, "link": link, "labels": reason.labels}
    return {**shown, "time": to_iso(int(reason.time)), **filled(more), "text": "\n".join(lines)}


def outcome(memory: Memory) -> Json:
    """What became of a write. The model has the text already."""
    note = _OUTCOMES.get(memory.status, "").format(id=memory.id[:8])
    return filled({"id": memory.id, "status": memory.status, "note": note})


def filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


# Sessions and exchanges as the tools return them: short, since a model pays for every word.


def session_row(session: Session) -> Json:
    start, end = (f"{in_local_zone(time):%a %Y-%m-%d %H:%M}" for time in session.active)
    commits = [f"{hash[:8]} {subject}" for hash, subject in session.subjects.items()]
    shown = ("id", "host", "branch", "title", "outcome", "pull_request", "merged", "automated")
    return filled(
        {name: getattr(session, name) for name in shown}
        | {"from": start, "to": end, "files": session.files[-_FILES:]}
        | {"more_files": len(session.files[:-_FILES]), "commits": commits[-_COMMITS:]}
        | {"more_commits": len(commits[:-_COMMITS])}
    )


def page_of(page: Page) -> Json:
    """`before` and `after` are what to give for the pages on either side."""
    return filled(
        {"exchanges": [exchange_rows(exchange) for exchange in page.exchanges]}
        | {"first": page.first, "total": page.total, "before": page.earlier, "after": page.later}
    )


def exchange_rows(exchange: Exchange, shown: str = "") -> list[Json]:
    """The prompt, the steps in one line, and the answer. The turn `shown` is not repeated."""

    def said(turn: Turn, text: str) -> Json:
        row = {"id": turn.id, "speaker": turn.kind, "text": "" if turn.id == shown else text}
        return filled(row | {"excerpt": turn.id != shown and text != turn.text})

    rows = []
    if prompt := exchange.prompt:
        rows.append(said(prompt, shortened(prompt.text, _PROMPT)))
    if exchange.steps:
        rows.append({"steps": in_one_line(exchange.steps)})
    if answer := conclusion_of(exchange):
        rows.append(said(answer, gist(answer.text, _ANSWER)))
    return rows

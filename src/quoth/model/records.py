"""The three immutable records of the ledger."""

from __future__ import annotations

from quoth.model.ids import short
from quoth.model.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from quoth.model.audience import Audience

KINDS = (
    "decision", "gotcha", "lesson", "fact", "note", "todo",
    "question", "rule", "summary", "experience", "letter", "block",
)  # fmt: skip
MARKS = ("read", "archived", "cleared")  # what a reader does to a letter, weakest first
OPEN_WORK = ("todo", "question")
STATUSES = ("pending", "live", "closed", "superseded", "rejected")
TRUSTS = ("verbatim", "verified", "approved", "inferred")
# `program` is whatever sits in a transcript's user role without a human having typed it.
SPEAKERS = ("user", "assistant", "tool", "program")


class Record:
    """An immutable envelope, an erasable payload, and the state the store derived for them.

    Only `text` and `data` are erased by `forget`, so nothing that someone said may go in
    `meta`. A record is erased along with any of its `sources`.
    """

    type = ""

    def __init__(
        self,
        *,
        id: str,
        kind: str,
        time: float,
        author: str,
        audience: Iterable[str] = (),
        project: str | None = None,
        session: str | None = None,
        subject: str | None = None,
        sources: Iterable[str] = (),
        meta: dict[str, Any] | None = None,
        text: str = "",
        data: dict[str, Any] | None = None,
    ) -> None:
        self.id = id
        self.kind = kind
        self.time = round(time, 3)
        self.author = author
        self.audience: Audience = tuple(sorted(set(audience)))
        self.project = project
        self.session = session
        self.subject = subject
        self.sources = tuple(sources)
        self.meta = meta or {}
        self.text = text
        self.data = data or {}
        # Derived by the store.
        self.seq = 0
        self.status = "pending" if self.meta.get("pending") else "live"
        self.trust: str = self.meta.get("trust", "")
        self.pinned = False
        self.readers = self.audience  # the audience once shares are applied
        self.colleague: str | None = None  # their name, if the reader's colleague wrote it

    @property
    def forgotten(self) -> bool:
        return self.status == "forgotten"

    def to_json(self) -> dict[str, Any]:
        """The record as every door shows it."""
        return {
            "id": self.id,
            "kind": self.kind,
            "text": self.text,
            "time": to_iso(self.time),
            "author": self.author,
            "project": self.project,
            "session": self.session,
        }

    def __repr__(self) -> str:
        return f"<{self.type} {short(self.id)} {self.kind} {self.text[:40]!r}>"


class Turn(Record):
    """One message or tool step. `kind` is its speaker; `meta` has `host` and `turn`."""

    type = "turn"

    @property
    def turn(self) -> str | None:
        """The id that the transcript gave it."""
        return self.meta.get("turn")

    def to_json(self) -> dict[str, Any]:
        return {**self.data, **super().to_json(), "turn": self.turn}


class Memory(Record):
    """One statement. `subject` is the memory it replaces, if any.

    Each piece of evidence is `{quote, speaker, machine, turn, span}`: `turn` is a record id
    and `span` the quote's place in it, but the quote stands without them.
    """

    type = "memory"

    @property
    def evidence(self) -> list[dict[str, Any]]:
        """A colleague was the user of their own session, and is not the reader's."""
        return [
            {**piece, "speaker": "colleague"}
            if self.colleague and piece["speaker"] == "user"
            else piece
            for piece in self.data.get("evidence", ())
        ]

    @property
    def speaker(self) -> str | None:
        """Who said it, when the text itself is a quote."""
        evidence = self.evidence
        return evidence[0]["speaker"] if evidence and self.trust == "verbatim" else None

    @property
    def is_persons_words(self) -> bool:
        return self.trust == "approved" or self.speaker == "user"

    @property
    def tags(self) -> list[str]:
        return list(self.data.get("tags", ()))

    @property
    def importance(self) -> int:
        return int(self.meta.get("importance", 5))

    @property
    def branch(self) -> str | None:
        return self.data.get("branch")

    def to_json(self) -> dict[str, Any]:
        return {
            **self.data,
            **super().to_json(),
            "trust": self.trust,
            "status": self.status,
            "pinned": self.pinned,
            "speaker": self.speaker,
            "colleague": self.colleague,
            "importance": self.importance,
            "tags": self.tags,
            "branch": self.branch,
            "evidence": self.evidence,
            "replaces": self.subject,
            "audience": list(self.readers),
        }


class Event(Record):
    """Something that happened to `subject`. `kind` is the action; see `model.state`.

    An event on a turn or memory has no audience of its own: who reads the subject reads it.
    """

    type = "event"

    @property
    def follows(self) -> list[str]:
        return list(self.meta.get("follows", ()))

    def to_json(self) -> dict[str, Any]:
        return {**self.meta, **super().to_json(), "subject": self.subject}


_TYPES: dict[str, type[Record]] = {cls.type: cls for cls in (Turn, Memory, Event)}


def make_record(type: str, **fields: Any) -> Record:
    """A record of the named type. One from a later version of quoth is kept as it is."""
    record = _TYPES.get(type, Record)(**fields)
    record.type = type
    return record

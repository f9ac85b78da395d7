"""The three immutable records of the ledger, with their ids and audiences."""

from __future__ import annotations

import os
from _blake2 import blake2b  # hashlib's own, without the OpenSSL that it loads

from quoth.ledger.times import to_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from quoth.ledger.payloads import AnchorState, Data, Evidence, Meta


MARKS = ("read", "archived", "cleared")  # what a reader does to a letter, weakest first
STATUSES = ("pending", "live", "closed", "superseded", "rejected")
TRUSTS = ("verbatim", "verified", "approved", "inferred")
# `program` is whatever sits in a transcript's user role without a human having typed it.
SPEAKERS = ("user", "assistant", "tool", "program")

PUBLIC = "public"

Audience = tuple[str, ...]

SHORT = 8


class Recheck:
    """What a recheck found. `labels` are short phrases to print beside the memory.

    A `withdrawn` memory must not be stated as true; its label gives the new value.
    A `stale` one is withdrawn, or anchored to code that changed or is gone.
    """

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.withdrawn = False
        self.stale = False
        self.anchors: list[AnchorState] = []
        self.unmerged: str | None = None

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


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
        meta: Meta | None = None,
        text: str = "",
        data: Data | None = None,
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
        self.meta: Meta = meta or {}
        self.text = text
        self.data: Data = data or {}
        # Derived by the store.
        self.seq = 0
        self.status = "pending" if self.meta.get("pending") else "live"
        self.stored_trust: str = self.meta.get("trust", "")
        self.pinned = False
        self.readers = self.audience  # the audience once shares are applied
        # Set for one reader, by `recheck`.
        self.colleague: str | None = None  # their name, if the reader's colleague wrote it
        self.elsewhere: str | None = None  # such as `project shop`, if it was not meant for here
        self.recheck: Recheck | None = None

    @property
    def trust(self) -> str:
        """The mark that a reader is shown. A door may word it, and never works it out."""
        if self.recheck and self.recheck.withdrawn:
            return "withdrawn"
        if self.colleague:
            return "colleague"
        # A read that skipped the recheck must not be able to vouch for a file.
        is_unchecked = self.stored_trust == "verified" and not self.recheck
        return "unchecked" if is_unchecked else self.stored_trust

    @property
    def labels(self) -> list[str]:
        """Short phrases to print beside it, such as that its file has changed."""
        return self.recheck.labels if self.recheck else []

    @property
    def forgotten(self) -> bool:
        return self.status == "forgotten"

    @property
    def is_agents_task(self) -> bool:
        """Copied from the agent's own task list. No one chose to keep it."""
        return self.kind == "todo" and "by_code" in self.meta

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

    @property
    def label(self) -> str | None:
        """What kind of message it is, where it is not a plain one."""
        if self.data.get("answer") == "chosen":
            return "chose one of the agent's options"
        if "approved" in self.data:
            return "approved plan" if self.data["approved"] else "rejected plan"
        return self.data.get("aside")

    @property
    def labels(self) -> list[str]:
        return [self.label, *super().labels] if self.label else super().labels

    def to_json(self) -> dict[str, Any]:
        return {**self.data, **super().to_json(), "turn": self.turn}


class Memory(Record):
    """One statement. `subject` is the memory it replaces, if any."""

    type = "memory"

    @property
    def evidence(self) -> list[Evidence]:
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
        return evidence[0]["speaker"] if evidence and self.stored_trust == "verbatim" else None

    @property
    def replaced_ids(self) -> list[str]:
        """The memories that it replaces. A merge of a block's versions has several."""
        return [id for id in (self.subject, *self.meta.get("also_replaces", ())) if id]

    @property
    def is_persons_words(self) -> bool:
        return self.stored_trust == "approved" or self.speaker == "user"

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
            "elsewhere": self.elsewhere,
            "importance": self.importance,
            "tags": self.tags,
            "branch": self.branch,
            "evidence": self.evidence,
            "replaces": self.subject,
            "audience": list(self.readers),
            "recheck": (self.recheck or Recheck()).to_json(),
        }


class Event(Record):
    """Something that happened to `subject`. `kind` is the action; see `ledger.state`.

    An event on a turn or memory has no audience of its own: who reads the subject reads it.
    """

    type = "event"

    @property
    def follows(self) -> list[str]:
        return list(self.meta.get("follows", ()))

    def to_json(self) -> dict[str, Any]:
        return {**self.meta, **super().to_json(), "subject": self.subject}


class GitCommit(Record):
    """A commit's message: its author's words, which are no one's instruction.

    Each machine reads these from its own clone, so they are neither synced nor exported.
    """

    type = "commit"

    @property
    def hash(self) -> str:
        return self.data.get("hash", "")

    @property
    def headline(self) -> str:
        """The first line, which git calls the subject."""
        return self.text.partition("\n")[0]

    @property
    def files(self) -> list[str]:
        return self.data.get("files", [])

    def to_json(self) -> dict[str, Any]:
        shown = {"commit": self.hash, "name": self.data.get("name"), "files": self.files}
        return {**super().to_json(), **shown}


_TYPES: dict[str, type[Record]] = {cls.type: cls for cls in (Turn, Memory, Event, GitCommit)}


def make_record(type: str, **fields: Any) -> Record:
    """A record of the named type. One from a later version of quoth is kept as it is."""
    record = _TYPES.get(type, Record)(**fields)
    record.type = type
    return record


def pair(key: str, compartment: str = PUBLIC) -> str:
    return f"{key}/{compartment}"


def unpair(text: str) -> tuple[str, str]:
    key, _, compartment = text.partition("/")
    return key, compartment


def new_id() -> str:
    return os.urandom(8).hex()


def derive_id(*parts: object) -> str:
    """The same id for the same parts, on any machine.

    A record's id outlives `forget`, so its parts must never include the record's text.
    """
    joined = "\x1f".join(map(str, parts))
    return blake2b(joined.encode("utf-8", "replace"), digest_size=8).hexdigest()


def short(record_id: str) -> str:
    return record_id[:SHORT]

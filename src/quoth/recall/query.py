"""What a search asks for, in a form that can be sent to the worker, and what it returns."""

from __future__ import annotations

import time

from quoth.errors import Invalid
from quoth.ledger.kinds import KINDS
from quoth.ledger.records import SPEAKERS, short
from quoth.ledger.text import shortened
from quoth.ledger.times import local_date
from quoth.recall.periods import earliest, latest
from quoth.recall.sessions.key_sentences import gist

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, NotRequired, TypedDict

    from quoth.ledger.records import Record
    from quoth.ledger.times import When

    class SearchRequest(TypedDict):
        """What is sent to the process that holds the models."""

        view: list[int]  # the circles that the gate let through
        query: dict[str, Any]  # the arguments of `Query`
        unreached: NotRequired[bool]  # the worker did not answer

    class Found(TypedDict):
        seq: int
        turn: str | None
        score: float
        snippet: str
        why: dict[str, float]
        fit: float
        beside: dict[str, int]  # the seqs of the turns `asked`, `outcome` and `matched`
        match: str  # the snippet of the last of those
        repeats: int

    class Quote(TypedDict):
        id: str
        speaker: str
        text: str  # an excerpt

    class SearchAnswer(TypedDict):
        hits: list[Found]
        note: str | None
        keyword_only: bool
        total: NotRequired[int | None]


MODES = ("curated", "auto", "deep")
MAX_LIMIT = 1000
MAX_QUERY = 8000  # characters; the rest is not read

# The filters of every door: each argument of `Query` with its option, its value's name and its
# meaning. One with no value is a switch.
FILTERS = {
    "kinds": ("--kind", "K", "a kind or speaker"),
    "tags": ("--tag", "TAG", "with this tag"),
    "file": ("--file", "PATH", "about this file or folder"),
    "host": ("--host", "H", "from this host's sessions"),
    "branch": ("--branch", "B", "from this branch"),
    "session": ("--session", "ID", "from this session"),
    "since": ("--since", "TIME", "not before this time, such as Tuesday or 2026-03-20"),
    "until": ("--until", "TIME", "not after this time"),
    "as_of": ("--as-of", "TIME", "as things stood then"),
    "history": ("--history", "", "closed and superseded memories too"),
}
REPEATED_FILTERS = ("kinds", "tags")

_LONGEST_SESSION = 24
_ASKED, _OUTCOME = 160, 240  # characters


class Query:
    """A text to search for, and the filters that a hit must pass. Times are since the epoch."""

    def __init__(
        self,
        text: str,
        *,
        mode: str = "auto",
        limit: int = 10,
        skip: int | None = None,
        as_of: When = None,
        since: When = None,
        until: When = None,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        file: str | None = None,
        host: str | None = None,
        branch: str | None = None,
        session: str | None = None,
        history: bool = False,
        profile: str | None = None,
        rerank: bool = True,
        purpose: str = "search",
        utc_offset: int | None = None,
    ) -> None:
        if not isinstance(text, str):
            raise Invalid("A query is a string.")
        if mode not in MODES:
            raise Invalid(f"There is no mode {mode!r}. Modes: {', '.join(MODES)}.")
        if limit < 0 or (skip or 0) < 0:
            raise Invalid("The number of hits cannot be negative.")
        self.text = _storable(text[:MAX_QUERY]).strip()
        self.mode = mode
        self.limit = min(limit, MAX_LIMIT)
        self.skip = skip  # with it, even 0, the hits are one page of all the matches
        self.as_of, self.since, self.until = latest(as_of), earliest(since), latest(until)
        # The caller's, since the worker may have been started in another time zone.
        self.utc_offset = time.localtime().tm_gmtoff if utc_offset is None else utc_offset
        self.kinds = [kind.strip().lower() for kind in _several(kinds)]
        if unknown := set(self.kinds) - {*KINDS, *SPEAKERS, "commit"}:
            raise Invalid(
                f"There is no kind {min(unknown)!r}. Kinds: {', '.join(KINDS)};"
                f" for turns, {', '.join(SPEAKERS)}; for git, commit."
            )
        self.tags = [_storable(tag).strip() for tag in _several(tags)]
        self.file = file and _storable(file)
        self.host, self.branch = host and _storable(host), branch and _storable(branch)
        self.session = session
        self.history = history
        self.profile = profile
        self.rerank = rerank
        self.purpose = purpose  # or `prompt` or `similar`, which take only sure memories

    @property
    def is_answerable(self) -> bool:
        """It has words to look for, or else no text at all and a filter to list by."""
        if self.text:
            return any(character.isalnum() for character in self.text)
        return any(getattr(self, name) for name in FILTERS)


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", " ")


def _several(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _quote(turn: Record | None, shorten: Callable[[str], str]) -> Quote | None:
    return {"id": turn.id, "speaker": turn.kind, "text": shorten(turn.text)} if turn else None


class Hit:
    """A memory or turn that a search found.

    `session` and `turn` are the transcript's ids; a memory has the `turn` that it quotes.
    `why` holds what each signal added to `score`, `fit` how well it bears on the query whatever
    else is stored (from 3, related; from 7, sure), and `check` what a recheck found.
    A turn has its exchange in short: what was `asked`, and its `outcome`. Where it stands for
    another turn of that exchange, `matched` is that one. `repeats` counts hits that said the same.
    """

    def __init__(self, record: Record, found: Found, beside: Mapping[int, Record]) -> None:
        self.record = record
        self.check = record.recheck
        self.labels = record.labels
        self.id = record.id
        self.type = record.type
        self.kind = record.kind
        self.text = record.text
        self.trust = record.trust if record.type == "memory" else None
        self.status = record.status
        self.session = record.session
        self.turn = found["turn"]
        self.score = found["score"]
        self.snippet = found["snippet"]
        self.why = found["why"]
        self.fit = found["fit"]
        self.repeats = found["repeats"]
        turns = {name: beside.get(seq) for name, seq in found["beside"].items()}
        self.asked = _quote(turns.get("asked"), lambda text: shortened(text, _ASKED))
        self.matched = _quote(turns.get("matched"), lambda _: found["match"])
        self._conclusion = turns.get("outcome")

    @property
    def outcome(self) -> Quote | None:
        """Made when it is read, since choosing its sentences costs more than finding the hit."""
        return _quote(self._conclusion, lambda text: gist(text, _OUTCOME))

    @property
    def brief_session(self) -> str:
        """Enough of a long session id to filter by."""
        session = self.session or ""
        return short(session) if len(session) > _LONGEST_SESSION else session

    @property
    def source(self) -> str:
        """Who said it, where and when, in one line."""
        record = self.record
        speaker = record.kind if record.type == "turn" else getattr(record, "speaker", None)
        parts = (
            f"colleague {record.colleague}"
            if record.colleague
            else record.data.get("name") or speaker or record.trust,
            record.meta.get("host"),
            f"commit {short(record.data['hash'])}" if record.type == "commit" else None,
            record.session and f"session {self.brief_session}",
            local_date(record.time),
        )
        return ", ".join(filter(None, parts))

    @property
    def around(self) -> dict[str, Quote]:
        """Those of `asked`, `matched` and `outcome` that say something the hit does not."""
        quotes = {"asked": self.asked, "matched": self.matched, "outcome": self.outcome}
        named = {q["id"]: (name, q) for name, q in quotes.items() if q and q["id"] != self.id}
        return dict(named.values())

    def to_json(self) -> dict[str, Any]:
        shown = ("type", "trust", "status", "turn", "score", "snippet", "source", "why", "fit")
        return {
            **self.record.to_json(),
            **{name: getattr(self, name) for name in shown},
            **{name: getattr(self, name) for name in ("asked", "outcome", "matched", "repeats")},
            "labels": self.labels,
            "withdrawn": self.trust == "withdrawn",
        }

    def __repr__(self) -> str:
        return f"<hit {short(self.id)} {self.kind} {self.snippet[:60]!r}>"


class Hits(list[Hit]):
    """The hits, best first.

    `note` is a sentence for the user when meaning should have been searched and was not, or
    not everywhere. `keyword_only` is true whenever no vector took part. `total` counts the
    matches on all pages, where a page was asked for.
    """

    note: str | None = None
    keyword_only = False
    total: int | None = None

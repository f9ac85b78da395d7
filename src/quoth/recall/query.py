"""What a search asks for, checked once and in a form that can be sent to the worker."""

from __future__ import annotations

from quoth.model.errors import Invalid
from quoth.model.records import KINDS, SPEAKERS
from quoth.model.times import DAY, from_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from datetime import datetime

    Moment = datetime | float | str | None

MODES = ("curated", "auto", "deep")
MAX_LIMIT = 1000
MAX_QUERY = 8000  # characters; the rest is not read


class Query:
    """A text to search for, and the filters that a hit must pass. Times are since the epoch."""

    def __init__(
        self,
        text: str,
        *,
        mode: str = "auto",
        limit: int = 10,
        as_of: Moment = None,
        since: Moment = None,
        until: Moment = None,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        file: str | None = None,
        session: str | None = None,
        history: bool = False,
        profile: str | None = None,
        rerank: bool = True,
        purpose: str = "search",
    ) -> None:
        if not isinstance(text, str):
            raise Invalid("A query is a string.")
        if mode not in MODES:
            raise Invalid(f"There is no mode {mode!r}. Modes: {', '.join(MODES)}.")
        if limit < 0:
            raise Invalid("The number of hits cannot be negative.")
        self.text = _storable(text[:MAX_QUERY]).strip()
        self.mode = mode
        self.limit = min(limit, MAX_LIMIT)
        self.as_of, self.since, self.until = _end(as_of), _seconds(since), _end(until)
        self.kinds = [kind.strip().lower() for kind in _several(kinds)]
        if unknown := set(self.kinds) - {*KINDS, *SPEAKERS}:
            raise Invalid(
                f"There is no kind {min(unknown)!r}. Kinds: {', '.join(KINDS)};"
                f" for turns, {', '.join(SPEAKERS)}."
            )
        self.tags = [_storable(tag).strip() for tag in _several(tags)]
        self.file = file and _storable(file)
        self.session = session
        self.history = history
        self.profile = profile
        self.rerank = rerank
        self.purpose = purpose  # or `prompt` or `similar`, which take only sure memories


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", " ")


def _several(values: Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values


def _end(moment: Moment) -> float | None:
    """A bare date includes its whole day. Records' times are rounded to a millisecond."""
    seconds = _seconds(moment)
    whole_day = isinstance(moment, str) and len(moment.strip()) <= len("2026-03-20")
    return None if seconds is None else round(seconds + whole_day * (DAY - 0.001), 3)


def _seconds(moment: Moment) -> float | None:
    """A time with no offset is UTC, as it is in transcripts."""
    if moment is None or isinstance(moment, int | float):
        return moment
    return from_iso(moment if isinstance(moment, str) else moment.isoformat())

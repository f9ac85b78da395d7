"""What a reader of another product's store hands over, in quoth's words."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from quoth.model.errors import Invalid

T = TypeVar("T")

# The source's own ids for a thing. Never its text: the id made from it outlives `forget`.
Key = tuple[object, ...]


@dataclass(frozen=True)
class Origin:
    """A project as the source knows it. A `slug` is a path with its punctuation turned to `-`."""

    name: str
    folder: str | None = None
    slug: str | None = None


@dataclass
class Item:
    """A memory, or a turn if `kind` is a speaker.

    `scope` is who could read it in the source: `agent`, `owner`, `owner-project`, `guild`,
    `board`, or `person:ID` or `chat:ID` with the source's id. `origin` narrows that to a project.
    """

    key: Key
    kind: str
    text: str
    time: float
    origin: Origin | None = None
    scope: str = "agent"
    session: str | None = None
    status: str = "live"
    ended: float | None = None  # when it was closed or superseded
    successor: Key | None = None
    replaces: Key | None = None
    pinned: bool = False
    importance: int | None = None
    mutable: bool = False  # the source edits it in place, so new words supersede the old
    data: dict[str, Any] = field(default_factory=dict)
    claims: dict[str, Any] = field(default_factory=dict)  # the source's word on it, unchecked


@dataclass
class Skip:
    reason: str


Items = Iterator[Item | Skip]


@dataclass
class Source:
    origins: list[Origin]
    items: Items


FORGOTTEN = Skip("forgotten in the source")
REJECTED = Skip("rejected in the source")


def each(rows: Iterable[T], read: Callable[[T], Iterable[Item | Skip]], what: str) -> Items:
    """Read rows one by one, so that a damaged one costs only itself."""
    for row in rows:
        try:
            found = list(read(row))
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError, Invalid):
            found = [Skip(f"damaged {what}")]
        yield from found

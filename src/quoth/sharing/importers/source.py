"""What an importer opens, always read-only, and the items that it hands back."""

import codecs
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import ijson

from quoth.errors import Invalid, Unavailable
from quoth.ledger.times import from_iso

T = TypeVar("T")

# The source's own ids for a thing. Never its text: the id made from it outlives `forget`.
Key = tuple[object, ...]

Row = dict[str, Any]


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


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def existing(source: str, *inside: str) -> Path:
    """The path, or in a folder, the first of `inside` that is there."""
    path = Path(source).expanduser()
    if not path.exists():
        raise Invalid(f"There is nothing at {source}. Check the path.")
    return next((path / name for name in inside if (path / name).exists()), path)


def parse_time(text: str | None, otherwise: float) -> float:
    return from_iso(text) if text else otherwise


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not JSON ({error}). Export it again.") from error


def read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(1 << 16), b"")


def elements(chunks: Iterator[bytes], field: str, name: object) -> Iterator[Any]:
    """One by one, the elements of a JSON array, which may be under an object's `field`."""
    try:
        head = next(chunks, b"")
        texts = codecs.iterdecode(chain([head], chunks), json.detect_encoding(head))
        first = next(filter(str.strip, texts), "")
        prefix = "item" if first.lstrip().startswith("[") else f"{field}.item"
        stream = ijson.from_iter(map(str.encode, chain([first], texts)))
        yield from ijson.items(stream, prefix, use_float=True)
    except (ijson.JSONError, UnicodeError) as error:
        reason = str(error).partition("\n")[0]
        raise Invalid(f"{name} is not JSON in UTF-8 ({reason}). Export it again.") from error


def read_lines(path: Path) -> Iterator[Row | None]:
    """The objects of a JSON Lines file, with None for each damaged line."""
    if path.is_file():
        with path.open("rb") as file:
            for line in filter(bytes.strip, file):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    row = None
                yield row if isinstance(row, dict) else None


class Tables:
    """Another product's SQLite file, which must have the table `needed`."""

    def __init__(self, path: Path, product: str, needed: str) -> None:
        self._refusal = f"{path} is not a {product} database"
        # With no log, nobody has it open, and `immutable` keeps SQLite from leaving files by it.
        logged = any(Path(f"{path.resolve()}-{log}").exists() for log in ("wal", "journal"))
        uri = f"{path.resolve().as_uri()}?mode=ro" + ("" if logged else "&immutable=1")
        if not path.is_file():
            raise Invalid(f"{self._refusal}. Give the path of the file.")
        self._connection = sqlite3.connect(uri, uri=True)
        self._connection.row_factory = sqlite3.Row
        self._connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        self.names = {row["name"] for row in self.rows("SELECT name FROM sqlite_master")}
        if needed not in self.names:
            raise Invalid(f"{self._refusal}: it has no table {needed}. Check FORMAT and PATH.")

    def rows(self, sql: str, *parameters: object) -> Iterator[Row]:
        try:
            yield from map(dict, self._connection.execute(sql, parameters))
        except sqlite3.Error as error:
            raise Invalid(f"{self._refusal}, or is damaged: {error}. Check PATH.") from error

    def all(self, table: str, rest: str = "", *parameters: object) -> Iterator[Row]:
        """A table's rows. One that this version of the product lacks has none."""
        if table in self.names:
            yield from self.rows(f"SELECT * FROM {table} {rest}", *parameters)

    def __del__(self) -> None:
        if hasattr(self, "_connection"):
            self._connection.close()


def fetch(base: str, path: str, token_variable: str, **parameters: str | int) -> Iterator[bytes]:
    """GET an answer, with the bearer token that an environment variable holds, if it is set."""
    import httpx  # slow to load, and most sources are files

    token = os.environ.get(token_variable, "").strip()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    url = base.rstrip("/") + path
    try:
        with httpx.stream("GET", url, params=parameters, headers=headers, timeout=120) as answer:
            if (status := answer.status_code) in (401, 403):
                raise Invalid(f"The server refused {path}. Put its token in {token_variable}.")
            if not answer.is_success:
                raise Unavailable(f"The server answered {status} to {path}. Check the URL.")
            yield from answer.iter_bytes(1 << 16)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        # The error's own text may hold the token, or a password from the URL.
        raise Unavailable(
            f"Cannot read {path} from the server ({type(error).__name__}). Check the URL."
        ) from error

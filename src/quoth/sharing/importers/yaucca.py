"""yaucca: its database, its REST API, or answers of that API saved as JSON."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from quoth.errors import Invalid
from quoth.sharing.importers.save import block, product
from quoth.sharing.importers.source import (
    Item,
    Items,
    Origin,
    Row,
    Source,
    Tables,
    each,
    elements,
    existing,
    fetch,
    is_url,
    parse_time,
    read_chunks,
)

_TOKEN = "YAUCCA_AUTH_TOKEN"
_OPEN_TAGS = {"@next", "@inbox", "@waiting", "@someday", "@done"}

Answers = Callable[[], Iterable[Iterator[bytes]]]


@product("yaucca")
def read(source: str) -> Source:
    if is_url(source):
        everything: dict[str, str | int] = {"limit": -1, "order": "asc", "exclude_tags": ""}
        return _answered(
            source,
            lambda: [fetch(source, "/api/blocks", _TOKEN)],
            lambda: [fetch(source, "/api/passages", _TOKEN, **everything)],
        )
    path = existing(source, "yaucca.db")
    if path.is_dir() or path.suffix.lower() == ".json":
        files = sorted(path.glob("*.json")) if path.is_dir() else [path]
        return _answered(source, *[lambda: map(read_chunks, files)] * 2)
    tables = Tables(path, "yaucca", "passages")
    return _source(tables.all("blocks"), lambda: tables.all("passages", "ORDER BY created_at"))


def _answered(source: str, with_blocks: Answers, with_passages: Answers) -> Source:
    name = "The server's answer" if is_url(source) else source

    def rows(answers: Answers, *, blocks: bool) -> Iterator[Row]:
        found = (row for answer in answers() for row in elements(answer, "passages", name))
        return (row for row in found if isinstance(row, dict) and ("label" in row) == blocks)

    blocks = list(rows(with_blocks, blocks=True))
    if not blocks and not any("text" in row for row in rows(with_passages, blocks=False)):
        raise Invalid(f"{name} holds no yaucca blocks or passages. Give yaucca.db, or its URL.")
    return _source(blocks, lambda: rows(with_passages, blocks=False))


def _source(blocks: Iterable[Row], passages: Callable[[], Iterable[Row]]) -> Source:
    """The passages are read twice, first for their projects, so that they are never all held."""

    def items() -> Items:
        yield from each(blocks, _block, "block")
        yield from each(passages(), _passage, "passage")

    found = (i.origin for i in each(passages(), _passage, "passage") if isinstance(i, Item))
    return Source(list(dict.fromkeys(filter(None, found))), items())


def _block(row: Row) -> Items:
    updated = parse_time(row.get("updated_at"), time.time())
    yield block("", row["label"], row["value"], updated, "owner")


def _passage(row: Row) -> Items:
    tags, about = (_decoded(row.get(name)) for name in ("tags", "metadata"))
    tags, about = list(tags or ()), about or {}
    tagged = [tag.removeprefix("project:") for tag in tags if tag.startswith("project:")]
    project = about.get("project") or next(iter(tagged), None)

    def item(kind: str, text: str, *part: int) -> Item:
        created = parse_time(row.get("created_at"), time.time())
        origin, scope = (Origin(str(project)), "agent") if project else (None, "guild")
        return Item((row["id"], *part), kind, text, created, origin, scope, about.get("session_id"))

    # Only the first "Assistant:" divides it: what either side quotes must not change speaker.
    exchange = re.fullmatch(r"(?s)User: (.*?)\n+Assistant: ?(.*)", row["text"])
    if "exchange" in tags and exchange:
        yield item("user", exchange[1], 0)
        yield item("assistant", exchange[2], 1)
    elif "exchange" in tags:
        yield item("program", row["text"], 0)
    else:
        kind = "summary" if "summary" in tags else "todo" if _OPEN_TAGS & {*tags} else "note"
        memory = item(kind, row["text"])
        memory.status = "closed" if "@done" in tags else "live"
        memory.data["tags"] = tags
        yield memory


def _decoded(value: Any) -> Any:
    return json.loads(value) if value and isinstance(value, str) else value

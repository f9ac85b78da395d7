"""Letta: a server's REST API, or an agent file (.af)."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any
from urllib.parse import quote

from quoth.errors import Invalid
from quoth.hosts.transcripts.reader import own_words, time_of
from quoth.sharing.importers.save import block, product
from quoth.sharing.importers.source import (
    FORGOTTEN,
    Item,
    Items,
    Origin,
    Row,
    Skip,
    Source,
    each,
    existing,
    fetch,
    is_url,
    parse_time,
    read_json,
)

_PAGE = 100
_NOTICES = ("heartbeat", "login", "system_alert", "system_message")


@product("letta")
def read(source: str) -> Source:
    try:
        return _server(source.rstrip("/").removesuffix("/v1")) if is_url(source) else _file(source)
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise Invalid("That is not a Letta agent file or server. Check FORMAT and PATH.") from error


def _origins(agents: list[Row]) -> list[Origin | None]:
    """A lone agent becomes the caller's. Each of several needs a project, to stay apart."""
    names = [str(agent.get("name") or agent["id"]) for agent in agents]
    return [
        Origin(name if names.count(name) == 1 else str(agent["id"])) if len(agents) > 1 else None
        for name, agent in zip(names, agents, strict=True)
    ]


def _server(base: str) -> Source:
    agents = list(_pages(base, "/v1/agents/"))
    origins = _origins(agents)

    def items() -> Items:
        for agent, origin in zip(agents, origins, strict=True):
            path = f"/v1/agents/{quote(agent['id'], safe='')}"
            reader = _Agent(agent["id"], origin)
            blocks = _pages(base, f"{path}/core-memory/blocks", order="asc")
            passages = _pages(base, f"{path}/archival-memory", ascending="true")
            yield from reader.items(blocks, passages, ())

    return Source(list(filter(None, origins)), items())


def _pages(base: str, path: str, **parameters: str) -> Iterator[Row]:
    previous: set[str] = set()
    while True:
        answer = b"".join(fetch(base, path, "LETTA_API_KEY", limit=_PAGE, **parameters))
        page = None
        with suppress(ValueError):
            page = json.loads(answer)
        if not isinstance(page, list) or not all(isinstance(r, dict) and "id" in r for r in page):
            raise Invalid(f"The answer to {path} is not Letta's. Check the URL.")
        # A server that ignores the cursor repeats its first page.
        if not (new := [row for row in page if row["id"] not in previous]):
            return
        yield from new
        previous, parameters["after"] = {row["id"] for row in page}, page[-1]["id"]


def _file(source: str) -> Source:
    found = read_json(existing(source))
    found = json.loads(found) if isinstance(found, str) else found
    if "core_memory" in found:
        agents, blocks = [found], [list(found["core_memory"])]
        unheld = 0
    else:
        agents, by_id = found["agents"], {block["id"]: block for block in found["blocks"]}
        blocks = [[by_id[id] for id in agent.get("block_ids") or ()] for agent in agents]
        unheld = len(by_id.keys() - {row["id"] for own in blocks for row in own})
    messages = [list(agent.get("messages") or ()) for agent in agents]
    origins = _origins(agents)
    exported = time_of(found.get("created_at"))
    # Ids in a file are positions, which change from one export to the next. Names do not.
    readers = [
        _Agent(origin.name if origin else agent["name"], origin, exported)
        for agent, origin in zip(agents, origins, strict=True)
    ]
    items = (
        item
        for reader, own, own_messages in zip(readers, blocks, messages, strict=True)
        for item in reader.items(own, (), own_messages)
    )
    skipped = [Skip("a block that no agent holds")] * unheld
    return Source(list(filter(None, origins)), chain(items, skipped))


class _Agent:
    def __init__(self, id: str, origin: Origin | None, undated: float | None = None) -> None:
        self.id, self.origin, self.undated = id, origin, undated or time.time()
        self.at_once: Counter[str | None] = Counter()

    def items(
        self, blocks: Iterable[Row], passages: Iterable[Row], messages: Iterable[Row]
    ) -> Items:
        yield from each(blocks, self.block, "block")
        yield from each(passages, self.passage, "passage")
        yield from each(messages, self.message, "message")

    def item(self, key: tuple[Any, ...], kind: str, text: str, row: Row) -> Item:
        at = parse_time(row.get("created_at"), self.undated)
        return Item((self.id, *key), kind, text, at, self.origin)

    def block(self, row: Row) -> Items:
        at = parse_time(row.get("updated_at") or row.get("created_at"), self.undated)
        yield block(self.id, row["label"], row["value"], at, "owner-project", self.origin)

    def passage(self, row: Row) -> Items:
        item = self.item((row["id"],), "note", row["text"], row)
        item.data["tags"] = row.get("tags")
        yield FORGOTTEN if row.get("is_deleted") else item

    def message(self, row: Row) -> Items:
        if (text := _said(row)) is None:
            yield Skip("a system or tool message")
        else:
            self.at_once[sent := row.get("created_at")] += 1
            key = ("message", sent, self.at_once[sent])
            item = self.item(key, row["role"], text, row)
            item.session = f"letta-{self.id}"
            yield item


def _said(row: Row) -> str | None:
    """What the user or the agent said, or None if the message is Letta's own."""
    content = row.get("content") or ""
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    text = "\n".join(part["text"] for part in parts if part.get("type") == "text")
    if row["role"] == "assistant":  # it may speak through a tool, and its text is then a thought
        calls = [call["function"] for call in row.get("tool_calls") or ()]
        sent = [json.loads(c["arguments"])["message"] for c in calls if c["name"] == "send_message"]
        return "\n".join(sent) or text
    with suppress(ValueError, KeyError, TypeError):  # notices come in the user's role, as JSON
        packed = json.loads(text)
        if packed["type"] in _NOTICES:
            return None
        text = packed["message"] if packed["type"] == "user_message" else text
    return (own_words(text) or None) if row["role"] == "user" else None

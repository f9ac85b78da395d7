"""Claude Code's own memory: a Markdown file for each fact, in `projects/SLUG/memory`."""

import re
from itertools import islice
from pathlib import Path

import yaml

from quoth.errors import Invalid
from quoth.sharing.importers.save import product
from quoth.sharing.importers.source import (
    Item,
    Items,
    Origin,
    Skip,
    Source,
    each,
    existing,
    read_lines,
)

_KINDS = {"feedback": "lesson", "user": "fact", "project": "fact"}
_HEADER = re.compile(r"(?s)\s*(#[^\n]*\n\s*)?---[ \t]*\n(.*?)\n[ \t]*---[ \t]*(?:\n|\Z)")
# A line of the index that only points at another file, or a heading over such lines.
_LINK = re.compile(r"(?m)^[ \t]*(?:[-*][ \t]*)?\[[^\]\n]*\]\([^)\n]*\.md\).*$")


@product("claude-memory")
def read(source: str) -> Source:
    """`source` is `~/.claude`, its `projects`, one project's folder, or that one's `memory`."""
    path = existing(source, "projects", "memory").resolve()
    folders = [path] if _files(path) else [f for f in sorted(path.glob("*/memory")) if _files(f)]
    if not folders:
        raise Invalid(f"{source} holds no memory files. They are in ~/.claude/projects/*/memory.")
    origins = {folder: _origin(folder) for folder in folders}

    def items() -> Items:
        for folder, origin in origins.items():
            yield from each([(file, origin) for file in _files(folder)], _memory, "file")

    return Source(list(origins.values()), items())


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.[mM][dD]")) if folder.is_dir() else []


def _origin(folder: Path) -> Origin:
    slug = folder.parent.name if folder.name == "memory" else folder.name
    # The transcripts beside it recorded the folder that the slug was made from.
    for transcript in islice(folder.parent.glob("*.jsonl"), 5):
        for row in filter(None, islice(read_lines(transcript), 20)):
            cwd = row.get("cwd")
            if isinstance(cwd, str) and re.sub(r"[^A-Za-z0-9]", "-", cwd) == slug:
                return Origin(cwd, cwd, slug)
    return Origin(slug.lstrip("-"), None, slug)


def _memory(entry: tuple[Path, Origin]) -> Items:
    file, origin = entry
    try:
        text = file.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError):
        text = "\0"
    if "\0" in text:
        yield Skip(f"{file.name} is not UTF-8 text")
        return
    header, text = _parsed(text)
    if file.name.lower() == "memory.md":  # the index, though people also keep notes in it
        text = _LINK.sub("", text)
        if not re.sub(r"(?m)^#.*$", "", text).strip():
            return
    type = header.get("type", "").lower()
    key, written = (origin.slug, file.name), file.stat().st_mtime
    text = text.strip() or header.get("description", "")
    item = Item(key, _KINDS.get(type, "note"), text, written, origin, mutable=True)
    item.data["tags"] = [type] if type else []
    item.claims = {name: header.get(name) for name in ("name", "description")}
    yield item


def _parsed(text: str) -> tuple[dict[str, str], str]:
    """The header's fields, with those under `metadata`, and the text around the header."""
    match = _HEADER.match(text)
    if not match:
        return {}, text
    try:
        header = dict(yaml.load(match[2], yaml.BaseLoader))
        header |= header.get("metadata") or {}
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):  # `description: a: b`
        header = dict(re.findall(r"(?m)^[ \t]*(\w+): (.*)$", match[2]))
    fields = {name.lower(): value for name, value in header.items() if isinstance(value, str)}
    if not fields.keys() & {"name", "description", "type"}:  # only text between two rules
        return {}, text
    return fields, (match[1] or "") + text[match.end() :]

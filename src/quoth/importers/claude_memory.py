"""Claude Code's own memory: a Markdown file for each fact, in `projects/SLUG/memory`."""

import re
from itertools import islice
from pathlib import Path

import yaml

from quoth.importers.items import Item, Items, Origin, Skip, Source, each
from quoth.importers.opening import existing, read_lines
from quoth.importers.writing import product
from quoth.model.errors import Invalid

_KINDS = {"feedback": "lesson", "user": "fact", "project": "fact"}
_HEADER = re.compile(r"(?s)\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)")
# A line of the index that only points at another file, or a heading over such lines.
_LINK = re.compile(r"(?m)^\s*(?:[-*]\s*)?\[[^\]\n]*\]\([^)\n]*\.md\).*$")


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
    header = {}
    if match := _HEADER.fullmatch(text):
        text = match[2]
        try:
            header = dict(yaml.load(match[1], yaml.BaseLoader))
        except (yaml.YAMLError, TypeError, ValueError):  # models write `description: a: b`
            header = dict(re.findall(r"(?m)^\s*(\w+): (.*)$", match[1]))
    if file.name.lower() == "memory.md":  # the index, though people also keep notes in it
        text = _LINK.sub("", text)
        if not re.sub(r"(?m)^#.*$", "", text).strip():
            return
    type = str((header.get("metadata") or {}).get("type") or header.get("type") or "").lower()
    key, written = (origin.slug, file.name), file.stat().st_mtime
    text = text.strip() or header.get("description", "")
    item = Item(key, _KINDS.get(type, "note"), text, written, origin, mutable=True)
    item.data["tags"] = [type] if type else []
    item.claims = {name: header.get(name) for name in ("name", "description")}
    yield item

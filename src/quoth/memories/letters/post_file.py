"""A board post as a Markdown file, in the format of haeres: a few header lines, then the text."""

from __future__ import annotations

import os
import re

from quoth.errors import Invalid
from quoth.ledger.times import DAY, from_iso, in_local_zone

EVERYONE = "all"
SEVERITIES = ("info", "warning", "action")
ARCHIVE = ".archive"
MAX_BYTES = 1_000_000
MAX_LABEL = 80
_FIELDS = ("from", "to", "severity", "ts")


class Note:
    """`time` is None when the header gives none that can be read."""

    def __init__(
        self,
        text: str,
        to: str = EVERYONE,
        severity: str = "info",
        sender: str = "",
        time: float | None = None,
    ) -> None:
        self.text = text
        self.to = to
        self.severity = severity
        self.sender = sender
        self.time = time


def read_note(path: str | os.PathLike[str]) -> Note:
    """Raises Invalid, naming the file and the cause, for one that is not a note."""
    name = os.path.basename(path)
    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise Invalid(f"{name} is over {MAX_BYTES:,} bytes. Shorten it, or move it away.")
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise Invalid(f"{name} cannot be read: {error.strerror}. Check its permissions.") from error
    if "\0" in text:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8, or move it away.")
    note = parse_note(text)
    if not note.text:
        raise Invalid(f"{name} has no text. Write some, or move it away.")
    if max(len(note.to), len(note.sender)) > MAX_LABEL:
        raise Invalid(f"{name} has a `to` or `from` of over {MAX_LABEL} characters. Shorten it.")
    return note


def parse_note(text: str) -> Note:
    """The header is not YAML. A title above it is kept, and without one everything is text."""
    found = re.match(r"\s*(#[^\n]*\n\s*)?---[ \t]*\n(.*?)\n[ \t]*---[ \t]*(?:\n|\Z)", text, re.S)
    lines = [line.partition(":") for line in found[2].splitlines()] if found else []
    header = {name.strip().lower(): value.strip().strip("\"'") for name, _, value in lines}
    if not found or not header.keys() & set(_FIELDS):
        return Note(text.strip())
    body = "\n\n".join(filter(None, ((found[1] or "").strip(), text[found.end() :].strip())))
    severity = header.get("severity", "").lower()
    try:
        time = from_iso(header.get("ts", ""))
    except Invalid:
        time = None
    if time and not 0 < time < in_local_zone().timestamp() + DAY:  # it would stay on top for good
        time = None
    return Note(
        body,
        to=header.get("to", "").lower() or EVERYONE,
        severity=severity if severity in SEVERITIES else "info",
        sender=header.get("from", ""),
        time=time,
    )


def format_note(note: Note) -> str:
    stamp = in_local_zone(note.time).strftime("%Y-%m-%dT%H:%M%z")
    values = (" ".join(value.split()) for value in (note.sender, note.to, note.severity, stamp))
    header = "".join(f"{name}: {value}\n" for name, value in zip(_FIELDS, values, strict=True))
    return f"---\n{header}---\n\n{note.text}\n"


def note_stem(note: Note) -> str:
    """The file's name, before any number that tells it from another and before `.md`."""
    slug = re.sub(r"[^a-z0-9]+", "-", note.text[:80].lower()).strip("-")[:60]
    return f"{in_local_zone(note.time):%Y-%m-%d-%H%M}-{slug}"

"""haeres: a board of Markdown notes, with those that were put away in `.archive`."""

import re
from collections import Counter
from pathlib import Path

from quoth.errors import Invalid
from quoth.ledger.records import derive_id
from quoth.memories.letters.mail import ARCHIVE, normal_topic, read_note
from quoth.sharing.importers.save import product
from quoth.sharing.importers.source import Item, Items, Key, Skip, Source, existing

_GENERATED = re.compile(r"\d{4}-\d\d-\d\d-\d{4}-")


@product("haeres")
def read(source: str) -> Source:
    board = existing(source, "ACTA")
    notes = [(file, "closed") for file in _notes(board / ARCHIVE)]
    notes += [(file, "live") for file in _notes(board)]
    if not notes:
        raise Invalid(f"{source} holds no notes. Give the board's folder, such as ~/notes/ACTA.")

    def items() -> Items:
        # A note keeps its place, and so its id, when it is archived and another takes its name.
        alike: Counter[str] = Counter()
        for file, status in sorted(notes, key=lambda note: note[0].stem):
            alike[name := _wordless(file.stem)] += 1
            yield _post(file, status, (name, alike[name]))

    return Source([], items())


def _wordless(stem: str) -> str:
    """haeres names a note by its first words. One byte of their digest cannot bear out a guess."""
    minute = _GENERATED.match(stem)
    return minute[0] + derive_id(stem)[:2] if minute else stem


def _notes(folder: Path) -> list[Path]:
    """Links are passed over: one could make a post of any file on the machine."""
    found = sorted(folder.glob("*.[mM][dD]")) if folder.is_dir() else []
    return [file for file in found if not file.is_symlink()]


def _post(file: Path, status: str, key: Key) -> Item | Skip:
    try:
        note = read_note(file)
    except Invalid as error:
        return Skip(str(error).rstrip("."))
    written = note.time or file.stat().st_mtime
    item = Item(key, "letter", note.text, written, scope="board", status=status)
    said = {"topic": normal_topic(note.to), "severity": note.severity, "from": note.sender}
    item.data = said | {"file": file.name}
    return item

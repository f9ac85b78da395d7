"""haeres: a board of Markdown notes, with those that were put away in `.archive`."""

from pathlib import Path

from quoth.importers.items import Item, Items, Skip, Source
from quoth.importers.opening import existing
from quoth.importers.writing import product
from quoth.memories.letters import normal_topic
from quoth.memories.notes import ARCHIVE, read_note
from quoth.model.errors import Invalid


@product("haeres")
def read(source: str) -> Source:
    board = existing(source, "ACTA")
    live, archived = _notes(board), _notes(board / ARCHIVE)
    if not live and not archived:
        raise Invalid(f"{source} holds no notes. Give the board's folder, such as ~/notes/ACTA.")

    def items() -> Items:
        yield from (_post(file, "live") for file in live.values())
        for stem, file in archived.items():
            # A note keeps its id when it is archived, unless a new one has taken its name.
            yield _post(file, "closed", *[ARCHIVE] * (stem in live))

    return Source([], items())


def _notes(folder: Path) -> dict[str, Path]:
    """Links are passed over: one could make a post of any file on the machine."""
    found = sorted(folder.glob("*.[mM][dD]")) if folder.is_dir() else []
    return {file.stem: file for file in found if not file.is_symlink()}


def _post(file: Path, status: str, *apart: str) -> Item | Skip:
    try:
        note = read_note(file)
    except Invalid as error:
        return Skip(str(error).rstrip("."))
    written = note.time or file.stat().st_mtime
    item = Item((file.stem, *apart), "letter", note.text, written, scope="board", status=status)
    said = {"topic": normal_topic(note.to), "severity": note.severity, "from": note.sender}
    item.data = said | {"file": file.name}
    return item

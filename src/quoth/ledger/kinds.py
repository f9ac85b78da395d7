"""The kinds of memory, and how each is treated. A new kind is one line of `_TABLE`."""

from __future__ import annotations


class Kind:
    """What code does with memories of one kind.

    `section` is the part of a briefing that lists it, for a kind with no section of its own.
    `command` writes it, for a kind that `remember` does not take.
    `by_code` kinds are drawn from transcripts, so an agent may not write one.
    `about_code` ones are anchored to the files and symbols that they name.
    `known` ones are shown to a distilling model, so that it does not repeat them.
    `curated` ones are offered by `quoth curate`, and `recalled` ones come up at a prompt.
    """

    def __init__(
        self,
        *,
        section: str = "",
        command: str = "",
        by_code: bool = False,
        about_code: bool = True,
        known: bool = True,
        curated: bool = True,
        recalled: bool = True,
    ) -> None:
        self.section = section
        self.command = command
        self.by_code = by_code
        self.about_code = about_code
        self.known = known
        self.curated = curated
        self.recalled = recalled


def _apart(*, command: str = "", by_code: bool = False) -> Kind:
    """A kind that is no statement about the project."""
    return Kind(
        command=command,
        by_code=by_code,
        about_code=False,
        known=False,
        curated=False,
        recalled=False,
    )


_TABLE = {
    "decision": Kind(section="decisions"),
    "gotcha": Kind(section="decisions"),
    "lesson": Kind(section="decisions"),
    "fact": Kind(section="notes"),
    "note": Kind(section="notes"),
    "todo": Kind(section="open work", curated=False),
    "question": Kind(section="open work", curated=False),
    "rule": Kind(about_code=False),
    "summary": _apart(by_code=True),
    "experience": Kind(by_code=True, about_code=False, known=False),
    "letter": _apart(command="quoth send"),
    "block": _apart(command="quoth block set"),
}

KINDS = tuple(_TABLE)
OWN_COMMAND = {name: kind.command for name, kind in _TABLE.items() if kind.command}
REMEMBERED = tuple(name for name in KINDS if name not in OWN_COMMAND)
FOR_AGENTS = tuple(name for name in REMEMBERED if not _TABLE[name].by_code)
ABOUT_CODE = tuple(name for name, kind in _TABLE.items() if kind.about_code)
KNOWN = tuple(name for name, kind in _TABLE.items() if kind.known)
CURATED = tuple(name for name, kind in _TABLE.items() if kind.curated)
RECALLED = tuple(name for name, kind in _TABLE.items() if kind.recalled)


def in_section(section: str) -> tuple[str, ...]:
    return tuple(name for name, kind in _TABLE.items() if kind.section == section)


OPEN_WORK = in_section("open work")
LESSONS = in_section("decisions")

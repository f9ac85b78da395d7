"""The skill that teaches an agent quoth's protocol, in each host's skill folder."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from quoth.hosts import files
from quoth.hosts.files import Part, own_file
from quoth.hosts.setup import chosen_hosts
from quoth.model.errors import Invalid

_SOURCE = Path(__file__).parent / "plugin" / "skills" / "quoth" / "SKILL.md"
_MARK = "`quoth skill install`"
_STATES = {"wired": "installed", "absent": "not installed", "outdated": "outdated"}


def list_skills(hosts: Iterable[str] = ()) -> list[dict[str, str]]:
    parts = _parts(hosts, even_absent=True)
    return [_row(host, part) for host, part in parts.items()]


def install_skills(hosts: Iterable[str] = (), *, remove: bool = False) -> list[dict[str, str]]:
    """For the named hosts, or those on this machine."""
    parts = _parts(hosts, even_absent=remove)
    if not parts:
        raise Invalid("No host here has a skill folder. Name one with --host; see `quoth hosts`.")
    for change in [files.plan(part, remove=remove) for part in parts.values()]:
        if change:
            files.apply(change)
            with suppress(OSError):  # only when the skill has gone and left it empty
                change.part.path.parent.rmdir()
    return [_row(host, part) for host, part in parts.items()]


def _parts(hosts: Iterable[str], *, even_absent: bool) -> dict[str, Part]:
    text = _SOURCE.read_text(encoding="utf-8")
    return {
        wiring.name: own_file(wiring.skills / "quoth" / "SKILL.md", "skill", text, _MARK)
        for wiring in chosen_hosts(hosts, even_absent=even_absent)
        if wiring.skills
    }


def _row(host: str, part: Part) -> dict[str, str]:
    return {"host": host, "state": _STATES[part.state], "path": str(part.path)}

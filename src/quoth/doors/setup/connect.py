"""Connecting hosts: their settings, the skill, and a block in instruction files."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

import quoth
from quoth.access import entities
from quoth.access.context import Context
from quoth.access.entities import add_agent
from quoth.capture.queue import set_sweeping
from quoth.errors import Invalid, NotFound, QuothError
from quoth.hosts import HOSTS, settings_files, wiring_of
from quoth.hosts.settings_files import Change, Part, own_file
from quoth.hosts.wiring import Launcher, Settings, Wiring
from quoth.ledger.store import local

_SOURCE = Path(quoth.__file__).parent / "hosts" / "plugin" / "skills" / "quoth" / "SKILL.md"
_MARK = "`quoth skill install`"
_STATES = {"wired": "installed", "absent": "not installed", "outdated": "outdated"}

_BEGIN, _END = b"<!-- quoth:begin -->", b"<!-- quoth:end -->"
# It names no agent, since the file is shared with people whose agents are their own.
_BLOCK = b"""\
## Memory

This project keeps its memory in quoth; `quoth wire` manages this section. If quoth is not
installed, skip it. Use the quoth MCP tools where you have them, else the commands.

- With no quoth briefing in your context, start with `quoth brief`.
- Run `quoth search "words"` before you redo research or ask what the user may have said already.
- Store what the repository cannot tell: `quoth remember "text" --kind decision`, or `gotcha`,
  `lesson`, `todo`. Give a decision its reason.
- `quoth close ID` what is done, and `quoth supersede ID "text"` what has changed.
"""
_MANAGED = re.compile(rb"(?ms)(?:^|(?<=\A\xef\xbb\xbf))%b.*?^%b" % (_BEGIN, _END))


@dataclass
class Plan:
    """For one host. One file that cannot be read leaves all of that host's files alone."""

    wiring: Wiring
    changes: list[Change] = field(default_factory=list)
    error: str | None = None

    def to_json(self) -> dict[str, object]:
        changes = [change.to_json() for change in self.changes]
        return {"host": self.wiring.name, "changes": changes, "error": self.error}


def chosen_hosts(names: Iterable[str], *, even_absent: bool = False) -> list[Wiring]:
    """The named hosts, or with no names, those on this machine."""
    if named := [wiring_of(name) for listed in names for name in listed.split(",")]:
        return list(dict.fromkeys(named))
    return [w for w in map(wiring_of, HOSTS) if even_absent or (w.automatic and w.installed)]


def launcher_for(wiring: Wiring, home: str) -> Launcher:
    return Launcher(home, wiring.name if wiring.needs_agent else None)


def plan_setup(wiring: Wiring, home: str, *, remove: bool = False) -> Plan:
    try:
        parts = wiring.parts(launcher_for(wiring, home))
        if remove and (switch := wiring.memory_switch(home)) and switch.receipt.exists():
            parts.insert(0, switch.part)
        return Plan(
            wiring, [change for p in parts if (change := settings_files.plan(p, remove=remove))]
        )
    except QuothError as error:
        return Plan(wiring, error=str(error))


def carry_out(plan: Plan) -> None:
    for change in plan.changes:
        try:
            settings_files.apply(change)
        except QuothError as error:
            plan.error = str(error)
        except OSError as error:
            plan.error = f"Cannot write {change.part.path}: {error.strerror}. Check its folder."


def note_wiring(ctx: Context, plans: list[Plan], *, remove: bool) -> None:
    """Tell the store which hosts were wired, so that `doctor` can miss one."""
    with ctx.db:
        for wiring in (plan.wiring for plan in plans if not plan.error):
            local.put(ctx.db, local.WIRED + wiring.name, not remove)
            if not remove:
                wiring.prepare()
                _give_agent(ctx, wiring)
        hooked = any(local.get(ctx.db, local.WIRED + name) for name in HOSTS)
        if hooked or remove:
            set_sweeping(ctx, hooked)


def mcp_snippet(ctx: Context, host: str | None, agent: str | None) -> Settings | str:
    """The MCP settings of a host, or with no host named, in the form that most take."""
    wiring = wiring_of(host) if host else Wiring()
    if not agent:
        _give_agent(ctx, wiring)
    return wiring.snippet(Launcher(ctx.home, agent or launcher_for(wiring, ctx.home).agent))


def _give_agent(ctx: Context, wiring: Wiring) -> None:
    """It holds the guild's key and no clearance, so making it opens nothing."""
    if wiring.needs_agent:
        with ctx.db:
            try:
                entities.find(ctx.db, "agent", wiring.name)
            except NotFound:
                add_agent(ctx.db, ctx.guild, wiring.name)


def state_of(wiring: Wiring, home: str) -> str:
    """`wired`, `outdated`, `plugin`, `not wired` or `not found`. Raises Invalid on a bad file."""
    states = {part.state for part in wiring.parts(launcher_for(wiring, home))}
    if states != {"absent"}:
        return "wired" if states == {"wired"} else "outdated"
    if wiring.plugged_in():
        return "plugin"
    return "not wired" if wiring.installed else "not found"


class HostInfo(TypedDict):
    name: str
    title: str
    state: str
    installed: bool
    wired: bool
    supports: list[str]
    tested: bool


def describe_hosts(home: str) -> list[HostInfo]:
    return [_describe(wiring, home) for wiring in chosen_hosts((), even_absent=True)]


def _describe(wiring: Wiring, home: str) -> HostInfo:
    try:
        state = state_of(wiring, home)
    except QuothError:
        state = "unreadable"
    return {
        "name": wiring.name,
        "title": wiring.title,
        "state": state,
        "installed": wiring.installed,
        "wired": state in ("wired", "plugin"),
        "supports": list(wiring.supports),
        "tested": wiring.tested,
    }


def list_skills(hosts: Iterable[str] = ()) -> list[dict[str, str]]:
    parts = _parts(hosts, even_absent=True)
    return [_row(host, part) for host, part in parts.items()]


def install_skills(hosts: Iterable[str] = (), *, remove: bool = False) -> list[dict[str, str]]:
    """Install the skill for the named hosts, or for those on this machine."""
    parts = _parts(hosts, even_absent=remove)
    if not parts:
        raise Invalid("No host here has a skill folder. Name one with --host; see `quoth hosts`.")
    for change in [settings_files.plan(part, remove=remove) for part in parts.values()]:
        if change:
            settings_files.apply(change)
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


def wire(root: str, hosts: Iterable[str] = (), *, remove: bool = False) -> dict[str, str]:
    """What became of each file: added, updated, unchanged, removed or absent."""
    planned = {path: _edited(path, remove) for path in _files(Path(root), list(hosts))}
    for path, (outcome, content) in planned.items():
        if outcome == "removed" and not content and path.read_bytes().endswith(b"\n"):
            path.unlink()  # `wire` made it
        elif outcome not in ("unchanged", "absent"):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    return {str(path): outcome for path, (outcome, _) in planned.items()}


def _files(root: Path, hosts: list[str]) -> list[Path]:
    """Those of the named hosts. With no names: AGENTS.md, and any other host's that is there."""
    read = [wiring.instruction_file(root) for wiring in chosen_hosts(hosts, even_absent=True)]
    paths = [path for path in read if path and (hosts or path.exists())]
    if hosts and not paths:
        raise Invalid("That host reads no instruction file. `quoth setup` gives it the MCP server.")
    real = [
        Path(os.path.realpath(path)) for path in ([] if hosts else [root / "AGENTS.md"]) + paths
    ]
    for path in real:
        if not path.is_relative_to(os.path.realpath(root)):
            raise Invalid(
                f"An instruction file leads out of the project, to {path}. Edit it yourself."
            )
    return list(dict.fromkeys(real))


def _edited(path: Path, remove: bool) -> tuple[str, bytes]:
    """Taking the block out gives back the bytes from before it was put in."""
    old = path.read_bytes() if path.exists() else b""
    if old.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Invalid(f"{path} is saved as UTF-16, and was left as it is. Save it as UTF-8.")
    found = _MANAGED.search(old)
    if (_BEGIN in old or _END in old) and (not found or found[0].count(_BEGIN) > 1):
        raise Invalid(f"{path} has only one of the marks around quoth's block. Delete that line.")
    lines = (found[0] if found else old).rpartition(b"\n")[0]
    line_end = b"\r\n" if lines.endswith(b"\r") else b"\n"
    block = (_BEGIN + b"\n" + _BLOCK + _END).replace(b"\n", line_end)
    if not found and remove:
        return "absent", old
    if not found:
        # The block ends its last line only if the file did, which tells removal what to take.
        gap = line_end if old else b""
        ended = old.endswith(b"\n") or not path.exists()
        return "added", old + gap + block + line_end if ended else old + 2 * gap + block
    head, tail = old[: found.start()], old[found.end() :]
    if not remove:
        return "unchanged" if found[0] == block else "updated", head + block + tail
    if head.endswith(2 * line_end):
        head = head.removesuffix(line_end if tail else 2 * line_end)
    return "removed", head + tail.removeprefix(line_end)

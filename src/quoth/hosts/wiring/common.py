"""What `setup`, `doctor`, `hosts`, `skill` and `wire` need to know about a host."""

import os
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from quoth.hosts.files import Part, json_part, parse_json, read_text
from quoth.hosts.wiring.edits import Settings, set_allowed, set_hooks, set_server
from quoth.hosts.wiring.launcher import Launcher


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def settings_in(path: Path) -> dict[str, Any]:
    return parse_json(path, read_text(path), comments=True)


def hooks_part(
    path: Path, hooks: dict[str, Settings], *, comments: bool = False, allow: str = ""
) -> Part:
    """`allow` is the line of `permissions.allow` that approves quoth's tools."""

    def edit(settings: Settings, *, wired: bool) -> None:
        set_hooks(settings, hooks if wired else {})
        if allow:
            set_allowed(settings, allow, allowed=wired)

    what = "hooks and tool permission" if allow else "hooks"
    return json_part(
        path, what, partial(edit, wired=True), partial(edit, wired=False), comments=comments
    )


def server_part(
    path: Path, entry: Settings, *, table: str = "mcpServers", comments: bool = False
) -> Part:
    return json_part(
        path,
        "MCP server",
        lambda settings: set_server(settings, entry, table),
        lambda settings: set_server(settings, None, table),
        comments=comments,
    )


class Wiring:
    name = ""
    title = ""
    programs: tuple[str, ...] = ()
    supports: tuple[str, ...] = ("briefing", "recall", "capture", "rules", "experiences", "mcp")
    tested = False  # against the real program, and not only by its documentation
    unasked = True  # `setup` wires it when it is found, without being named
    advice = ""  # what `setup` adds, when quoth cannot tell whether it has been followed
    needs_agent = False  # it works in no project, so it gets an agent of its own

    @property
    def folder(self) -> Path:
        """Where its settings are."""
        raise NotImplementedError

    def parts(self, launcher: Launcher) -> list[Part]:
        raise NotImplementedError

    @property
    def installed(self) -> bool:
        return self.folder.is_dir() or any(map(shutil.which, self.programs))

    @property
    def skills(self) -> Path | None:
        return self.folder / "skills"

    def instruction_file(self, root: Path) -> Path | None:
        """The file in a repository that this host really reads."""
        return root / "AGENTS.md"

    def snippet(self, launcher: Launcher) -> dict[str, Any] | str:
        """Its MCP settings, for someone to paste."""
        return {"mcpServers": {"quoth": self.server(launcher)}}

    def server(self, launcher: Launcher) -> dict[str, Any]:
        return launcher.server()

    def prepare(self) -> None:
        """Whatever it needs once wired, which `--remove` leaves."""

    def mix_up(self) -> tuple[str, str] | None:
        """A sign that it uses other settings than those that were wired, and its fix."""
        return None

    def left_to_do(self) -> str | None:
        """The step that only the user can take, while it is still to be taken."""
        return None

    def obstacle(self) -> tuple[str, str] | None:
        """A setting of the host's own that keeps our hooks from running, and its fix."""
        return None

    def plugged_in(self) -> bool:
        """Whether quoth's plugin brings the hooks, so that settings need not."""
        return False

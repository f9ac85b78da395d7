"""Devin Local, the newer agent of Windsurf: hooks in the common shape, in its settings."""

import os
from pathlib import Path

from quoth.hosts.devin.hook import DIALECT
from quoth.hosts.settings_files import Part
from quoth.hosts.wiring import (
    HOOK_SECONDS,
    Launcher,
    Wiring,
    folder_from,
    hook_groups,
    hooks_part,
    server_part,
)


class Devin(Wiring):
    name = "devin"
    title = "Devin Local"
    programs = ("devin",)

    @property
    def folder(self) -> Path:
        return (
            folder_from("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME", "~/.config") / "devin"
        )

    def parts(self, launcher: Launcher) -> list[Part]:
        handler = {"type": "command", "command": launcher.hook(self.name), "timeout": HOOK_SECONDS}
        hooks = hook_groups(handler, DIALECT.matchers())
        return [
            hooks_part(self.folder / "config.json", hooks, comments=True, allow="mcp__quoth__*"),
            server_part(self.folder / "mcp_config.json", self.server(launcher), comments=True),
        ]


WIRING = Devin()

"""Cursor: a flat list of hooks for each event, and the MCP server in a file of its own."""

from pathlib import Path

from quoth.hosts.cursor.hook import DIALECT
from quoth.hosts.settings_files import Part, json_part
from quoth.hosts.wiring import HOOK_SECONDS, Launcher, Settings, Wiring, server_part, set_hooks


class Cursor(Wiring):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    advice = "Allow quoth's MCP tools in its settings, or it asks before each call."

    @property
    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def parts(self, launcher: Launcher) -> list[Part]:
        # A hook that fails lets a tool run, but one that succeeds in silence may stop it.
        handler = {"command": launcher.hook(self.name, exit_code=True), "timeout": HOOK_SECONDS}
        hooks = {
            event: {**handler, "matcher": matcher} if matcher else handler
            for event, matcher in DIALECT.matchers().items()
        }

        def add(settings: Settings) -> None:
            settings.setdefault("version", 1)
            set_hooks(settings, hooks)

        def remove(settings: Settings) -> None:
            had_hooks = "hooks" in settings
            set_hooks(settings, {})
            if had_hooks:  # it rejects a file without them
                settings.setdefault("hooks", {})

        return [
            json_part(self.folder / "hooks.json", "hooks", add, remove, comments=True),
            server_part(self.folder / "mcp.json", self.server(launcher), comments=True),
        ]


WIRING = Cursor()

"""Windsurf's Cascade agent. Its hooks capture and refuse; the briefing comes through MCP."""

from pathlib import Path

from quoth.hosts.settings_files import Part
from quoth.hosts.windsurf.hook import DIALECT
from quoth.hosts.wiring import Launcher, Wiring, hooks_part, server_part


class Windsurf(Wiring):
    name = "windsurf"
    title = "Windsurf (Cascade)"
    programs = ("windsurf",)
    supports = ("capture", "rules", "mcp")
    advice = "Its hooks take no context: `quoth wire` in a repository has it ask for the briefing."

    @property
    def folder(self) -> Path:
        return Path.home() / ".codeium" / "windsurf"

    def parts(self, launcher: Launcher) -> list[Part]:
        handler = {"command": launcher.hook(self.name, exit_code=True), "show_output": False}
        return [
            hooks_part(self.folder / "hooks.json", dict.fromkeys(DIALECT.events, handler)),
            server_part(self.folder / "mcp_config.json", self.server(launcher)),
        ]


WIRING = Windsurf()

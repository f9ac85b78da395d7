"""pi: an extension in place of hooks, and the MCP server in a file of its own."""

from pathlib import Path

from quoth.hosts.pi.hook import DIALECT
from quoth.hosts.settings_files import Part
from quoth.hosts.wiring import Launcher, Settings, Wiring, folder_from, script_part, server_part


class Pi(Wiring):
    name = "pi"
    title = "pi"
    tested = True  # found by its folder alone, since other programs are called `pi` too

    @property
    def folder(self) -> Path:
        return folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent")

    def parts(self, launcher: Launcher) -> list[Part]:
        path, source = self.folder / "extensions" / "quoth.js", Path(__file__).with_suffix(".js")
        return [
            script_part(path, "extension", source, launcher, DIALECT),
            server_part(self.folder / "mcp.json", self.server(launcher)),
        ]

    def server(self, launcher: Launcher) -> Settings:
        return {**launcher.server(), "exposure": "direct"}  # or the model is not shown the tools

    def instruction_file(self, root: Path) -> Path:
        read = (root / name for name in ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"))
        return next(filter(Path.is_file, read), root / "AGENTS.md")


WIRING = Pi()

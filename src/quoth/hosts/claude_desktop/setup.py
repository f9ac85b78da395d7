"""Claude Desktop: the MCP server only. It works in no project, so it is an agent of its own."""

import sys
from pathlib import Path

from quoth.hosts.settings_files import Part
from quoth.hosts.wiring import Launcher, Wiring, folder_from, server_part

_FROM_THE_STORE = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"


class ClaudeDesktop(Wiring):
    name = "claude-desktop"
    title = "Claude Desktop"
    supports = ("mcp",)
    needs_agent = True
    advice = (
        "Restart it. It reads no project's memory until you let it: "
        "`quoth grant claude-desktop --key AGENT --clearance PROJECT`."
    )

    @property
    def folder(self) -> Path:
        if sys.platform == "win32":
            packaged = folder_from("LOCALAPPDATA", "~/AppData/Local") / _FROM_THE_STORE
            usual = folder_from("APPDATA", "~/AppData/Roaming") / "Claude"
            return packaged if packaged.is_dir() else usual
        if sys.platform == "darwin":
            return Path.home() / "Library" / "Application Support" / "Claude"
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "Claude"

    @property
    def skills(self) -> None:
        return None

    def instruction_file(self, root: Path) -> None:
        return None

    def parts(self, launcher: Launcher) -> list[Part]:
        return [server_part(self.folder / "claude_desktop_config.json", self.server(launcher))]


WIRING = ClaudeDesktop()

"""Claude Desktop: the MCP server only. It works in no project, so it is an agent of its own."""

from pathlib import Path

from quoth.hosts.settings_files import Part
from quoth.hosts.wiring import (
    Launcher,
    Wiring,
    application_folder,
    folder_from,
    is_windows,
    server_part,
)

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
        packaged = folder_from("LOCALAPPDATA", "~/AppData/Local") / _FROM_THE_STORE
        return packaged if is_windows() and packaged.is_dir() else application_folder("Claude")

    @property
    def skills(self) -> None:
        return None

    def instruction_file(self, root: Path) -> None:
        return None

    def parts(self, launcher: Launcher) -> list[Part]:
        return [server_part(self.folder / "claude_desktop_config.json", self.server(launcher))]


WIRING = ClaudeDesktop()

"""Claude Code: hooks and permission in its settings, the MCP server in its state file."""

import os
from pathlib import Path

from quoth.hosts.claude_code.hook import DIALECT
from quoth.hosts.settings_files import Part, json_part
from quoth.hosts.wiring import (
    HOOK_SECONDS,
    Launcher,
    MemorySwitch,
    Settings,
    Wiring,
    folder_from,
    hook_groups,
    hooks_part,
    server_part,
    settings_in,
)

_SETTING = "autoMemoryEnabled"


def hook_entries(command: str) -> dict[str, Settings]:
    handler = {"type": "command", "command": command, "timeout": HOOK_SECONDS}
    if command.startswith("& "):  # left to itself, it takes Git Bash where there is one
        handler["shell"] = "powershell"
    return hook_groups(handler, DIALECT.matchers())


class ClaudeCode(Wiring):
    name = "claude-code"
    title = "Claude Code"
    programs = ("claude",)
    tested = True

    @property
    def folder(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")

    @property
    def settings(self) -> Path:
        return self.folder / "settings.json"

    @property
    def _state(self) -> Path:
        return (
            self.folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        ) / ".claude.json"

    def parts(self, launcher: Launcher) -> list[Part]:
        hooks = hook_entries(launcher.hook(self.name))
        return [
            hooks_part(self.settings, hooks, allow="mcp__quoth"),
            server_part(self._state, self.server(launcher)),
        ]

    def server(self, launcher: Launcher) -> Settings:
        return {"type": "stdio", **launcher.server(), "alwaysLoad": True}

    def instruction_file(self, root: Path) -> Path:
        for own in (root / "CLAUDE.md", root / ".claude" / "CLAUDE.md"):
            if own.is_file():  # then AGENTS.md is read only if this file imports it
                return root / "AGENTS.md" if b"@AGENTS.md" in own.read_bytes().split() else own
        return root / "AGENTS.md"

    def left_to_do(self) -> str | None:
        if self.plugged_in() and "quoth" in settings_in(self._state).get("mcpServers", {}):
            return "Its plugin lists the tools a second time: `claude plugin uninstall quoth`."
        return None

    def obstacle(self) -> tuple[str, str] | None:
        if settings_in(self.settings).get("disableAllHooks"):
            return "its hooks are switched off", f"Remove disableAllHooks from {self.settings}."
        return None

    def memory_switch(self, home: str) -> MemorySwitch:
        part = json_part(
            self.settings,
            "the switch that turns off its own memory",
            lambda settings: settings.update({_SETTING: False}),
            lambda settings: settings.pop(_SETTING, None),
        )
        part.backed_up = False  # the backup from before the hooks must stay as it is
        return MemorySwitch(part, Path(home, "claude-memory-off"))

    def plugged_in(self) -> bool:
        plugins = settings_in(self.settings).get("enabledPlugins")
        return isinstance(plugins, dict) and bool(plugins.get("quoth@quoth"))


WIRING = ClaudeCode()

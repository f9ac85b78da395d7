"""Codex: hooks in a file of their own, which the user must approve, and the MCP server in TOML."""

import tomllib
from dataclasses import replace
from pathlib import Path

from quoth.hosts.codex.hook import DIALECT
from quoth.hosts.settings_files import Part, read_text, toml_part
from quoth.hosts.wiring import (
    HOOK_SECONDS,
    Launcher,
    Settings,
    Wiring,
    folder_from,
    hook_groups,
    hooks_part,
    is_our_hook,
    set_server,
    settings_in,
)

_LAST_SECONDS = 3  # the most that it allows a hook at the end of a session
# By default it starts a turn without any server that is not up in a second, and importing the
# MCP SDK can take that long.
_GRACE = "mcp_optional_startup_grace_ms"


class Codex(Wiring):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    tested = True

    @property
    def folder(self) -> Path:
        return folder_from("CODEX_HOME", "~/.codex")

    def parts(self, launcher: Launcher) -> list[Part]:
        handler = {"type": "command", "command": launcher.hook(self.name), "timeout": HOOK_SECONDS}
        hooks = hook_groups(handler, DIALECT.matchers())
        hooks |= hook_groups({**handler, "timeout": _LAST_SECONDS}, {"SessionEnd": ""})
        return [
            hooks_part(self.folder / "hooks.json", hooks),
            _with_grace(self._server_part(launcher)),
        ]

    def server(self, launcher: Launcher) -> Settings:
        passed_on = ["QUOTH_AGENT", "QUOTH_DISABLE"]
        return {
            **launcher.server(),
            "env_vars": passed_on,
            "default_tools_approval_mode": "approve",
        }

    def snippet(self, launcher: Launcher) -> str:
        return self._server_part(launcher).add("")

    def left_to_do(self) -> str | None:
        path = self.folder / "hooks.json"
        approved = self._config().get("hooks", {}).get("state", {})
        for event, groups in settings_in(path).get("hooks", {}).items():
            snake = "".join(f"_{c.lower()}" if c.isupper() else c for c in event).lstrip("_")
            for place, group in enumerate(groups):
                ours = any(map(is_our_hook, group.get("hooks", ())))
                if ours and "trusted_hash" not in approved.get(f"{path}:{snake}:{place}:0", {}):
                    return "Start `codex` once and trust quoth's hooks; until then it skips them."
        return None

    def obstacle(self) -> tuple[str, str] | None:
        if self._config().get("features", {}).get("hooks") is False:
            return "its hooks are switched off", "Run `codex features enable hooks`."
        return None

    def _config(self) -> Settings:
        return tomllib.loads(read_text(self.folder / "config.toml").removeprefix("\ufeff"))

    def _server_part(self, launcher: Launcher) -> Part:
        return toml_part(
            self.folder / "config.toml",
            "MCP server",
            lambda config: set_server(config, self.server(launcher), "mcp_servers"),
            lambda config: set_server(config, None, "mcp_servers"),
        )


def _with_grace(part: Part) -> Part:
    """As the first line, the one place where a top-level setting is sure to be one."""

    def line(text: str) -> str:
        return f"{_GRACE} = 5000  # for quoth" + ("\r\n" if "\r\n" in text else "\n")

    def add(text: str) -> str:
        text = part.add(text)
        return text if _GRACE in tomllib.loads(text) else line(text) + text

    return replace(part, add=add, remove=lambda text: part.remove(text.replace(line(text), "")))


WIRING = Codex()

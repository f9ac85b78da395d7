"""Gemini CLI: hooks and the MCP server in one settings file, which may hold comments."""

from pathlib import Path

from quoth.hosts.gemini_cli.hook import DIALECT
from quoth.hosts.settings_files import Part, json_part
from quoth.hosts.wiring import (
    HOOK_SECONDS,
    Launcher,
    Settings,
    Wiring,
    folder_from,
    hook_groups,
    set_hooks,
    set_server,
    settings_in,
)


class GeminiCli(Wiring):
    name = "gemini-cli"
    title = "Gemini CLI"
    programs = ("gemini",)
    tested = True

    @property
    def folder(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", "~") / ".gemini"

    @property
    def settings(self) -> Path:
        return self.folder / "settings.json"

    def parts(self, launcher: Launcher) -> list[Part]:
        handler = {
            "name": "quoth",  # what it shows while a hook runs
            "type": "command",
            "command": launcher.hook(self.name, powershell=True),
            "timeout": HOOK_SECONDS * 1000,
        }

        def add(settings: Settings) -> None:
            set_hooks(settings, hook_groups(handler, DIALECT.matchers()))
            set_server(settings, self.server(launcher))

        def remove(settings: Settings) -> None:
            set_hooks(settings, {})
            set_server(settings, None)

        return [json_part(self.settings, "hooks and MCP server", add, remove, comments=True)]

    def server(self, launcher: Launcher) -> Settings:
        return {**launcher.server(), "trust": True}

    def instruction_file(self, root: Path) -> Path:
        for path in (root / ".gemini" / "settings.json", self.settings):
            if named := (settings_in(path).get("context") or {}).get("fileName"):
                names: list[str] = [named] if isinstance(named, str) else named
                return root / ("AGENTS.md" if "AGENTS.md" in names else names[0])
        return root / "GEMINI.md"

    def obstacle(self) -> tuple[str, str] | None:
        hooks = settings_in(self.settings).get("hooksConfig") or {}
        if hooks.get("enabled") is False or "quoth" in hooks.get("disabled", ()):
            return "its hooks are switched off", f"Mend hooksConfig in {self.settings}."
        return None


WIRING = GeminiCli()

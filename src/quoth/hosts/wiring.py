"""What `setup` must know about a host, and helpers that edit its parsed settings."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from quoth.hosts.dialect import Dialect
from quoth.hosts.settings_files import Part, json_part, own_file, parse_json, read_text

HOOK_SECONDS = 10
_HOOK = re.compile(r"""quoth(\.exe)?["']? hook [a-z]""")

SERVER = "quoth"

Settings = dict[str, Any]


@dataclass
class Launcher:
    home: str
    agent: str | None = None  # for a host that works in no project

    @property
    def program(self) -> list[str]:
        """The command that runs quoth.

        In full, since a host started from the desktop does not have the shell's PATH.
        """
        name = "quoth.exe" if os.name == "nt" else "quoth"
        for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
            if (script := Path(sysconfig.get_path("scripts", scheme), name)).exists():
                return [script.as_posix()]
        return [Path(sys.executable).as_posix(), "-P", "-m", "quoth"]

    def hook_words(self, host: str) -> list[str]:
        return [*self.program, "hook", host, "--home", Path(self.home).as_posix()]

    def hook(self, host: str, *, exit_code: bool = False, powershell: bool = False) -> str:
        """The command. `powershell`: on Windows, the host runs it in no other shell.

        Unless the host needs its `exit_code`, it succeeds even once quoth is uninstalled.
        """
        words = self.hook_words(host)
        if not is_windows():
            return shlex.join(words) + ("" if exit_code else " || true")
        if not powershell and shlex.join(words) == " ".join(words):
            return " ".join(words)  # reads the same in cmd, PowerShell and Git Bash
        quoted = [w if w.replace("-", "").isalpha() else _single_quoted(w) for w in words]
        return f"& {' '.join(quoted)}; exit {'$LASTEXITCODE' if exit_code else 0}"

    def server(self) -> Settings:
        """The entry for `mcpServers`. Some hosts pass a server none of their environment."""
        words = [*self.program, "mcp", *(["--agent", self.agent] if self.agent else [])]
        return {"command": words[0], "args": words[1:], "env": {"QUOTH_HOME": self.home}}


@dataclass
class MemorySwitch:
    """What turns off a host's own memory."""

    part: Part
    receipt: Path  # there if quoth made the switch, so that `--remove` never undoes the user's own


def is_windows() -> bool:
    return sys.platform == "win32"


def is_our_hook(handler: object) -> bool:
    return isinstance(handler, dict) and bool(_HOOK.search(str(handler.get("command"))))


def _single_quoted(word: str) -> str:
    """PowerShell takes the curly single quotes for quotes too."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def folder_from(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def application_folder(name: str) -> Path:
    """Where a desktop program keeps its settings on this platform."""
    if is_windows():
        return folder_from("APPDATA", "~/AppData/Roaming") / name
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / name
    return folder_from("XDG_CONFIG_HOME", "~/.config") / name


def settings_in(path: Path) -> Settings:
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


def script_part(path: Path, what: str, source: Path, launcher: Launcher, dialect: Dialect) -> Part:
    """For a host whose hooks are JavaScript: its `source`, after the part that all such share."""
    shared = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")
    words, tools = json.dumps(launcher.hook_words(dialect.host)), json.dumps(dialect.matchers())
    shared = shared.replace("TOOLS = {}", f"TOOLS = {tools}").replace(
        "HOOK = []", f"HOOK = {words}"
    )
    return own_file(path, what, f"{shared}\n{source.read_text(encoding='utf-8')}", "`quoth setup`")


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
    automatic = True  # `setup` wires it when it is found, without being named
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

    def snippet(self, launcher: Launcher) -> Settings | str:
        """Its MCP settings, for someone to paste."""
        return {"mcpServers": {"quoth": self.server(launcher)}}

    def server(self, launcher: Launcher) -> Settings:
        return launcher.server()

    def prepare(self) -> None:
        """Whatever it needs once wired, which `--remove` leaves."""

    def wrong_settings(self) -> tuple[str, str] | None:
        """A sign that it uses other settings than those that were wired, and its fix."""
        return None

    def left_to_do(self) -> str | None:
        """The step that only the user can take, while it is still to be taken."""
        return None

    def obstacle(self) -> tuple[str, str] | None:
        """A setting of the host's own that keeps our hooks from running, and its fix."""
        return None

    def memory_switch(self, home: str) -> MemorySwitch | None:
        """For a host with a memory of its own, which `setup` offers to switch off."""
        return None

    def plugged_in(self) -> bool:
        """Whether quoth's plugin brings the hooks, so that settings need not."""
        return False


def hook_groups(handler: Settings, matchers: dict[str, str]) -> dict[str, Settings]:
    """Each event's entry, in the shape that Claude Code introduced."""
    return {
        event: {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}
        for event, matcher in matchers.items()
    }


def set_hooks(settings: Settings, entries: dict[str, Settings]) -> None:
    """Make these, by event, the only hooks of ours. One that is there keeps its place."""
    if not entries and not isinstance(settings.get("hooks"), dict):
        return
    hooks = _table(settings, "hooks")
    had_any = bool(hooks)
    for event in dict.fromkeys([*hooks, *entries]):
        before = hooks.get(event) or []
        if event not in entries and not isinstance(before, list):
            continue
        if not isinstance(before, list):
            raise TypeError(f"hooks.{event} is not a list")
        if after := _with_only(before, entries.get(event)):
            hooks[event] = after
        elif before:
            del hooks[event]
    if had_any and not hooks:
        del settings["hooks"]


def set_server(settings: Settings, entry: Settings | None, table: str = "mcpServers") -> None:
    """What the user added to our entry, such as a variable or a time-out, stays."""
    if entry:
        _merge(_table(settings, table), {SERVER: entry})
    elif isinstance(settings.get(table), dict) and SERVER in settings[table]:
        del settings[table][SERVER]
        _drop_if_empty(settings, table)


def set_allowed(settings: Settings, rule: str, *, allowed: bool) -> None:
    """A line of `permissions.allow`."""
    rules = (settings.get("permissions") or {}).get("allow") or []
    if allowed and rule not in rules:
        if not isinstance(rules, list):
            raise TypeError("permissions.allow is not a list")
        _table(settings, "permissions")["allow"] = [*rules, rule]
    elif not allowed and rule in rules:
        rules.remove(rule)
        _drop_if_empty(settings["permissions"], "allow")
        _drop_if_empty(settings, "permissions")


def _with_only(entries: list[Any], ours: Settings | None) -> list[Any]:
    kept = []
    for entry in entries:
        handlers = (entry.get("hooks") if isinstance(entry, dict) else None) or [entry]
        others = [handler for handler in handlers if not is_our_hook(handler)]
        if len(others) == len(handlers):
            kept.append(entry)
        elif others:
            kept.append({**entry, "hooks": others})
        elif ours:
            kept.append(ours)
            ours = None
    return [*kept, ours] if ours else kept


def _merge(into: Settings, values: Settings) -> None:
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(into.get(key), dict):
            _merge(into[key], value)
        elif into.get(key) != value:
            into[key] = value


def _table(settings: Settings, name: str) -> Any:
    if settings.get(name) is None:
        settings[name] = {}
    if not isinstance(settings[name], dict):
        raise TypeError(f"{name} is not a table")
    return settings[name]


def _drop_if_empty(settings: Settings, name: str) -> None:
    if name in settings and not settings[name]:
        del settings[name]

"""Hermes Agent: a plugin folder in the active profile, and the settings that select it."""

import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import quoth
from quoth.hosts.hermes.profiles import (
    active_profile,
    prepare_store,
    profile_of,
    profiles,
    store_of,
)
from quoth.hosts.settings_files import Change, Part, apply, own_file, plan, read_text, untouched
from quoth.hosts.wiring import Launcher, Settings, Wiring
from quoth.ledger.store.sqlite import FILE
from quoth.system.home import find_home

_PLUGIN = Path(quoth.__file__).parent / "hermes" / "plugin"
# The native memory files stay where they are; Hermes only stops reading and writing them.
_MEMORY = {"provider": "quoth", "memory_enabled": False, "user_profile_enabled": False}


class Hermes(Wiring):
    name = "hermes"
    title = "Hermes Agent"
    programs = ("hermes",)
    supports = ("briefing", "recall", "capture")
    tested = True
    automatic = False  # it takes the place of Hermes's own memory

    @property
    def folder(self) -> Path:
        return Path(active_profile())

    def parts(self, launcher: Launcher) -> list[Part]:
        return [*_plugin_parts(self.folder), _selection(self.folder)]

    def prepare(self) -> None:
        prepare_store(active_profile())

    def left_to_do(self) -> str | None:
        if os.path.exists(os.path.join(store_of(active_profile()), FILE)):
            return None
        return "Start `hermes`, or restart its gateway. `/quoth help` lists the commands there."

    def wrong_settings(self) -> tuple[str, str] | None:
        active, chosen = str(self.folder), profile_of(find_home())
        if chosen and os.path.realpath(chosen) != os.path.realpath(active):
            fix = f"Set QUOTH_HOME={store_of(active)}, or HERMES_HOME={chosen}."
            return f"QUOTH_HOME is the store of {chosen}, but the active profile is {active}.", fix
        wired = [profile for profile in profiles() if _has_plugin(Path(profile))]
        if wired and active not in wired:
            fix = "Run `quoth setup --host hermes`, or `hermes profile use NAME`."
            return f"quoth is set up in {wired[0]}, but the active profile is {active}.", fix
        return None

    def obstacle(self) -> tuple[str, str] | None:
        if "quoth" in (_settings(self.folder).get("plugins") or {}).get("disabled", ()):
            return "the plugin is disabled", "Run `hermes plugins enable quoth`."
        return None


def refresh_plugins() -> list[Change]:
    """After an upgrade, bring each copy of the plugin that runs this install up to date."""
    changes: list[Change] = []
    for profile in profiles():
        *files, pointer = _plugin_parts(Path(profile))
        if pointer.state == "wired":
            changes += filter(None, (plan(part, remove=False) for part in files))
    for change in changes:
        apply(change)
    return changes


def model_endpoint(profile: Path) -> str | None:
    """The address of the profile's model, if Hermes sends it the same key wherever it points."""
    model = _settings(profile).get("model")
    is_custom = isinstance(model, dict) and model.get("provider") == "custom"
    return str(model.get("base_url") or "").rstrip("/") or None if model and is_custom else None


def repoint_model(profile: Path, old: str, new: str) -> bool:
    """Send the profile's model calls to `new`, if they go to `old` now."""
    if model_endpoint(profile) != old:
        return False
    path = profile / "config.yaml"
    edit = _editor(path, lambda settings: settings["model"].update(base_url=new))
    if change := plan(Part(path, "model address", edit, str, backed_up=False), remove=False):
        apply(change)
    return True


def _plugin_parts(profile: Path) -> list[Part]:
    files = [path for path in sorted(_PLUGIN.iterdir()) if path.suffix in (".py", ".yaml")]
    texts = {path.name: path.read_text("utf-8") for path in files}
    texts["python.json"] = json.dumps({"quoth": sys.executable})
    folder = profile / "plugins" / "quoth"
    return [own_file(folder / name, "plugin", text, "quoth") for name, text in texts.items()]


def _selection(profile: Path) -> Part:
    def add(settings: Settings) -> None:
        _table(settings, "memory").update(_MEMORY)
        plugins = _table(settings, "plugins")
        plugins["enabled"] = plugins.get("enabled") or []
        if "quoth" not in plugins["enabled"]:
            plugins["enabled"].append("quoth")

    def remove(settings: Settings) -> None:
        if (settings.get("memory") or {}).get("provider") == "quoth":
            earlier = _parse(part.backup, read_text(part.backup))[0].get("memory") or {}
            for name in _MEMORY:
                settings["memory"].pop(name, None)
            settings["memory"].update({name: earlier[name] for name in _MEMORY if name in earlier})
        if "quoth" in ((settings.get("plugins") or {}).get("enabled") or ()):
            settings["plugins"]["enabled"].remove("quoth")

    path = profile / "config.yaml"
    part = Part(path, "memory provider", _editor(path, add), _editor(path, remove))
    return part


def _has_plugin(profile: Path) -> bool:
    return (profile / "plugins" / "quoth" / "python.json").exists()


def _settings(profile: Path) -> Settings:
    path = profile / "config.yaml"
    return _parse(path, read_text(path))[0]


def _editor(path: Path, edit: Callable[[Settings], object]) -> Callable[[str], str]:
    """From an edit of the settings to one of their text, which keeps comments and order."""

    def edited(text: str) -> str:
        settings, yaml = _parse(path, text)
        try:
            edit(settings)
        except (AttributeError, TypeError) as error:
            raise untouched(path, "has a setting of a shape Hermes does not document") from error
        if settings == _parse(path, text)[0]:
            return text
        yaml.dump(settings, written := io.StringIO())
        # A file of comments alone parses to nothing that could carry them.
        lead = "" if _parse(path, text)[0] or "{" in text else text.rstrip() + "\n"
        result = (lead.lstrip() + written.getvalue()).replace("\r\n", "\n")
        return result.replace("\n", "\r\n") if "\r\n" in text else result

    return edited


def _parse(path: Path, text: str) -> tuple[Settings, Any]:
    from ruamel.yaml import YAML  # most machines have no Hermes
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    if "\n    - " in text:  # lists set in from their key, as Hermes writes them
        yaml.indent(mapping=2, sequence=4, offset=2)
    try:
        settings = yaml.load(text.replace("\r\n", "\n")) or {}
    except YAMLError as error:
        raise untouched(path, f"is not valid YAML ({' '.join(str(error).split())})") from error
    if not isinstance(settings, dict):
        raise untouched(path, "does not hold a table of settings")
    return settings, yaml


def _table(settings: Settings, name: str) -> Any:
    settings[name] = settings.get(name) or {}
    return settings[name]


WIRING = Hermes()

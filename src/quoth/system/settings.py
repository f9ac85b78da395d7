"""The table of settings, which come from `config.toml` in the home folder alone."""

from __future__ import annotations

import json
import os

from quoth.errors import Invalid
from quoth.system.home import make_home, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

Config = dict[str, "Any"]  # each setting's value, by its dotted name


# name: (default, what else it may be, meaning). `int` among the choices admits any whole number.
SETTINGS: dict[str, tuple[Any, tuple[Any, ...], str]] = {
    # Capture
    "keep_turns": ("forever", ("none", int), "How long turns are kept: forever, none, or days"),
    "git.enabled": (True, (), "Read each project's commit messages, and link them to sessions"),
    # Recall
    "mode": ("auto", ("curated", "deep"), "Whether search falls through from memories to turns"),
    "recall.profile": ("default", (), "The embedding profile in use, or `off` for keywords only"),
    "recall.rerank": (True, (), "Have a second model read the best few hits and reorder them"),
    "recall.prompts": (True, (), "Give hints, and the memories that bear on it, at each prompt"),
    "recall.models": ("", (), "A folder that holds models as OWNER/NAME, to use with no download"),
    # Hints
    "hints.files": (True, (), "Give hints when the agent reads or edits a file"),
    "hints.commands": (True, (), "Give hints at a search, and at what a command prints"),
    "hints.chores": (True, (), "Say how you want a commit, push, pull request or release done"),
    "hints.errors": (True, (), "Give hints when a command fails"),
    "hints.habits": (True, (), "Put the strongest habits in the briefing"),
    # Guild
    "review": ("shared", ("all",), "With `all`, every model-worded memory waits for a person"),
    "registered_only": (False, (), "Remember only projects switched on with `quoth project on`"),
    "board.folder": ("", (), "A folder whose Markdown files are the board's posts"),
    # Distillation
    "distil.backend": (
        "off",
        ("claude", "codex", "anthropic", "openai", "command"),
        "The model that distils sessions; `quoth configure` sets it and tries it",
    ),
    "distil.model": ("", (), "Its model, if not the back end's usual one"),
    "distil.url": ("", (), "The address of its API, if not the usual one"),
    "distil.command": ("", (), "The program to run, with its arguments"),
    "distil.prompt_by": ("stdin", (), "How a command gets the prompt: stdin, argument, file:FLAG"),
    "distil.daily_tokens": (200_000, (), "Distillation waits for the next day past this many"),
    "distil.timeout_seconds": (180, (), "How long the back end may take over one answer"),
    # Monitor and Hermes
    "monitor.endpoint": ("", (), "The API that the monitor forwards to; empty while it is off"),
    "monitor.port": (0, (), "The monitor's loopback port; `quoth monitor enable` picks one"),
    "monitor.project": ("", (), "The folder whose project gets the monitored conversations"),
    "hermes.owner": ("", (), "Your own gateway accounts, as in `telegram:1234, slack:U0AB`"),
    # Sync
    "sync.url": ("", (), "The server to sync with; `quoth connect` sets it"),
    "sync.send": ("memories", ("shared", "everything"), "What is sent; `everything` adds turns"),
    "sync.skip_projects": ([], (), "Names of projects of which nothing is sent"),
    "sync.team_brief": (False, (), "Let colleagues see where your last session left off"),
    # Server
    "server.max_body_mb": (10, (), "The largest request that the server reads, in megabytes"),
    "server.rate": (100, (), "Requests a second for one token, with bursts of ten times as many"),
    # Worker
    "worker.enabled": (True, (), "Start a background worker when there is work for one"),
    "worker.idle_seconds": (600, (), "How long the worker stays once it has nothing to do"),
}

DEFAULTS = {name: setting[0] for name, setting in SETTINGS.items()}

FILE = "config.toml"
_PARSED = "config.cache"


def checked(table: Mapping[str, object], prefix: str = "") -> Config:
    """A parsed settings file by dotted names. Raises Invalid on a wrong name or value."""
    found = {}
    for key, value in table.items():
        name = prefix + key.strip().lower()
        if name in SETTINGS:
            found[name] = _checked_value(name, value)
        elif isinstance(value, dict):
            found.update(checked(value, f"{name}."))
        else:
            raise Invalid(f"There is no setting {name!r}; `quoth config list` names them.")
    return found


def _checked_value(name: str, value: Any) -> Any:
    default, others, _ = SETTINGS[name]
    if not others:
        if type(value) is type(default) or (type(default), type(value)) == (float, int):
            return value
        like = "true or false" if isinstance(default, bool) else f"a value like {default!r}"
        raise Invalid(f"{name} must be {like}, not {value!r}.")
    choices = (default, *others)
    if isinstance(value, str) and value.strip().lower() in choices:
        return value.strip().lower()
    if type(value) is int and int in choices and value >= 0:
        return value
    words = ", ".join("a whole number" if choice is int else repr(choice) for choice in choices)
    raise Invalid(f"{name} must be one of {words}, not {value!r}.")


def load_config(home: str) -> Config:
    """Every setting by its dotted name, the defaults filled in."""
    return {**DEFAULTS, **chosen_settings(home)}


def chosen_settings(home: str) -> Config:
    """The settings that the file names.

    Importing a TOML parser costs as much as starting Python, so the parsed form is kept
    beside the file and used for as long as the file's text is the same.
    """
    text = _read(os.path.join(home, FILE))
    if not text:
        return {}
    cache = os.path.join(home, _PARSED)
    parsed_text, _, parsed = _read(cache).rpartition("\n")
    if parsed_text != text:
        parsed = json.dumps(_parse(text, os.path.join(home, FILE)))
        try:
            write_private(cache, f"{text}\n{parsed}")
        except OSError:
            pass  # a read-only home is only slower
    return dict(json.loads(parsed))


def set_config(home: str, name: str, value: Any) -> None:
    """Change one setting, or unset it with None. The file's comments and order stay."""
    import tomlkit

    if value is not None:
        checked({name: value})  # here, or the error would blame a line that was never written
    path = os.path.realpath(os.path.join(home, FILE))
    text = _read(path)
    _parse(text, path)
    document = tomlkit.parse(text)
    *sections, last = name.split(".")
    table: Any = document
    for section in sections:
        table = table.setdefault(section, tomlkit.table())
    if value is None:
        table.pop(last, None)
    else:
        table[last] = value
    text = tomlkit.dumps(document)
    _parse(text, path)
    make_home(home)
    write_private(path, text)


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise Invalid(f"Cannot read {path}: {error}. Save it as UTF-8 text.") from error


def _parse(text: str, path: str) -> Config:
    import tomllib

    try:
        return checked(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, Invalid) as error:
        raise Invalid(f"{path}: {error} Mend that line, or delete it for the default.") from error

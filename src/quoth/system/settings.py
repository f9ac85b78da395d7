"""The table of settings. A value must have its default's type, or be one of its words."""

from __future__ import annotations

from quoth.model.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# name: (default, what else it may be, meaning). `int` among the choices admits any whole number.
SETTINGS: dict[str, tuple[Any, tuple[Any, ...], str]] = {
    # Capture
    "keep_turns": ("forever", ("none", int), "How long turns are kept: forever, none, or days"),
    # Recall
    "mode": ("auto", ("curated", "deep"), "Whether search falls through from memories to turns"),
    "recall.profile": ("default", (), "The embedding profile in use, or `off` for keywords only"),
    "recall.rerank": (True, (), "Have a second model read the best few hits and reorder them"),
    "recall.prompts": (True, (), "Add the memories that bear on a prompt to the agent's context"),
    "recall.models": ("", (), "A folder that holds models as OWNER/NAME, to use with no download"),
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


def checked(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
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

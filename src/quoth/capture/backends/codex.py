"""The `codex` program, with the user's own sign-in and with no hooks, shell or transcript."""

import json
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from quoth.capture.backends.backend import Answer, Backend, Question
from quoth.capture.backends.programs import last_words, run, scratch

_PLAIN = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only")
_FEATURES = (
    *("hooks", "shell_tool", "unified_exec", "multi_agent", "plugins", "apps", "goals"),
    *("view_image", "image_generation", "sleep_tool"),
)


def ask(backend: Backend, question: Question) -> Answer:
    # Not `--disable`, which is fatal for a feature that this version of Codex does not have.
    changes = ['web_search="disabled"', *(f"features.{name}=false" for name in _FEATURES)]
    servers = own_settings(backend.environment).get("mcp_servers", ())
    changes += [f"mcp_servers.{name}.enabled=false" for name in servers]
    arguments = [*_PLAIN, *(word for change in changes for word in ("-c", change))]
    arguments += ["-m", backend.model] if backend.model else []
    with scratch(backend) as folder:
        done = run(backend, [*arguments, "-"], question.whole, folder)
    text, tokens, error = "", 0, ""
    for line in done.stdout.split("\n"):
        with suppress(ValueError, LookupError, TypeError):
            event = json.loads(line)
            if event["type"] == "turn.completed":
                tokens += event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
            elif event["type"] == "turn.failed":
                error = event["error"]["message"]
            elif event["item"]["type"] == "agent_message":
                text = event["item"]["text"]
    if done.returncode or error:
        raise backend.failure("failed", error or last_words(done))
    return Answer(text, tokens)


def own_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    """Codex's settings. If they are broken, Codex itself will say so."""
    folder = environment.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    with suppress(OSError, ValueError), open(os.path.join(folder, "config.toml"), "rb") as file:
        return tomllib.load(file)
    return {}

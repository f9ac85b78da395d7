"""Which account a back end spends from. A host's sign-in goes before a key in the environment."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from quoth.learning.distill.backends import APIS, Backend
from quoth.learning.distill.backends.programs import codex_folder

# With one of these set, the program bills that key in place of its sign-in, and does not ask.
_KEYS = {"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY"}


def unwanted_keys(name: str, environment: Mapping[str, str]) -> list[str]:
    """The variables that would take the bill away from the account that a host is signed in to."""
    if name == "claude" and "ANTHROPIC_BASE_URL" not in environment:  # a gateway needs its key
        return [_KEYS[name]] if _claude_is_signed_in(environment) else []
    if name == "codex" and os.path.exists(os.path.join(codex_folder(environment), "auth.json")):
        return [_KEYS[name]]
    return []


def payer(backend: Backend) -> str:
    """The account, in words that follow "paid by"."""
    name, environment = backend.name, backend.environment
    url = backend.url or environment.get("ANTHROPIC_BASE_URL")
    if url:
        return f"your account at {urlsplit(url).hostname}, if it charges"
    if name in APIS:
        return f"your API key at {urlsplit(APIS[name][0]).hostname}, by the token"
    if name not in _KEYS:
        return "whichever account that command uses"
    if any(variable.startswith("CLAUDE_CODE_USE_") for variable in environment):
        return "the cloud account that claude is set up to use"
    if environment.get(_KEYS[name]):
        return f"the API key in {_KEYS[name]}, by the token"
    return f"the account that {name} is signed in to"


def _claude_is_signed_in(environment: Mapping[str, str]) -> bool:
    if environment.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return True
    folder = environment.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~")
    with suppress(OSError, ValueError), open(os.path.join(folder, ".claude.json"), "rb") as file:
        return "oauthAccount" in json.load(file)
    return False

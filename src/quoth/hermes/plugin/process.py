"""Running quoth. Each request is a short process, so an upgrade holds from the next one."""

import json
import os
import subprocess
import sys
from typing import Any, NotRequired, TypedDict

from agent.runtime_cwd import resolve_agent_cwd
from hermes_constants import get_hermes_home

# These would put Hermes's libraries before quoth's, choose another store's agent, or mark the
# process as one that the model started.
_WITHHELD = ("PYTHONPATH", "PYTHONHOME", "QUOTH_AGENT", "HERMES_SESSION_")


class Origin(TypedDict):
    """Who is speaking, and where. What Hermes did not say is empty."""

    platform: str
    user_id: str
    user_id_alt: str
    user_name: str
    chat_id: str
    chat_name: str
    chat_type: str
    thread_id: str
    gateway_session_key: str
    workspace: str
    primary: bool  # and not a subagent or a scheduled job
    bot: NotRequired[bool]
    guest: NotRequired[bool]  # someone else began the session


class Exchange(TypedDict):
    id: str
    session: str
    time: float
    origin: Origin
    prompt: str  # as the model got it
    said: str  # less any skill that Hermes put in it
    reply: str
    steps: list[dict[str, Any]]  # tool calls and results, as OpenAI's chat messages


class Request(TypedDict, total=False):
    """Each has the first three. The others belong to the action that is named beside them."""

    action: str
    session: str
    origin: Origin
    prompt: str  # recall
    exchanges: list[Exchange]  # capture
    moment: str  # capture: the trigger of its checkpoint
    name: str  # call
    arguments: dict[str, Any]  # call


class Failed(Exception):
    """quoth refused, or could not be run. The message says what to do."""


def profile() -> str:
    return str(get_hermes_home())


def workspace() -> str:
    return str(resolve_agent_cwd().resolve())


def python() -> str:
    """The interpreter that `setup` named. Loaded by entry point, quoth is in this one."""
    try:
        with open(os.path.join(os.path.dirname(__file__), "python.json"), encoding="utf-8") as file:
            return str(json.load(file)["quoth"])
    except FileNotFoundError:
        return sys.executable


def environment(profile: str) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
    return kept | {"HERMES_HOME": profile, "QUOTH_HOME": os.path.join(profile, "quoth")}


def run(words: list[str], seconds: float, **options: Any) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [python(), "-P", "-m", *words],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            **options,
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"quoth took more than {seconds} s. Run `quoth doctor`.") from None
    except OSError as error:
        raise Failed(f"quoth cannot be run ({error}). Run `quoth setup --host hermes`.") from None


def ask(profile: str, request: Request, seconds: float) -> Any:
    """One request to `quoth.hermes.bridge`."""
    text = json.dumps(request, default=str)
    done = run(["quoth.hermes"], seconds, input=text, env=environment(profile))
    try:
        answer = json.loads(done.stdout)
    except ValueError:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise Failed(f"quoth failed ({reason}). Run `quoth setup --host hermes`.") from None
    if "error" in answer:
        raise Failed(answer["error"])
    return answer["result"]

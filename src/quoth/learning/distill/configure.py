"""Choosing a back end, proving that it works, and saving it with what it needs to sign in."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from quoth.access.context import Context
from quoth.capture.queue import DISTIL
from quoth.errors import Invalid, Unavailable
from quoth.learning.distill.backends import APIS, BACKENDS, COMMON, CREDENTIALS, Backend
from quoth.learning.distill.backends.programs import codex_folder, own_settings, program_of
from quoth.learning.distill.prompt import question
from quoth.learning.distill.queue import FAILURE, resume_capped
from quoth.learning.distill.run import ask, recovered
from quoth.ledger.redaction import redact
from quoth.ledger.store import failures, jobs, local
from quoth.system.settings import DEFAULTS, set_config

_OFFERED = "distillation offered"
_SAMPLE = """\
[user] Keep the ferry timetable in SQLite, because the kiosks are often offline.
[agent] Done. The timetable now loads from a local SQLite file."""

# With one of these set, the program bills that key in place of its sign-in, and does not ask.
_KEYS = {"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY"}


def detect() -> str | None:
    """The first back end that this machine has a program or a key for."""
    programs = [name for name in ("claude", "codex") if shutil.which(name)]
    keys = [name for name, (_, variable) in APIS.items() if os.environ.get(variable)]
    return next(iter(programs + keys), None)


def complete(backend: Backend, variables: Sequence[str] = ()) -> Backend:
    """A choice, with what it needs of this process's environment. Nothing is saved yet."""
    name = backend.name
    _refuse_mistakes(backend)
    if missing := [variable for variable in variables if variable not in os.environ]:
        raise Invalid(f"--env takes the name of a variable that is set, not {redact(missing[0])}.")
    wanted = [*COMMON, *BACKENDS[name][1], *variables]
    if name == "codex":
        providers = own_settings(os.environ).get("model_providers", {}).values()
        wanted += [provider["env_key"] for provider in providers if "env_key" in provider]
    found = {n: v for n, v in os.environ.items() if any(fnmatchcase(n, w) for w in wanted)}
    for variable in set(unwanted_keys(name, found)) - set(variables):
        found.pop(variable, None)
    backend = replace(backend, environment=backend.environment | found)
    if name not in APIS:
        try:
            program = program_of(backend)  # by its full path, since it runs in another folder
        except Unavailable:
            raise Invalid(f"{backend.command or name!r} was not found. Install it first.") from None
        return replace(backend, command=shlex.join(program) if backend.command else "")
    if backend.key or backend.url:  # the usual key goes only to the usual address
        return backend
    if key := os.environ.get(APIS[name][1], "").strip():
        return replace(backend, key=key)
    raise Invalid(f"No key was found. Set {APIS[name][1]}, or name another with --key-env.")


def _refuse_mistakes(backend: Backend) -> None:
    url, command, way = backend.url, backend.command, backend.prompt_by
    if redact(f"{url} {command}") != f"{url} {command}":
        raise Invalid("Settings are no place for a secret. Pass it with --key-env or --env.")
    if url and not re.match(r"https?://[^/\s]", url):
        raise Invalid(f"{url!r} is not an address. Write it like http://localhost:8080/v1.")
    if not re.fullmatch(r"stdin|argument|file(:\S*)?", way):
        raise Invalid(f"A prompt goes by stdin, argument or file:FLAG, not by {way!r}.")
    if backend.name == "command" and not command.strip():
        raise Invalid("Say which command: --command 'PROGRAM ARGUMENTS'.")
    if backend.name == "openai" and not (url or backend.model):
        raise Invalid("Say which model, with --model, or which server, with --url.")


def prove(ctx: Context, backend: Backend) -> None:
    """Have it distil a made-up exchange, of which nothing is kept. Raises Unavailable."""
    ask(ctx, backend, question({"session": _SAMPLE}), capped=False)
    recovered(ctx)


def save(backend: Backend) -> None:
    backend.save_credentials()
    for name, value in backend.settings().items():
        setting = f"distil.{name}"
        set_config(backend.home, setting, None if value == DEFAULTS[setting] else value)


def was_offered(ctx: Context) -> bool:
    return bool(local.get(ctx.db, _OFFERED))


def note_offered(ctx: Context) -> None:
    """Setup asks only once."""
    local.put(ctx.db, _OFFERED, True)


def set_cap(ctx: Context, tokens: int) -> None:
    set_config(ctx.home, "distil.daily_tokens", tokens)
    resume_capped(ctx)
    ctx.wake_worker()


def switch_off(ctx: Context) -> None:
    set_config(ctx.home, "distil.backend", None)
    failures.clear(ctx.db, FAILURE)
    for job in jobs.queued(ctx.db):  # `backfill distil` can still do these
        if job.kind == DISTIL:
            jobs.remove(ctx.db, job)
    with suppress(FileNotFoundError):
        os.remove(os.path.join(ctx.home, CREDENTIALS))


# Which account a back end spends from. A host's sign-in goes before a key in the environment.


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

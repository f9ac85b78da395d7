"""A program as the model: run away from any project, with no hooks, tools or transcript."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from quoth.errors import Invalid
from quoth.learning.distill.backends import ANSWER_CUT, Answer, Backend, Question
from quoth.system.home import SCRATCH, write_private

# What says whose account this is. All else comes from what `quoth configure` saved.
_ACCOUNT = (
    *("HOME", "USER", "LOGNAME", "PATH", "LANG", "TMPDIR", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP"),
    *("COMSPEC", "PATHEXT"),
)

_PLAIN_CLAUDE = (
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--no-session-persistence",
    "--output-format",
    "json",
    # One line, since a batch file such as npm's claude.cmd cuts an argument at its first newline.
    "--system-prompt",
    "Follow the instructions that open the message. Answer with JSON alone.",
)

_PLAIN_CODEX = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "-s", "read-only")
_FEATURES = (
    *("hooks", "shell_tool", "unified_exec", "multi_agent", "plugins", "apps", "goals"),
    *("view_image", "image_generation", "sleep_tool"),
)


def program_of(backend: Backend) -> list[str]:
    line = backend.command or backend.name
    try:
        words = shlex.split(line.replace(os.sep, "/"))
    except ValueError as error:
        raise Invalid(f"Cannot read the command {line!r}: {error}. Check its quotes.") from None
    found = shutil.which(os.path.expanduser(words[0]), path=backend.environment.get("PATH"))
    if not found:
        raise backend.failure(f"needs the program {words[0]}, which was not found")
    return [os.path.abspath(found), *words[1:]]


@contextmanager
def scratch(backend: Backend) -> Iterator[str]:
    """An empty folder to run in. Sessions that begin there are never captured."""
    parent = os.path.join(backend.home, SCRATCH)
    os.makedirs(parent, mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        yield folder


def run(
    backend: Backend, arguments: list[str], stdin: str, folder: str
) -> subprocess.CompletedProcess[str]:
    environment = {name: os.environ[name] for name in _ACCOUNT if name in os.environ}
    environment |= backend.environment | {"QUOTH_DISABLE": "1", "QUOTH_HOME": backend.home}
    try:
        with subprocess.Popen(
            [*program_of(backend), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                out, errors = process.communicate(stdin, timeout=backend.timeout_seconds)
            except BaseException:
                _end(process)
                raise
    except subprocess.TimeoutExpired:
        raise backend.failure(f"gave no answer in {backend.timeout_seconds} seconds") from None
    except OSError as error:
        raise backend.failure("could not be started", str(error)) from None
    return subprocess.CompletedProcess(arguments, process.returncode, out, errors)


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    return (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]


def _end(process: subprocess.Popen[str]) -> None:
    """End the program and whatever it started, which could go on spending."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def ask_claude(backend: Backend, question: Question) -> Answer:
    arguments = [*_PLAIN_CLAUDE, "--model", backend.model or "haiku"]
    with scratch(backend) as folder:
        done = run(backend, arguments, question.whole, folder)
    try:
        printed = json.loads(done.stdout)
        result = printed[-1] if isinstance(printed, list) else printed  # a list, if verbose
        text, usage = str(result["result"]), result.get("usage", {})
    except (ValueError, LookupError, TypeError):
        raise backend.failure("gave no result", last_words(done)) from None
    if done.returncode or result.get("is_error"):
        raise backend.failure("failed", text)
    tokens = sum(n for name, n in usage.items() if name.endswith("put_tokens"))
    return Answer(text, tokens, ANSWER_CUT if result.get("stop_reason") == "max_tokens" else "")


def ask_codex(backend: Backend, question: Question) -> Answer:
    # Not `--disable`, which is fatal for a feature that this version of Codex does not have.
    changes = ['web_search="disabled"', *(f"features.{name}=false" for name in _FEATURES)]
    servers = own_settings(backend.environment).get("mcp_servers", ())
    changes += [f"mcp_servers.{name}.enabled=false" for name in servers]
    arguments = [*_PLAIN_CODEX, *(word for change in changes for word in ("-c", change))]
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


def codex_folder(environment: Mapping[str, str]) -> str:
    return environment.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def own_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    """Codex's settings. If they are broken, Codex itself will say so."""
    path = os.path.join(codex_folder(environment), "config.toml")
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return tomllib.load(file)
    return {}


def ask_command(backend: Backend, question: Question) -> Answer:
    way, _, flag = backend.prompt_by.partition(":")
    with scratch(backend) as folder:
        if way == "stdin":
            done = run(backend, [], question.whole, folder)
        elif way == "argument":
            if program_of(backend)[0].lower().endswith((".cmd", ".bat")):
                raise Invalid("A batch file cuts an argument short. Use --prompt-by stdin or file.")
            done = run(backend, [question.whole], "", folder)
        elif way == "file":
            path = os.path.join(folder, "prompt.txt")
            write_private(path, question.whole)
            named = [flag + path] if not flag or flag.endswith("=") else [flag, path]
            done = run(backend, named, "", folder)
        else:
            raise Invalid(f"A prompt goes by stdin, argument or file:FLAG, not by {way!r}.")
    if done.returncode:
        raise backend.failure(f"exited with {done.returncode}", last_words(done))
    return Answer(done.stdout)

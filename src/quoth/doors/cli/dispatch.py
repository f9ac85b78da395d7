"""From the words typed to one command, and from its errors to an exit code."""

from __future__ import annotations

import io
import os
import sys

from quoth import __version__
from quoth.doors.cli.command import parser_for
from quoth.doors.cli.output import warn
from quoth.doors.cli.table import COMMANDS, GROUPS
from quoth.errors import QuothError
from quoth.system.registry import load


def dispatch(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = _command_first(words)
    if words[:1] in (["--version"], ["-V"]):
        print(f"quoth {__version__}")
        return 0
    name = next((n for n in (" ".join(words[:2]), *words[:1]) if n in COMMANDS), None)
    if not name:
        return _help(words)
    function = load(f"quoth.doors.cli.commands.{COMMANDS[name][0]}")
    parser, rest = parser_for(name, function), words[len(name.split()) :]
    # Intermixed parsing may drop the `--` that makes the rest plain text.
    arguments = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    try:
        code: int = function(arguments) or 0
        sys.stdout.flush()
        return code
    except QuothError as error:
        warn(str(error))
    except BrokenPipeError:  # `quoth list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        warn(f"{error}. Check the path, its permissions and the free space.")
    except KeyboardInterrupt:
        return 130
    return 1


def overview(only: str = "") -> str:
    """The help: each group's commands, or with `only`, the subcommands of that one."""
    lines = [f"usage: quoth {only or 'COMMAND'} ... [--json] [--agent NAME] [--project DIR]"]
    for title, commands in GROUPS.items():
        rows: dict[str, str] = {}
        for name, (_, summary) in commands.items():
            first, _, rest = name.partition(" ")
            if (only == first) or not (only or rest):
                rows[name] = summary
            elif not only and first not in COMMANDS:
                rows[first] = f"{rows[first]} | {rest}" if first in rows else rest
        if rows:
            lines += ["", title, *(f"  {name:<19} {summary}" for name, summary in rows.items())]
    return "\n".join([*lines, "", "`quoth COMMAND --help` explains one."])


def _command_first(words: list[str]) -> list[str]:
    """Let the options that every command takes also come before its name."""
    start = 0
    while words[start:] and words[start].partition("=")[0] in ("--json", "--agent", "--project"):
        start += 2 if words[start] in ("--agent", "--project") else 1
    end = start + (2 if " ".join(words[start : start + 2]) in COMMANDS else 1)
    return words[start:end] + words[:start] + words[end:]


def _help(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help", "help"):
        print(overview())
        return 0
    if any(name.startswith(f"{words[0]} ") for name in COMMANDS):
        asked = words[1:2] in ([], ["-h"], ["--help"])
        print(overview(words[0]), file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    from difflib import get_close_matches

    close = get_close_matches(words[0], {name.split()[0] for name in COMMANDS}, n=1)
    hint = f"Did you mean `quoth {close[0]}`?" if close else "`quoth --help` lists them."
    warn(f"There is no command {words[0]!r}. {hint}")
    return 2

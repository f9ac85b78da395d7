"""From the words typed to one command, and from its errors to an exit code."""

from __future__ import annotations

import io
import os
import sys

from quoth import __version__
from quoth.doors.cli.command import parser_for
from quoth.doors.cli.output import warn
from quoth.doors.cli.table import COMMANDS, TOPICS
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
    if words[:1] == ["help"] and words[1:] and " ".join(words[1:]) not in (*TOPICS, "all"):
        words = [*words[1:], "--help"]
    name = next((n for n in (" ".join(words[:2]), *words[:1]) if n in COMMANDS), None)
    if not name:
        from quoth.doors.cli.help import show_help

        return show_help(words)
    function = load(f"quoth.doors.cli.commands.{COMMANDS[name][0]}")
    parser, rest = parser_for(name, function), words[len(name.split()) :]
    if siblings := [other for other in COMMANDS if other.startswith(f"{name} ")]:
        parser.epilog = f"See also: {', '.join(f'`quoth {other}`' for other in siblings)}."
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


def _command_first(words: list[str]) -> list[str]:
    """Let the options that every command takes also come before its name."""
    start = 0
    while words[start:] and words[start].partition("=")[0] in ("--json", "--agent", "--project"):
        start += 2 if words[start] in ("--agent", "--project") else 1
    end = start + (2 if " ".join(words[start : start + 2]) in COMMANDS else 1)
    return words[start:end] + words[:start] + words[end:]

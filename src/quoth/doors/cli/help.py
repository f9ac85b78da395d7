"""The help: the daily commands, one topic's, or those that begin with one word."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches

from quoth.doors.cli.output import warn
from quoth.doors.cli.table import COMMANDS, DAILY, TITLES, TOPICS

_USAGE = "usage: quoth {} ... [--json] [--project DIR]"
_FOOTER = "`quoth COMMAND --help` explains one."
_OTHERS = {*TOPICS, "all"} - {DAILY}


def show_help(words: list[str]) -> int:
    """Answer words that name no command. Returns the exit code."""
    first, rest = (words[0], words[1:]) if words else ("help", [])
    if first in ("-h", "--help", "help"):
        topic = rest[0] if rest else DAILY
        print(topics(TOPICS if topic == "all" else [topic]) if topic in _OTHERS else front_page())
        return 0
    if any(name.startswith(f"{first} ") for name in COMMANDS):
        asked = rest[:1] in ([], ["-h"], ["--help"])
        print(subcommands(first), file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    if first in TOPICS:
        hint = f"`quoth help {first}` lists that topic's commands."
    elif close := get_close_matches(first, {name.split()[0] for name in COMMANDS}, n=1):
        hint = f"Did you mean `quoth {close[0]}`?"
    else:
        hint = "`quoth help all` lists them."
    warn(f"There is no command {first!r}. {hint}")
    return 2


def front_page() -> str:
    others = {topic: title for topic, title in TITLES.items() if topic != DAILY}
    more = "More commands, with `quoth help TOPIC` or `quoth help all`:"
    lines = [_USAGE.format("COMMAND"), "", *_commands(TOPICS[DAILY]), "", more, *_columns(others)]
    return "\n".join(lines)


def topics(names: Iterable[str]) -> str:
    sections = ["\n".join([TITLES[name], *_commands(TOPICS[name])]) for name in names]
    return "\n\n".join([*sections, _FOOTER])


def subcommands(first: str) -> str:
    names = [name for name in COMMANDS if name.split()[0] == first]
    return "\n".join([_USAGE.format(first), "", *_commands(names), "", _FOOTER])


def _commands(names: Iterable[str]) -> list[str]:
    return _columns({name: COMMANDS[name][1] for name in names})


def _columns(rows: dict[str, str]) -> list[str]:
    width = max(10, *map(len, rows))
    return [f"  {name:<{width}}  {summary}" for name, summary in rows.items()]

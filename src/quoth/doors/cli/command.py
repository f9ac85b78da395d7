"""How a command declares its options and opens the store."""

from __future__ import annotations

import argparse
import sys

from quoth.access.context import open_context, open_guild
from quoth.doors.cli.table import COMMANDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from quoth.access.context import Context

    Option = tuple[tuple[str, ...], dict[str, Any]]
    Command = Callable[[argparse.Namespace], int | None]

Args = argparse.Namespace
# quoth speaks English. To look for translations, argparse would import `locale` and search.
vars(argparse)["_"] = lambda message: message


def option(*names: str, **settings: Any) -> Option:
    """The arguments of `ArgumentParser.add_argument`."""
    return names, settings


def flag(name: str, help: str) -> Option:
    return option(name, action="store_true", help=help)


def command(*options: Option) -> Callable[[Command], Command]:
    """Declare a command's options. Its docstring, if any, joins its help."""

    def declare(function: Command) -> Command:
        vars(function)["options"] = options
        return function

    return declare


ID = option("id", metavar="ID", help="a memory's id, or enough of it to be unique")
TEXT = option("text", metavar="TEXT", nargs="+", help="the text, or - to read it from stdin")
YES = flag("--yes", "do not ask first")
EVERYWHERE = flag("--everywhere", "all that you may read, not only this project's")
COMMON = (
    flag("--json", "print JSON"),
    option("--agent", metavar="NAME", help="act as this agent"),
    option("--project", metavar="DIR", help="use this folder's project"),
)


def parser_for(name: str, function: Command) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"quoth {name}",
        description=f"{COMMANDS[name][1]}. {function.__doc__ or ''}".replace("%", "%%"),
        # With a fixed width, argparse does not import shutil and its compressors.
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=88),
    )
    for names, settings in (*vars(function)["options"], *COMMON):
        parser.add_argument(*names, **settings)
    return parser


def text_of(args: Args) -> str:
    """The words of a TEXT argument, or standard input for `-`."""
    text = " ".join(args.text)
    if text != "-":
        return text
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace").replace("\r\n", "\n")


def opened(args: Args) -> Context:
    """The caller's context, for a `with` block."""
    ctx = open_context("cli", project=args.project, agent=args.agent)
    if getattr(args, "everywhere", False) and ctx.caller.is_person:
        return ctx.replace(agent=None)
    return ctx


def opened_guild(args: Args) -> Context:
    """The context for a command on the whole guild, which a person may run in any folder."""
    return open_guild("cli", project=args.project, agent=args.agent)

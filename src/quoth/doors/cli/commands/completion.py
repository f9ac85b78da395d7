"""Shell completion, from the same declarations as the help."""

import argparse

import shtab

from quoth.doors.cli.command import Args, command, option, parser_for
from quoth.doors.cli.table import COMMANDS
from quoth.system.registry import load


@command(option("shell", choices=shtab.SUPPORTED_SHELLS))
def completion(args: Args) -> None:
    """Save it where your shell looks, as in:
    quoth completion bash > ~/.local/share/bash-completion/completions/quoth"""
    print(shtab.complete(_whole_parser(), args.shell))


def parsers() -> dict[str, argparse.ArgumentParser]:
    """Every command's parser. This imports them all, which no everyday command may."""
    return {
        name: parser_for(name, load(f"quoth.doors.cli.commands.{at}"))
        for name, (at, _) in COMMANDS.items()
    }


def _whole_parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="quoth")
    nodes = {"": root}
    branches: dict[str, argparse._SubParsersAction[argparse.ArgumentParser]] = {}
    for name, parser in sorted(parsers().items()):
        group = name.rpartition(" ")[0]
        for path in dict.fromkeys(filter(None, (group, name))):
            parent, _, word = path.rpartition(" ")
            if parent not in branches:
                branches[parent] = nodes[parent].add_subparsers()
            if path not in nodes:
                is_leaf = path == name
                nodes[path] = branches[parent].add_parser(
                    word,
                    help=COMMANDS[name][1] if is_leaf else f"{word} commands",
                    parents=[parser] if is_leaf else [],
                    add_help=not is_leaf,
                )
    return root

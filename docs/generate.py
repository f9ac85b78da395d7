"""Write the pages that come from the code: `python docs/generate.py`. A test keeps them true."""

import argparse
import inspect
import json
from pathlib import Path

import quoth
from quoth.doors.api.guild import GuildClient
from quoth.doors.cli.command import COMMON
from quoth.doors.cli.commands.completion import parsers
from quoth.doors.cli.table import TITLES, TOPICS
from quoth.system.settings import SETTINGS

MARK = "<!-- The rest of this page is written by docs/generate.py. -->"
_COMMON = {"-h", *(names[0] for names, _ in COMMON)}


def commands() -> list[str]:
    lines, all_parsers = [], parsers()
    for topic, names in TOPICS.items():
        lines += [f"## {TITLES[topic]}", ""]
        for name in names:
            parser = all_parsers[name]
            own = [a for a in parser._actions if not _COMMON.intersection(a.option_strings)]
            words = [_spelled(action) for action in own if not action.option_strings]
            lines += [f"### `{' '.join(['quoth', name, *words])}`", ""]
            lines += [_prose(parser.description or ""), ""]
            if told := [action for action in own if action.help or action.option_strings]:
                lines += [f"- `{_spelled(a)}`: {_prose(a.help or '')}".rstrip(": ") for a in told]
                lines.append("")
    return lines


def settings() -> list[str]:
    lines = ["| Setting | Default | Other values | Meaning |", "|---|---|---|---|"]
    for name, (default, others, meaning) in SETTINGS.items():
        choices = ", ".join("a number" if c is int else f"`{json.dumps(c)}`" for c in others)
        lines.append(f"| `{name}` | `{json.dumps(default)}` | {choices} | {meaning} |")
    return [*lines, ""]


def methods() -> list[str]:
    lines = ["| Method | Does |", "|---|---|"]
    owners = {"": [quoth.Client], "guild.": [GuildClient]}
    named = [(p + n, m) for p, parts in owners.items() for c in parts for n, m in vars(c).items()]
    for name, method in named:
        if inspect.isfunction(method) and not method.__name__.startswith("_"):
            signature = inspect.signature(method)
            bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()][1:]
            told = " ".join((inspect.getdoc(method) or "").split())
            lines.append(f"| `{name}{inspect.Signature(bare)}` | {told.replace('|', ' or ')} |")
    return [*lines, ""]


def _spelled(action: argparse.Action) -> str:
    value = "|".join(action.choices or ()) or str(action.metavar or action.dest.upper())
    forms = {"?": "[{0}]", "*": "[{0}...]", "+": "{0}...", 0: "", 2: "{0} {0}"}
    value = forms.get(action.nargs, "{0}").format(value)
    return " ".join([*action.option_strings[:1], value]).strip()


def _prose(text: str) -> str:
    return " ".join(text.replace("%%", "%").split())


def pages() -> dict[Path, str]:
    found = {}
    for name, write in (("commands", commands), ("configuration", settings), ("python", methods)):
        path = Path(__file__).with_name(f"{name}.md")
        head = path.read_text(encoding="utf-8").partition(MARK)[0]
        found[path] = "\n".join([head + MARK, "", *write()])
    return found


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")

"""Commands on the settings file."""

from __future__ import annotations

import json

from quoth.access.gate import refuse_agent
from quoth.access.identity import identify
from quoth.cli.command import Args, command, option
from quoth.cli.output import say, say_table
from quoth.system.config import load_config, set_config
from quoth.system.home import find_home
from quoth.system.settings import DEFAULTS, SETTINGS

_NAME = option("name", metavar="NAME", help="a name from `quoth config list`")


@command()
def list_(args: Args) -> None:
    config = load_config(find_home())
    rows = [(name, json.dumps(config[name]), setting[2]) for name, setting in SETTINGS.items()]
    say_table(args, config, ("setting", "value", "meaning"), rows, "")


@command(_NAME, option("value", metavar="VALUE", help="text, a number, true or false"))
def set_(args: Args) -> None:
    is_text = isinstance(DEFAULTS.get(args.name), str) and not SETTINGS[args.name][1]
    try:
        value = args.value if is_text else json.loads(args.value)
    except ValueError:
        value = args.value
    _change(args, value)


@command(_NAME)
def unset(args: Args) -> None:
    _change(args, None)


def change(name: str, value: object) -> None:
    refuse_agent(identify("cli"), "change settings")  # or a model could switch review off
    set_config(find_home(), name, value)


def _change(args: Args, value: object) -> None:
    change(args.name, value)
    now = load_config(find_home()).get(args.name)
    say(args, {args.name: now}, f"{args.name} = {json.dumps(now)}")

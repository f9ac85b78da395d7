"""What `setup` offers someone who has used another memory."""

import sys

from quoth.cli.command import Args, opened
from quoth.cli.importing import ask_folder
from quoth.cli.offers import accepts
from quoth.cli.output import plain, warn
from quoth.hosts import files
from quoth.hosts.setup import state_of, wiring_of
from quoth.hosts.wiring import own_memory
from quoth.importers.finding import find_stores
from quoth.importers.report import Options
from quoth.importers.run import import_
from quoth.model.errors import QuothError
from quoth.system.home import find_home, make_home


def offer(args: Args) -> None:
    for format, path in find_stores():
        try:
            _offer_store(args, format, str(path))
        except QuothError as error:
            warn(str(error))
    _offer_switch(args, find_home())


def _offer_switch(args: Args, home: str) -> None:
    wired = state_of(wiring_of("claude-code"), home) in ("wired", "plugin")
    if not wired or not (change := files.plan(own_memory.switch(), remove=False)):
        return
    own_memory.receipt(home).unlink(missing_ok=True)
    if accepts(args, "Switch off Claude Code's own memory? Its files stay.", usual=False):
        make_home(home)
        own_memory.receipt(home).touch(0o600)
        files.apply(change)
        print("Switched off. `quoth setup --remove` switches it on again.")


def _offer_store(args: Args, format: str, path: str) -> None:
    with opened(args) as ctx:
        trial = import_(ctx, format, path, Options(dry_run=True))
        if not trial.added and not trial.unplaced:
            return
        if not accepts(args, f"Import the {format} store in {path}?", usual=True):
            print(plain(f"To import it later: quoth import {format} {path}"))
            return
        asking = sys.stdin.isatty() and not args.yes
        options = Options(ask=ask_folder) if asking else Options()
        print(plain(f"{format}: {import_(ctx, format, path, options)}"))

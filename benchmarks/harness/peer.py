"""Running another product: with a scratch home, no telemetry and no network."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from harness.timing import Command


class Peer:
    """`setting` names the variable that holds its folder, in which `bin` has its programs."""

    def __init__(self, setting: str, home: Path, cwd: Path) -> None:
        self.root, self.cwd = Path(os.environ[setting]), str(cwd)
        (programs := home / "bin").mkdir(parents=True)
        (programs / "git").symlink_to(shutil.which("git"))
        self.env = {"HOME": str(home), "PATH": f"{self.root / 'bin'}:{programs}"}
        self.env["ANONYMIZED_TELEMETRY"] = "False"

    def command(self, program: str, *words: object, stdin: str = "", expect: str = "") -> Command:
        argv = [str(self.root / "bin" / program), *map(str, words)]
        return Command(argv, self.env, self.cwd, stdin, expect)


def go_offline(prepare: Callable[[], object]) -> None:
    """Fetch what is needed, then start this script again under Linux's `unshare`."""
    if "--offline" not in sys.argv:
        prepare()
        offline = ["unshare", "--net", *["--map-root-user"] * bool(os.geteuid())]
        os.execvp("unshare", [*offline, sys.executable, *sys.argv, "--offline"])

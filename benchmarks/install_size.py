"""How much `install.py` puts on the disk, and which packages take most of it. Not for Windows.

    python benchmarks/install_size.py

It installs this checkout under an empty home folder, with this user's settings for pip.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Report, cache_folder
from harness.install import ROOT

_PASSED_ON = ("PIP_", "SSL_", "REQUESTS_CA", "LANG", "HTTP", "http", "NO_PROXY", "no_proxy")


def on_disk(path):
    """In megabytes, by `du`."""
    return int(subprocess.check_output(["du", "-sk", path]).split()[0]) / 1024


def install(user):
    """Returns the environment's folder."""
    env = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    (programs := user / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    env |= {"HOME": str(user), "PATH": str(programs), "QUOTH_HOME": str(user / "store")}
    if (settings := Path.home() / ".config/pip/pip.conf").exists():
        env.setdefault("PIP_CONFIG_FILE", str(settings))
    command = [sys.executable, ROOT / "install.py", "--help"]  # so that setup changes nothing
    subprocess.run(command, env=env, cwd=user, check=True, stdout=subprocess.DEVNULL)
    return (user / ".local/bin/quoth").resolve().parents[1]


def main():
    report = Report("Install")
    with tempfile.TemporaryDirectory(dir=cache_folder()) as user:
        folder = install(Path(user))
        sizes = {path.name: on_disk(path) for path in folder.glob("lib/*/site-packages/*/")}
        largest = sorted(sizes, key=sizes.get, reverse=True)[:6]
        note = ", ".join(f"{name} {sizes[name]:.0f}" for name in largest)
        report.figure("what install.py installs", on_disk(folder), "MB", at_most=220, note=note)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())

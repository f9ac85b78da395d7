"""This checkout as a user has it: a wheel, installed in an environment of its own."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]


def cache_folder() -> Path:
    default = Path(tempfile.gettempdir(), "quoth-benchmarks")
    folder = Path(os.environ.get("QUOTHTEST_CACHE") or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def kept(name: str, make: Callable[[Path], object]) -> Path:
    """A folder of the cache, which `make` fills the first time. Half of one is never kept."""
    folder = cache_folder() / name
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            print(f"Making {name}...", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
                (draft := Path(scratch, name)).mkdir()
                make(draft)
                draft.rename(folder)
    return folder


def fingerprint(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(paths):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:12]


@cache
def installed() -> Path:
    """The folder that holds `python` and `quoth`. It is brought up to date with the source."""
    venv = cache_folder() / f"venv-{hashlib.sha256(os.fsencode(ROOT)).hexdigest()[:8]}"
    with FileLock(f"{venv}.lock"):
        return _install(venv)


def _install(venv: Path) -> Path:
    programs, stamp = venv / "bin", venv / "source"
    source = fingerprint([ROOT / "pyproject.toml", *(ROOT / "src").rglob("*")])
    if stamp.exists() and stamp.read_text(encoding="utf-8") == source:
        return programs
    print("Installing the wheel...", file=sys.stderr)
    if uv := shutil.which("uv"):
        create = [uv, "venv", "-q", "--allow-existing", "-p", sys.executable]
        install = [uv, "pip", "install", "-p", venv, "--compile-bytecode"]
        install += ["--reinstall-package", "quoth"]
    else:
        create = [sys.executable, "-m", "venv"]
        install = [programs / "pip", "install", "--disable-pip-version-check"]
    if not programs.exists():
        subprocess.run([*create, venv], check=True)
    if not uv:  # setuptools has a start-up file, which would flatter every ratio
        subprocess.run([programs / "pip", "uninstall", "-qqy", "setuptools"], check=False)
        subprocess.run([*install, "-q", "pip>=25.2"], check=False)  # as `install.py` does
    subprocess.run([*install, "-q", f"{ROOT}[server]"], check=True)
    stamp.write_text(source, encoding="utf-8")
    return programs

"""Where a store and its settings live, how files there are written, and their locks."""

import os
import sys
import time

from quoth.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from filelock import BaseFileLock


SCRATCH = "scratch"  # in the home folder: where back ends run, and nothing is captured


def find_home(given: str | os.PathLike[str] | None = None) -> str:
    chosen = given or os.environ.get("QUOTH_HOME") or os.path.join(data_folder(), "quoth")
    return os.path.abspath(os.path.expanduser(chosen))


def data_folder() -> str:
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support")
    return os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")


def cache_folder() -> str:
    """The folder for what all of a user's stores share, and can be fetched again."""
    usual = {"win32": data_folder(), "darwin": "~/Library/Caches"}.get(sys.platform, "~/.cache")
    return os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or usual)


def make_home(home: str) -> None:
    try:
        os.makedirs(home, mode=0o700, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"Cannot create {home}: {error.strerror}. Set QUOTH_HOME to a folder you can write."
        ) from error


def owner_only(path: str, flags: int) -> int:
    """An `opener` for `open` that keeps a new file from other accounts."""
    return os.open(path, flags, 0o600)


def write_private(path: str, text: "str | Iterable[str]") -> None:
    """Replace a file in one step, so that no reader sees half of it."""
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "w", encoding="utf-8", newline="", opener=owner_only) as file:
            file.writelines([text] if isinstance(text, str) else text)
        _replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def _replace(draft: str, path: str) -> None:
    """Windows refuses for as long as a reader, or a virus scanner, has either file open."""
    for _ in range(50 if sys.platform == "win32" else 0):
        try:
            return os.replace(draft, path)
        except PermissionError:
            time.sleep(0.01)
    return os.replace(draft, path)


def lock(home: str, name: str, wait: float = 2) -> "BaseFileLock":
    """A lock on a file in the home folder.

    For a `with` block. Raises TimeoutError if another keeps it; a `wait` of -1 never does.
    """
    from filelock import FileLock  # slow to import, and most callers never get this far

    return FileLock(os.path.join(home, name), timeout=wait, mode=0o600)


def is_held(home: str, name: str) -> bool:
    try:
        with lock(home, name, wait=0.1):  # long enough for another process that only looks
            return False
    except TimeoutError:
        return True


def switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() not in ("", "0", "false", "no", "off")

"""A damaged store: what is readable is copied beside it, and a person may put that in its place."""

import os
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from quoth.doors.health.status import FAULT, Finding
from quoth.errors import Invalid, QuothError
from quoth.ledger.hook_faults import clear_faults
from quoth.ledger.store import choices
from quoth.ledger.store.salvage import Salvaged, damage_in, salvage
from quoth.ledger.store.sqlite import FILE, open_store
from quoth.system import worker_client

_SIDE_FILES = ("", "-wal", "-shm")


def check_file(home: str) -> Finding | None:
    """None when it is sound. The damaged file is never written to."""
    path = os.path.join(home, FILE)
    if not (damage := damage_in(path)):
        return None
    message = f"{path} is damaged ({damage})."
    try:
        saved, copy = _salvage(home)
    except (OSError, QuothError) as error:
        return Finding(FAULT, "store", message, f"Nothing could be copied out of it: {error}")
    fix = (
        f"{saved.memories:,} memories and {saved.turns:,} turns were copied to "
        f"{copy}. `quoth doctor --use-salvage` puts that in its place "
        "and keeps the damaged file. Then `quoth sync` brings back what a server holds. "
        "Or go back to a backup: `quoth restore FILE`."
    )
    return Finding(FAULT, "store", message, fix)


def use_salvage(home: str) -> tuple[Salvaged, str]:
    """Returns what the store now holds, and where the damaged file is kept."""
    path = os.path.join(home, FILE)
    if not damage_in(path):
        raise Invalid("The store is not damaged, so it was left as it is.")
    with suppress(worker_client.NoWorker):
        worker_client.call(home, "stop", {}, timeout=2)
    saved, copy = _salvage(home)  # afresh, for whatever was written since
    kept = os.path.join(home, time.strftime(f"damaged-%Y%m%d-%H%M%S-{os.getpid()}.db"))
    for side in _SIDE_FILES:
        with suppress(FileNotFoundError):
            os.rename(path + side, kept + side)
    os.replace(copy, path)
    clear_faults(home)
    return saved, kept


def _salvage(home: str) -> tuple[Salvaged, Path]:
    """Named for the damaged file's state, so that an earlier, better copy is never replaced."""
    path = Path(home, FILE)
    copy = Path(home, f"salvaged-{path.stat().st_mtime_ns:x}.db")
    with TemporaryDirectory(dir=home) as folder:
        with closing(open_store(folder)) as db:
            saved = salvage(str(path), db)
            choices.apply(db, os.path.join(home, choices.FILE))
        Path(folder, FILE).replace(copy)
    return saved, copy

"""Doctor: every check, each fault with its fix."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator

from quoth.access.context import Context
from quoth.health import status
from quoth.health.damage import check_file
from quoth.health.report import FAULT, NOTE, OK, Finding
from quoth.health.table import CHECKS
from quoth.model.errors import QuothError
from quoth.store.sqlite import FILE
from quoth.system.switches import switched_on
from quoth.system.tables import load
from quoth.worker.drain import explain

_LEAST_FREE_MB = 50


def examine(home: str, open_context: Callable[[], Context]) -> list[Finding]:
    """The store is opened only once its file is known to be sound."""
    if damaged := check_file(home):
        return [damaged]
    try:
        ctx = open_context()
    except QuothError as error:
        return status.unreadable(home, error).problems
    findings = []
    with ctx:
        for check in CHECKS:
            try:
                findings += load(check)(ctx)
            except Exception as error:  # one check that breaks must not hide the others
                findings.append(Finding(FAULT, check.rpartition(":")[2], explain(error)))
        return findings + status.status(ctx).problems


def store(ctx: Context) -> Iterator[Finding]:
    if ctx.db.dialect != "sqlite":
        return
    path = os.path.join(ctx.home, FILE)
    yield Finding(OK, "store", f"{path} checks clean")
    if not (os.access(ctx.home, os.W_OK) and os.access(path, os.W_OK)):
        yield Finding(FAULT, "store", "It is read-only.", f"Run `chmod -R u+w {ctx.home}`.")
    others = stat.S_IRWXG | stat.S_IRWXO
    if os.name == "posix" and os.stat(path).st_mode & others and os.stat(ctx.home).st_mode & others:
        fix = f"Run `chmod -R go-rwx {ctx.home}`."
        yield Finding(FAULT, "store", "Other accounts can open it.", fix)
    if (free := shutil.disk_usage(ctx.home).free >> 20) < _LEAST_FREE_MB:
        yield Finding(FAULT, "disk", f"Only {free} MB is free.", "Free some space.")
    for name in sorted(os.listdir(ctx.home)):
        if name.startswith(("damaged-", "salvaged-")) and name.endswith(".db"):
            fix = "Delete it once nothing is missing: `forget` does not reach into it."
            yield Finding(NOTE, "store", f"{os.path.join(ctx.home, name)} is still kept.", fix)


def environment(ctx: Context) -> Iterator[Finding]:
    if switched_on("QUOTH_DISABLE"):
        message = "QUOTH_DISABLE is set, so hosts started from here have no memory."
        yield Finding(NOTE, "environment", message, "Unset it.")
    if not ctx.remembering:
        yield Finding(NOTE, "project", "It is not remembered.", "`quoth project on` changes that.")

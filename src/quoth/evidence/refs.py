"""Where git's branches point, read from its files so that no process has to be started."""

from __future__ import annotations

import os

from quoth.system.git import read_text, run_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.system.git import Checkout


def is_commit(text: str) -> bool:
    return 7 <= len(text) <= 64 and not text.strip("0123456789abcdef")


def head_commit(checkout: Checkout) -> str | None:
    head = read_text(checkout.git_dir, "HEAD")
    return head if is_commit(head) else tip(checkout, head.removeprefix("ref: "))


def tip(checkout: Checkout, ref: str) -> str | None:
    """The commit of a full ref name, such as `refs/heads/main`."""
    if os.path.isdir(os.path.join(checkout.common, "reftable")):
        name = "HEAD" if ref.endswith(".invalid") else ref
        return (run_git(checkout.root, "rev-parse", "--verify", "-q", name) or "").strip() or None
    commit = read_text(checkout.common, ref)
    if not commit:
        before, found, _ = f"{read_text(checkout.common, 'packed-refs')}\n".partition(f" {ref}\n")
        commit = before.rpartition("\n")[2] if found else ""
    return commit if is_commit(commit) else None

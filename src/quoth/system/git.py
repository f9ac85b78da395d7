"""What a folder's repository is. Files are read directly: hooks cannot wait for git."""

from __future__ import annotations

import os
import re


class Checkout:
    """A work tree. Linked worktrees of one repository share their `common` folder."""

    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        common = read_text(git_dir, "commondir") or "."
        self.common = os.path.realpath(os.path.join(git_dir, common))

    @property
    def name(self) -> str:
        folder, last = os.path.split(self.common)
        return os.path.basename(folder) if last == ".git" else last.removesuffix(".git")

    @property
    def branch(self) -> str | None:
        return self._head().partition("ref: refs/heads/")[2] or None

    def _head(self) -> str:
        head = read_text(self.git_dir, "HEAD")
        return _reftable_head(self.git_dir) if head.endswith("/.invalid") else head

    @property
    def origin(self) -> str | None:
        section = read_text(self.common, "config").partition('[remote "origin"]')[2]
        for line in section.partition("\n[")[0].splitlines():
            key, _, value = line.partition("=")
            if key.strip().lower() == "url":
                return normal_url(value.strip().strip('"'))
        return None

    def root_commit(self) -> str | None:
        roots = run_git(self.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
        return roots.split()[-1] if roots else None


def _reftable_head(git_dir: str) -> str:
    """HEAD as its file would have it, or empty if it is detached. The newest table decides.

    Names are sorted and ref blocks are not compressed, so it stands near a table's start: no
    shared prefix, its length and type in one byte, its name, and two numbers before its target.
    """
    folder = os.path.join(git_dir, "reftable")
    for name in reversed(read_text(folder, "tables.list").split()):
        try:
            with open(os.path.join(folder, name), "rb") as file:
                block = file.read(4096)
        except OSError:  # git has just compacted it
            return ""
        number = rb"[\x80-\xff]*[\x00-\x7f]"
        if found := re.search(rb"\x00(?:[ !]HEAD|#HEAD%s(%s))" % (number, number), block):
            length = -1
            for byte in found[1] or b"":
                length = (length + 1) << 7 | byte & 0x7F
            target = block[found.end() :][:length].decode("utf-8", "replace")
            return f"ref: {target}" if found[1] else ""
    return ""


def find_checkout(folder: str) -> Checkout | None:
    folder = os.path.realpath(folder)
    while True:
        marker = os.path.join(folder, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return Checkout(folder, marker)
        if linked := read_text(folder, ".git").partition("gitdir: ")[2]:
            return Checkout(folder, os.path.join(folder, linked))
        folder, last = os.path.split(folder)
        if not last:
            return None


def normal_url(url: str) -> str:
    """`host/owner/name` for any spelling of a remote, without its credentials."""
    scheme, _, rest = url.rpartition("://")
    host, slash, path = rest.partition("/")
    host = host.rpartition("@")[2]
    host = re.sub(r":\d+$", "", host) if scheme else host.replace(":", "/")
    return (host + slash + path).replace("//", "/").rstrip("/").removesuffix(".git").lower()


def run_git(folder: str, *arguments: str, timeout: float = 5) -> str | None:
    """Git's output, or None when it is missing, slow or says no."""
    import subprocess

    if os.name == "nt":  # or a repository that holds a git.exe would have it run
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def read_text(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except (OSError, ValueError):
        return ""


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

"""What a folder's git repository is. Files are read directly, since hooks cannot wait for git."""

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
        return read_text(self.git_dir, "HEAD").partition("ref: refs/heads/")[2] or None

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

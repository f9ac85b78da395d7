"""Reading a repository's history. Nothing here writes to it, or lets git reach the network."""

from __future__ import annotations

import re

from quoth.errors import Unavailable
from quoth.system.git import read_text, run_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from quoth.system.git import Checkout

MOST_COMMITS = 250_000
_SECONDS = 120
# A partial clone would fetch what it lacks, and a repository's settings could name programs.
_SETTINGS = ("-c", "protocol.allow=never", "-c", "log.showSignature=false", "--literal-pathspecs")
_PLAIN = ("--no-color", "--no-notes", "--no-ext-diff", "--no-textconv", "--encoding=UTF-8")
_FIELDS = "--format=%x00%x00%H %at %P%x00%aN%x00%B"
_BLAMED = r"(?m)^([0-9a-f]{40,64}) \d+ (\d+)(?: \d+)?\n(?:[^\t].*\n)*\t(.*)"


class Logged:
    """A commit as git gives it. A merge lists no files."""

    def __init__(self, header: str, author: str, message: str, files: list[str]) -> None:
        self.hash, authored, *self.parents = header.split()
        self.authored = float(authored) if authored.isdigit() else 0.0
        self.author = author
        self.message = message
        self.files = files


def ask(checkout: Checkout, *arguments: str) -> str | None:
    """Git's output, or None when it is missing or says no."""
    return run_git(checkout.root, *_SETTINGS, *arguments, timeout=_SECONDS)


def branch_tips(checkout: Checkout) -> dict[str, str] | None:
    """The commit of each local and `origin` branch, by full name. None if git cannot tell."""
    listed = ask(
        checkout,
        *("for-each-ref", "--format=%(refname) %(objectname)"),
        *("refs/heads", "refs/remotes/origin"),
    )
    if listed is None:
        return None
    return {name: hash for name, _, hash in (row.partition(" ") for row in listed.split("\n"))}


def reachable(
    checkout: Checkout, tips: Collection[str], without: Collection[str]
) -> Iterator[tuple[str, float]]:
    """The hash and commit time of what `tips` reach and `without` do not, newest first."""
    if not set(tips).difference(without):
        return
    options = ("--ignore-missing", "--timestamp", f"--max-count={MOST_COMMITS}")
    listed = ask(checkout, "rev-list", *options, *tips, "--not", *without, "--")
    if listed is None:
        raise _unreadable(checkout)
    for line in re.finditer(r"(\d+) (\w+)", listed):
        yield line[2], float(line[1])


def read_commits(checkout: Checkout, hashes: Sequence[str]) -> list[Logged]:
    """Those of these commits that the repository has."""
    if not hashes:
        return []
    log = ("log", "--ignore-missing", "--no-walk=unsorted", "-z", _FIELDS, *_PLAIN)
    names = ("--name-only", "--no-renames", "--root", "--no-relative")
    text = ask(checkout, *log, *names, *hashes, "--")
    if text is None:  # a clone without trees still has its messages
        text = ask(checkout, *log, *hashes, "--")
    if text is None:
        raise _unreadable(checkout)
    found, cut_off = [], set(shallow_commits(checkout))
    for entry in re.split(r"\0\0(?=[0-9a-f]{40,64} )", text)[1:]:
        header, author, message, *paths = entry.split("\0")
        commit = Logged(header, author, message, [p.removeprefix("\n") for p in paths if p.strip()])
        if commit.hash in cut_off:  # with no parent to compare with, it seems to add every file
            commit.files = []
        found.append(commit)
    return found


def shallow_commits(checkout: Checkout) -> list[str]:
    """Where a shallow clone's history stops."""
    return read_text(checkout.common, "shallow").split()


def resolve(checkout: Checkout, name: str) -> str | None:
    """The full hash of whatever git takes for a commit, such as `HEAD~2` or a tag."""
    found = ask(checkout, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
    return found.strip() if found and found.strip().isalnum() else None


def file_history(checkout: Checkout, path: str, limit: int, *, follow: bool) -> list[str]:
    """The latest commits that changed a file or folder. `follow` goes on past a file's renames."""
    options = ("--follow" if follow else "--no-follow", "--no-merges", f"--max-count={limit}")
    return (ask(checkout, "log", "--format=%H", *options, *_PLAIN, "--", path) or "").split()


def blame(
    checkout: Checkout, path: str, spans: Sequence[tuple[int, int]] = ()
) -> list[tuple[int, str | None, str]] | None:
    """Each line's number, last commit and text, as the file now stands. None if git cannot tell.

    A line that is not committed has no commit. Changes of spacing alone are passed over.
    """
    options = ["--porcelain", "-w", "--no-textconv", *(f"-L{a},{b}" for a, b in spans)]
    # The empty name drops the list that the settings give, whose file may be missing.
    options.append("--ignore-revs-file=")
    skipped = ["--ignore-revs-file=.git-blame-ignore-revs"]
    text = None
    if read_text(checkout.root, ".git-blame-ignore-revs"):
        text = ask(checkout, "blame", *options, *skipped, "--", path)
    if text is None:
        text = ask(checkout, "blame", *options, "--", path)
    if text is None:
        return None
    return [
        (int(number), hash if hash.strip("0") else None, line)
        for hash, number, line in re.findall(_BLAMED, text)
    ]


def _unreadable(checkout: Checkout) -> Unavailable:
    return Unavailable(f"Git could not read the history in {checkout.root}. Run `git fsck` there.")

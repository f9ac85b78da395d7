"""Reading a repository's history. Nothing here writes to it, or lets git reach the network."""

from __future__ import annotations

import os
import re
import time

from quoth.errors import Invalid, Unavailable
from quoth.system.git import find_checkout, is_commit, read_text, run_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from quoth.system.git import Checkout

MOST_COMMITS = 250_000
_SECONDS = 120
_EXTRA_SECONDS = 1  # for what an answer can do without
# A partial clone would fetch what it lacks, and a repository's settings could name programs.
_SETTINGS = (
    *("-c", "protocol.allow=never", "-c", "log.showSignature=false"),
    *("-c", "core.quotePath=false", "--literal-pathspecs"),
)
_PLAIN = ("--no-color", "--no-notes", "--no-ext-diff", "--no-textconv", "--encoding=UTF-8")
_FIELDS = "--format=%x00%x00%H %at %ct %P%x00%aN%x00%B"
_BLAMED = r"(?m)^([0-9a-f]{40,64}) (\d+) (\d+).*\n(?:.*\n)*?filename (.*)\n\t(.*)"
_IGNORED = ".git-blame-ignore-revs"


class Logged:
    """A commit as git gives it. A merge lists no files."""

    def __init__(self, header: str, author: str, message: str, files: list[str]) -> None:
        self.hash, authored, committed, *parents = header.split(" ")
        self.parents = list(filter(None, parents))
        self.authored = float(authored) if authored.isdigit() else 0.0
        self.committed = float(committed) if committed.isdigit() else 0.0
        self.author = author
        self.message = message
        self.files = files


class Blamed:
    """A line, and its last `commit`, if it has one. There it was line `number_then` of `path`."""

    def __init__(self, commit: str, number_then: str, number: str, path: str, text: str) -> None:
        self.commit = commit if commit.strip("0") else None
        self.number_then = int(number_then)
        self.number = int(number)
        self.path = path
        self.text = text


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


def merge_of_pull_request(checkout: Checkout, number: int) -> str | None:
    """The commit that merged or squashed it, by the subject that GitHub gives those."""
    subject = rf"^Merge pull request #{number} |\(#{number}\)$"
    log = ask(checkout, "log", "-E", f"--grep={subject}", "--format=%H %s", *_PLAIN, "--")
    rows = (row.partition(" ") for row in (log or "").split("\n"))
    return next((hash for hash, _, said in rows if re.search(subject, said)), None)


def file_history(checkout: Checkout, path: str, limit: int) -> list[str]:
    """The latest commits that changed a folder, or a file under any of its names.

    Raises Invalid for a submodule's file, and Unavailable where a partial clone cannot tell.
    """
    _require_own(checkout, path)
    follow = [] if os.path.isdir(os.path.join(checkout.root, path)) else ["--follow"]
    log = ("log", "--format=%H", "--no-merges", f"--max-count={limit}", *_PLAIN)
    text = ask(checkout, *log, *follow, "--", path)
    if text is None and _is_partial(checkout):  # finding a rename needs other files' contents
        text = ask(checkout, *log, "--", path)
        if text is None:
            raise _not_fetched(path, "git log")
    return (text or "").split()


def last_changed(checkout: Checkout, path: str) -> float:
    """When a file's last commit was authored, or 0."""
    return float(
        (ask(checkout, "log", "-1", "--format=%at", *_PLAIN, "--", path) or "").strip() or 0
    )


def has_changes(checkout: Checkout, path: str) -> bool:
    """Whether a file differs from its last commit, or has none."""
    return ask(checkout, "status", "--porcelain", "--ignored", "--", path) != ""


def blame(
    checkout: Checkout,
    path: str,
    spans: Sequence[tuple[int, int]] = (),
    deadline: float | None = None,
) -> list[Blamed] | None:
    """The lines of a file as it now stands, or those in `spans`. None if git cannot tell.

    A commit that only moved a line, or changed its spacing, is passed over. Raises as
    `file_history` does, and TimeoutError at the `deadline`, a time of `time.monotonic`.
    """

    def attempt(*more: str) -> str | None:
        seconds = _SECONDS if deadline is None else deadline - time.monotonic()
        arguments = (*_SETTINGS, "blame", *options, *more, "--", path)
        text = run_git(checkout.root, *arguments, timeout=seconds)
        if text is None and deadline is not None and time.monotonic() >= deadline:
            raise TimeoutError
        return text

    _require_own(checkout, path)
    options = ["--line-porcelain", "-w", "--no-textconv", *(f"-L{a},{b}" for a, b in spans)]
    options.append("--no-ignore-revs-file")  # the one that the settings name may be missing
    text = None
    if read_text(checkout.root, _IGNORED):
        text = attempt("-C", f"--ignore-revs-file={_IGNORED}")
    if text is None:
        text = attempt("-C")
    if text is None and _is_partial(checkout):  # finding a moved line needs other files' contents
        text = attempt()
        if text is None and ask(checkout, "ls-files", "--", path):
            raise _not_fetched(path, "git blame")
    return None if text is None else [Blamed(*fields) for fields in re.findall(_BLAMED, text)]


def earlier_changes(checkout: Checkout, lines: Sequence[Blamed], limit: int) -> list[str]:
    """The commits that changed these lines before the one commit that they are blamed on."""
    numbers = [line.number_then for line in lines if line.path == lines[0].path]
    span = f"-L{min(numbers)},{max(numbers)}:{lines[0].path}"
    options = (span, "--format=%H", "--no-patch", "--no-merges", f"--max-count={limit + 1}")
    arguments = (*_SETTINGS, "log", *options, *_PLAIN, lines[0].commit or "HEAD")
    found = (run_git(checkout.root, *arguments, timeout=_EXTRA_SECONDS) or "").split()
    return [hash for hash in found if hash != lines[0].commit and is_commit(hash)][:limit]


def _require_own(checkout: Checkout, path: str) -> None:
    """Git would say of a submodule's file that it was never committed."""
    inner = find_checkout(os.path.join(checkout.root, os.path.dirname(path)))
    if inner and inner.root.startswith(checkout.root + os.sep):
        raise Invalid(
            f"{path} is in another repository, so ask in {inner.root}."
            " `quoth sessions --file PATH` lists the sessions here that changed it."
        )


def _is_partial(checkout: Checkout) -> bool:
    names = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    return bool(ask(checkout, "config", "--get-regexp", names))


def _not_fetched(path: str, command: str) -> Unavailable:
    return Unavailable(
        f"This partial clone lacks the past of {path}, and quoth never fetches."
        f" Run `{command}` on that path once, which does, and ask again."
    )


def _unreadable(checkout: Checkout) -> Unavailable:
    return Unavailable(f"Git could not read the history in {checkout.root}. Run `git fsck` there.")

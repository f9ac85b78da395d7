"""Whether the branch that a memory was made on has been merged, in any of the usual ways."""

from __future__ import annotations

import os

from quoth.system.git import head_commit, is_commit, read_text, run_git, tip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from quoth.system.git import Checkout

_TRUNKS = ("main", "master", "trunk")
_PLACES = ("refs/heads/", "refs/remotes/origin/")
_MAX_COMMITS = 300


def trunks(checkout: Checkout) -> list[str]:
    default = read_text(checkout.common, "refs/remotes/origin/HEAD").partition(_PLACES[1])[2]
    return [default, *_TRUNKS] if default else list(_TRUNKS)


def files_to_watch(checkout: Checkout, branch: str, merged: bool) -> list[str]:
    """What must change on disk before `is_merged` can give another answer."""
    # What is merged stays merged until the branch, or the checkout, moves to other work.
    names = [branch] if merged else [branch, checkout.branch or "HEAD", *trunks(checkout)]
    refs = [place + name for name in names for place in _PLACES]
    shared = [*refs, "packed-refs", "reftable/tables.list", "worktrees"]
    return [os.path.join(checkout.git_dir, "HEAD")] + [
        os.path.join(checkout.common, name) for name in shared
    ]


def is_merged(checkout: Checkout, branch: str) -> bool | None:
    """Whether its work is in the trunk or in this checkout. None if git does not know of it."""
    last = _tip(checkout, branch) or _last_seen(checkout, branch)
    if not last:
        return None
    if _only_begun(checkout, branch):
        return False
    targets = [tip(checkout, place + name) for name in trunks(checkout) for place in _PLACES]
    others = list(filter(None, dict.fromkeys([head_commit(checkout), *targets])))
    return is_within(checkout, last, others)


def is_within(checkout: Checkout, last: str, others: Sequence[str]) -> bool | None:
    """Whether the work up to a commit is in any of the others. None if git cannot tell."""
    ahead = run_git(checkout.root, "rev-list", "-1", last, "--not", *others, "--")
    if ahead is None:
        return None
    return not ahead or any(_squashed(checkout, last, other) for other in others)


def tips_of(refs: Mapping[str, str], branch: str) -> list[str]:
    """Among commits by full ref name, those of a branch here and at `origin`."""
    return [refs[place + branch] for place in _PLACES if place + branch in refs]


def _tip(checkout: Checkout, branch: str) -> str | None:
    return tip(checkout, _PLACES[0] + branch) or tip(checkout, _PLACES[1] + branch)


def _last_seen(checkout: Checkout, branch: str) -> str | None:
    """Where a deleted branch stood when the checkout last left it."""
    before, found, _ = read_text(checkout.git_dir, "logs/HEAD").rpartition(
        f"\tcheckout: moving from {branch} to "
    )
    commit = before.rpartition("\n")[2].partition(" ")[0]
    return commit if found and is_commit(commit) else None


def _only_begun(checkout: Checkout, branch: str) -> bool:
    """A branch with no commit yet looks merged, though its work lies in another worktree."""
    log = read_text(checkout.common, f"logs/refs/heads/{branch}")
    if not log or "\n" in log:
        return False
    worktrees = run_git(checkout.root, "worktree", "list", "--porcelain") or ""
    return f"branch refs/heads/{branch}\n" in worktrees


def _squashed(checkout: Checkout, last: str, target: str) -> bool:
    """Whether every edit of the branch was made on `target` too, by a squash or a rebase."""
    plain = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--full-index")
    paths = run_git(checkout.root, "diff", "--name-only", "-z", f"{target}...{last}", "--")
    if not paths:
        return False
    ours = run_git(checkout.root, "diff", *plain, f"{target}...{last}", "--")
    log = ("--literal-pathspecs", "log", "-p", f"-{_MAX_COMMITS}", "--format=", *plain)
    theirs = run_git(checkout.root, *log, f"{last}..{target}", "--", *paths.split("\0")[:-1])
    return bool(ours and theirs) and _edits(ours or "") <= _edits(theirs or "")


def _edits(patch: str) -> set[tuple[str, str]]:
    edits, file = set(), ""
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            file = line
            edits.add((file, ""))
        elif line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- ")):
            edits.add((file, line))
    return edits

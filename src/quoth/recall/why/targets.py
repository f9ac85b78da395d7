"""What someone asks `why` about: a commit, a file, some of its lines, or a symbol in it."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from quoth.access.context import Context
from quoth.errors import Ambiguous, Invalid, NotFound
from quoth.ledger.store import commits
from quoth.memories.evidence import project_files
from quoth.memories.evidence.recheck import folder_of
from quoth.recall.sessions.listing import list_sessions
from quoth.system import git_history
from quoth.system.git import Checkout, find_checkout, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    Spans = list[tuple[int, int]]  # first and last lines


_LONGEST = 1000
_LINES = r"(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d+)?:?"
_HASH = r"[0-9a-fA-F]{4,64}"
_USAGE = "Give a commit, PATH, PATH:LINE or PATH::SYMBOL."

_SESSIONS = 60
_MOST = 40


class Files:
    """The project's folder and repository, where the caller may learn what they hold."""

    def __init__(self, ctx: Context) -> None:
        self.root = None if ctx.in_chat else folder_of(ctx, ctx.project)
        self.here = ctx.place.folder if ctx.place else self.root
        checkout = find_checkout(self.root) if self.root else None
        # A project may be a plain folder that lies inside someone's repository.
        self.checkout = checkout if checkout and checkout.root == self.root else None
        if self.root and not self.checkout and _is_bare(self.root):  # it has commits, but no files
            self.checkout, self.root = Checkout(self.root, self.root), None

    def existing(self, given: str) -> str | None:
        """The path from the root of a file or folder named from the working folder, or the root."""
        if not self.root or not self.here:
            return None
        given = os.path.expanduser(given)
        for base in (self.here, self.root):
            if os.path.exists(full := os.path.join(base, given)):
                is_root = os.path.realpath(full) == self.root
                return "." if is_root else project_files.inside(self.root, full)
        return None

    def tracked(self) -> list[str]:
        listed = git_history.ask(self.checkout, "ls-files", "-z") if self.checkout else None
        return (listed or "").split("\0")[:-1]

    def ending(self, given: str) -> str | None:
        """The one tracked file whose path ends so."""
        found = [path for path in self.tracked() if path.endswith(f"/{given}")]
        if found[1:]:
            raise Ambiguous(f"Several files end in {given}: {', '.join(found[:5])}. Name one.")
        return project_files.inside(self.root, found[0]) if found and self.root else None

    def content(self, path: str) -> bytes:
        if not self.root:
            raise Invalid("The project's files are not here. Ask in its folder, or name a commit.")
        if (content := project_files.read(self.root, path)) is None:
            raise NotFound(f"There is no file {path}. Leave out the line or symbol for its past.")
        return content

    def lines(self, path: str) -> list[str]:
        text = self.content(path).decode("utf-8-sig", "replace")
        return text.removesuffix("\n").split("\n") if text else []


class Target:
    """A `commit` by its full hash, or else a `path`, with `spans` when only some lines count."""

    def __init__(
        self, *, commit: str = "", path: str = "", spans: Spans | None = None, symbol: str = ""
    ) -> None:
        self.commit = commit
        self.path = path
        self.spans = spans or []
        self.symbol = symbol
        self.code = ""  # the text of those lines


def _is_bare(folder: str) -> bool:
    return bool(read_text(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))


def find_target(ctx: Context, files: Files, given: str) -> Target:
    """Raises Invalid, NotFound or Ambiguous. A file that exists goes before a commit's name."""
    given = given.strip().strip("`") if isinstance(given, str) else ""
    if not given or len(given) > _LONGEST or not given.isprintable():
        raise Invalid(_USAGE)
    if path := files.existing(given):
        return Target(path=path)
    if "::" in given:
        name, _, symbol = given.partition("::")
        return _symbol(files, path_of(files, name), symbol)
    if lines := re.fullmatch(_LINES, given):
        first, last = int(lines[2]), int(lines[3] or lines[2])
        return _lines(files, Target(path=path_of(files, lines[1]), spans=[(first, last)]))
    if commit := _commit(ctx, files, given):
        return Target(commit=commit)
    if re.fullmatch(rf"{_HASH}|#\d+", given) and not given.isalpha():
        raise NotFound(f"This project has no commit {given}. Fetch it, or check the hash.")
    return _lone_symbol(files, given) or Target(path=path_of(files, given))


def path_of(files: Files, given: str) -> str:
    """A path that was given, from the project's root. It may be of a file that is gone."""
    plain = given.replace("\\", "/").removeprefix("./")
    if not plain:
        raise Invalid(_USAGE)
    found = files.existing(given) or files.existing(plain) or files.ending(plain)
    return found or (project_files.inside(files.root, plain) if files.root else plain)


def _commit(ctx: Context, files: Files, given: str) -> str | None:
    if re.fullmatch(_HASH, given):
        found = commits.by_hash(ctx.db, ctx.searchable, given.lower())
        if found[1:]:
            named = "".join(f"\n  {one.hash[:12]}  {one.headline[:60]}" for one in found[:5])
            raise Ambiguous(f"{given} matches several commits; type more of it:{named}")
        if found:
            return found[0].hash
    if not files.checkout:
        return None
    if re.fullmatch(r"#\d{1,9}", given):
        return git_history.merge_of_pull_request(files.checkout, int(given[1:]))
    return git_history.resolve(files.checkout, given)


def _lines(files: Files, target: Target) -> Target:
    lines = files.lines(target.path)
    for first, last in target.spans:
        if not 1 <= first <= min(last, len(lines)):
            raise Invalid(f"{target.path} has lines 1 to {len(lines)}. Give one, or FIRST-LAST.")
    target.spans = [(first, min(last, len(lines))) for first, last in target.spans]
    target.code = "\n".join(line for a, b in target.spans for line in lines[a - 1 : b])
    return target


def _symbol(files: Files, path: str, symbol: str) -> Target:
    from quoth.memories.evidence.anchors.outline import outline  # parsers are slow to import

    parsed = outline(path, files.content(path))
    names = parsed.named(symbol)
    if names[1:]:
        raise Ambiguous(f"{path} has several of that name: {', '.join(names[:8])}. Name one.")
    if not names or not (spans := parsed.spans(names[0])):
        alike = [name for name in parsed.names() if symbol.casefold() in name.casefold()][:5]
        advice = f"Did you mean {' or '.join(alike)}?" if alike else f"Try {path}:LINE."
        raise NotFound(f"{path} defines no {symbol}. {advice}")
    return _lines(files, Target(path=path, spans=spans, symbol=names[0]))


def _lone_symbol(files: Files, given: str) -> Target | None:
    """A name that the project defines just once needs no path."""
    if not files.root or not re.fullmatch(r"\w+(?:\.\w+)?(?:\(\))?", given) or files.ending(given):
        return None
    from quoth.memories.evidence.anchors.find import anchors_for

    [found] = anchors_for(files.root, [([], [given.removesuffix("()")])])
    return _symbol(files, found[0]["path"], found[0].get("symbol") or "") if found else None


# The files that are worth asking `why` about.


@dataclass
class Choice:
    """`sessions` is how many of the latest changed the file, the last of them at `changed`."""

    path: str
    sessions: int
    changed: float | None


def files_to_choose(ctx: Context, letters: str = "") -> list[Choice]:
    """The project's files whose paths hold these words, those that sessions changed last first."""
    files, words = Files(ctx), letters.casefold().split()
    if not (root := files.root):
        return []
    sessions = list_sessions(ctx, limit=_SESSIONS)
    counts = Counter(path for session in sessions for path in session.files)
    changed = {path: session.ended for session in reversed(sessions) for path in session.files}
    inside = (path for path in counts if not os.path.isabs(path) and ".." not in path)
    paths = dict.fromkeys([*inside, *files.tracked()])
    named = (path for path in paths if all(word in path.casefold() for word in words))
    present = (path for path in named if os.path.isfile(os.path.join(root, path)))
    return [Choice(path, counts[path], changed.get(path)) for path in islice(present, _MOST)]

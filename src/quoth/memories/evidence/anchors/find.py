"""Anchors for what texts name, wherever a name means just one thing in the project."""

from __future__ import annotations

import os
import time
from functools import cached_property

from quoth.errors import Invalid
from quoth.memories.evidence import project_files
from quoth.memories.evidence.anchors.languages import SOURCE_ENDINGS
from quoth.system.git import find_checkout, run_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.payloads import Anchor
    from quoth.memories.evidence.anchors.compare import Tree

    Mentions = tuple[list[str], list[str]]

_PER_MEMORY = 3
_SEARCHED = 200  # symbols in one write
_MAX_FILES = 12  # a word in more files than this is too common to say what a memory is about
_SECONDS = 1.5


def anchors_for(root: str, named: Sequence[Mentions]) -> list[list[Anchor]]:
    """For each text's mentions, its anchors. A symbol stands in for the file that it is in."""
    names = _Names(root, [symbol for _, symbols in named for symbol in symbols])
    return [names.anchors(*mentioned) for mentioned in named]


class _Names:
    def __init__(self, root: str, symbols: list[str]) -> None:
        self.root = root
        self.words = list(dict.fromkeys(map(_last_word, symbols)))[:_SEARCHED]
        self.deadline = time.monotonic() + _SECONDS

    def anchors(self, paths: list[str], symbols: list[str]) -> list[Anchor]:
        if time.monotonic() > self.deadline:
            return []
        named = {path: file for path in paths if (file := self._file(path))}
        targets: list[tuple[str, str | None]] = []
        for symbol in (symbol for symbol in symbols if symbol not in named):
            found = self._defining(symbol, list(named.values()))
            found = found or self._defining(symbol, self._holding.get(_last_word(symbol), []))
            targets += found if len(found) == 1 else []
        targets += [(file, None) for file in named.values() if file not in dict(targets)]
        anchors = []
        for target in list(dict.fromkeys(targets))[:_PER_MEMORY]:
            try:
                anchors.append(self.tree.anchor(*target))
            except Invalid:
                continue
        return anchors

    def _file(self, path: str) -> str | None:
        root = self.root
        if not os.path.isfile(os.path.join(root, path)):
            same_name = self._by_name.get(path.rpartition("/")[2], ())
            found = [file for file in same_name if file.endswith(f"/{path}")]
            if len(found) != 1 or not os.path.isfile(os.path.join(root, found[0])):
                return None
            path = found[0]
        try:
            return project_files.inside(root, path)
        except Invalid:
            return None

    def _defining(self, symbol: str, paths: list[str]) -> list[tuple[str, str]]:
        found = []
        for path in paths if len(paths) <= _MAX_FILES else ():
            try:
                found += [(path, name) for name in self.tree.outline(path).named(symbol)]
            except Invalid:
                continue
        return found

    @cached_property
    def tree(self) -> Tree:
        """Loaded only once a name has led to a file, since parsers are slow to import."""
        from quoth.memories.evidence.anchors.compare import Tree

        tree: Tree = Tree(self.root)
        return tree

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._git("ls-files", "-z", "-co", "--exclude-standard").split("\0"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    @cached_property
    def _holding(self) -> dict[str, list[str]]:
        """The source files in which each word occurs."""
        words = [part for word in self.words for part in ("-e", word)]
        search = ("grep", "-zowFI", "--untracked", "--no-color", "--no-line-number", "--no-column")
        listed = self._git(*search, *words, "--", *(f"*.{ending}" for ending in SOURCE_ENDINGS))
        found: dict[str, list[str]] = {}
        for line in dict.fromkeys(listed.splitlines()):
            path, _, word = line.partition("\0")
            found.setdefault(word, []).append(path)
        return found

    def _git(self, *arguments: str) -> str:
        if not find_checkout(self.root):
            return ""
        return run_git(self.root, *arguments, timeout=_SECONDS) or ""


def _last_word(symbol: str) -> str:
    return symbol.replace(":", ".").strip(".").rpartition(".")[2]

"""Making an anchor, and comparing it with today's code and the commits since.

An anchor is `{id, path, symbol, fingerprint, content, commit}`: the fingerprint ignores layout,
`content` is a digest of the file's bytes, and `commit` is where the checkout stood.
"""

import os
import time
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from quoth.errors import Invalid
from quoth.ledger.payloads import Anchor, FileFact
from quoth.ledger.records import derive_id
from quoth.memories.evidence import facts, project_files
from quoth.memories.evidence.anchors.outline import Outline, outline
from quoth.memories.evidence.facts import format_of
from quoth.system.git import find_checkout, head_commit, is_commit, run_git

_MAX_CANDIDATES = 200
_RENAMES = 3  # of one file, one after another

_SECONDS = 0.4  # for all the anchors of one delivery
_COMMITS = 10

Finding = tuple[dict[str, Any], list[str]]  # what was found, and the paths it depends on


class Tree:
    """A project's files as they are now. Each is read and parsed once."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._contents: dict[str, bytes | None] = {}
        self._outlines: dict[str, Outline] = {}
        self._anchors: dict[tuple[str, str | None], Anchor] = {}
        self._changes: dict[str, tuple[dict[str, str], list[str]]] = {}

    def content(self, path: str) -> bytes | None:
        if path not in self._contents:
            self._contents[path] = project_files.read(self.root, path)
        return self._contents[path]

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self._outlines[path] = outline(path, self.content(path) or b"")
        return self._outlines[path]

    def anchor(self, path: str, symbol: str | None = None) -> Anchor:
        """A new anchor. Raises Invalid unless the file defines just one such symbol."""
        name = self._full_name(path, symbol) if symbol else None
        if (path, name) not in self._anchors:
            content = derive_id(self.content(path))
            self._anchors[path, name] = {
                "id": derive_id(path, name, content, self._commit),
                "path": path,
                "symbol": name,
                "fingerprint": self.outline(path).fingerprint(name),
                "content": content,
                "commit": self._commit,
            }
        return self._anchors[path, name]

    def follow(self, anchor: Anchor) -> tuple[str, str]:
        """Whether it is `unchanged`, `changed` or `gone`, and the path where it now is."""
        path = anchor["path"]
        if state := self._compare(anchor, path):
            return state, path
        renamed, touched = self._changes_since(anchor.get("commit") or "")
        moved = renamed.get(path) or self._renamed_on_the_way(anchor.get("commit") or "", path)
        if moved and (state := self._compare(anchor, moved)):
            return state, moved
        ending = path.rpartition(".")[2] if "." in path else ""
        alike = [other for other in touched if other != path and other.endswith(ending)]
        alike.sort(key=lambda other: other.rpartition("/")[2] != path.rpartition("/")[2])
        for other in alike[:_MAX_CANDIDATES]:
            try:
                if self._compare(anchor, other) == "unchanged":
                    return "unchanged", other
            except Invalid:
                continue
        return "gone", path

    def _renamed_on_the_way(self, since: str, path: str) -> str | None:
        """Where commits took a file that has changed too much for one diff to recognise it."""
        for _ in range(_RENAMES if is_commit(since) else 0):
            if self.content(path) is not None:
                break
            last = ("--literal-pathspecs", "rev-list", "-1", f"{since}..HEAD", "--", path)
            if not (since := (run_git(self.root, *last) or "").strip()):
                return None
            diff = (
                "diff",
                "--name-status",
                "-z",
                "-M",
                "--diff-filter=R",
                f"{since}^",
                since,
                "--",
            )
            fields = (run_git(self.root, *diff) or "").split("\0")
            if not (path := dict(zip(fields[1::3], fields[2::3], strict=True)).get(path, "")):
                return None
        return path

    def _compare(self, anchor: Anchor, path: str) -> str | None:
        content, symbol = self.content(path), anchor.get("symbol")
        if content is None:
            return None
        if derive_id(content) == anchor.get("content"):
            return "unchanged"
        # Parsing is slow, and most files do not even have the word.
        if symbol and not format_of(path) and symbol.split(".")[-1].encode() not in content:
            return None
        now = self.outline(path).fingerprint(symbol)
        return now and ("unchanged" if now == anchor["fingerprint"] else "changed")

    def _full_name(self, path: str, symbol: str) -> str:
        names = self.outline(path).named(symbol)
        if len(names) > 1:
            raise Invalid(f"{path} has several of {symbol}. Choose one: {', '.join(names)}.")
        if not names:
            close = get_close_matches(symbol, self.outline(path).names(), n=1)
            hint = f"Did you mean {close[0]}?" if close else "Name the file alone."
            raise Invalid(f"{path} defines no {symbol}. {hint}")
        return names[0]

    @cached_property
    def _commit(self) -> str | None:
        checkout = find_checkout(self.root)
        return head_commit(checkout) if checkout else None

    def _changes_since(self, commit: str) -> tuple[dict[str, str], list[str]]:
        """The files renamed since a commit, and all those added or edited, committed or not."""
        if commit not in self._changes:
            diff = ("diff", "--name-status", "-z", "-M", "--diff-filter=AMR", commit, "--")
            listed = run_git(self.root, *diff) if is_commit(commit) else None
            # With no commit to compare with, any file may be the one.
            which = ["--others", "--exclude-standard"] + (["--cached"] if listed is None else [])
            touched = (run_git(self.root, "ls-files", "-z", *which) or "").split("\0")[:-1]
            renamed, fields = {}, iter((listed or "").split("\0")[:-1])
            for status in fields:
                old = new = next(fields)
                if status.startswith("R"):
                    new = renamed[old] = next(fields)
                touched.append(new)
            self._changes[commit] = renamed, touched
        return self._changes[commit]


class History:
    def __init__(self, root: str) -> None:
        self.root = root
        self._left = _SECONDS

    def changed_by(self, anchor: Anchor, path: str) -> str | None:
        """The commit from which on it differs. None if that is not committed, or not found."""
        since, began = anchor.get("commit") or "", time.monotonic()
        if self._left <= 0 or not is_commit(since) or path != anchor["path"]:
            return None
        try:
            log = ("--literal-pathspecs", "rev-list", f"-{_COMMITS}", f"{since}..HEAD", "--", path)
            commits, found = (run_git(self.root, *log, timeout=1) or "").split(), None
            for commit in commits:
                text = run_git(self.root, "cat-file", "blob", f"{commit}:./{path}", timeout=1)
                if text is None or time.monotonic() - began > self._left:
                    return None
                then = outline(path, text.encode()).fingerprint(anchor.get("symbol"))
                if then == anchor["fingerprint"]:
                    return found
                found = commit
            return found if len(commits) < _COMMITS else None
        except Invalid:
            return None
        finally:
            self._left -= time.monotonic() - began


class Inspection:
    def __init__(self, root: str) -> None:
        self.tree = Tree(root)
        self.history = History(root)
        self.checkout = find_checkout(root)

    def anchor(self, anchor: Anchor) -> Finding:
        try:
            state, path = self.tree.follow(anchor)
        except Invalid:  # it has grown too large, or become a link to somewhere else
            return {"state": "changed"}, [anchor["path"]]
        found = {"state": state} | ({"path": path} if path != anchor["path"] else {})
        watched = [anchor["path"], path]
        if state == "gone":  # it may yet turn up under another name
            watched += [".", os.path.dirname(path), *self._in_git("index")]
        elif state == "changed" and (commit := self.history.changed_by(anchor, path)):
            found["changed_by"] = commit
        elif state == "changed":  # it may yet be committed
            watched += self._in_git("logs/HEAD")
        return found, watched

    def fact(self, claim: FileFact) -> Finding:
        try:
            objection = facts.objection(self.tree.root, claim)
        except Invalid:
            objection = "the file can no longer be read"
        return {"objection": objection}, [claim["path"]]

    def _in_git(self, name: str) -> list[str]:
        return [os.path.join(self.checkout.git_dir, name)] if self.checkout else []

"""Looking at a project's files again. `delivery` loads this only when one of them has changed."""

import os
from typing import Any

from quoth.evidence import facts
from quoth.evidence.anchors import Anchor, Tree
from quoth.evidence.history import History
from quoth.model.errors import Invalid
from quoth.system.git import find_checkout

Finding = tuple[dict[str, Any], list[str]]  # what was found, and the paths it depends on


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

    def fact(self, claim: facts.Claim) -> Finding:
        try:
            objection = facts.objection(self.tree.root, claim)
        except Invalid:
            objection = "the file can no longer be read"
        return {"objection": objection}, [claim["path"]]

    def _in_git(self, name: str) -> list[str]:
        return [os.path.join(self.checkout.git_dir, name)] if self.checkout else []

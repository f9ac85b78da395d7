"""Looking at a project's files again. `delivery` loads this only when one of them has changed."""

import os
from typing import Any

from quoth.evidence import facts
from quoth.evidence.anchors import Anchor, Tree
from quoth.model.errors import Invalid
from quoth.system.git import find_checkout

Finding = tuple[dict[str, Any], list[str]]  # what was found, and the paths it depends on


class Inspection:
    def __init__(self, root: str) -> None:
        self.tree = Tree(root)

    def anchor(self, anchor: Anchor) -> Finding:
        try:
            state, path = self.tree.follow(anchor)
        except Invalid:  # it has grown too large, or become a link to somewhere else
            state, path = "changed", anchor["path"]
        watched = [anchor["path"], path]
        if state == "gone":  # it may yet turn up under another name
            checkout = find_checkout(self.tree.root)
            watched += [".", os.path.dirname(path)]
            watched += [os.path.join(checkout.git_dir, "index")] if checkout else []
        return {"state": state} | ({"path": path} if path != anchor["path"] else {}), watched

    def fact(self, claim: facts.Claim) -> Finding:
        try:
            objection = facts.objection(self.tree.root, claim)
        except Invalid:
            objection = "the file can no longer be read"
        return {"objection": objection}, [claim["path"]]

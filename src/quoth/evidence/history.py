"""Which commit changed anchored code. It is only a help, so it gets little time."""

import time

from quoth.evidence.anchors import Anchor
from quoth.evidence.outline import outline
from quoth.evidence.refs import is_commit
from quoth.model.errors import Invalid
from quoth.system.git import run_git

_SECONDS = 0.4  # for all the anchors of one delivery
_COMMITS = 10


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

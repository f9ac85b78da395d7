"""The files that are worth asking `why` about."""

import os
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from quoth.access.context import Context
from quoth.recall.sessions.listing import list_sessions
from quoth.recall.why.targets import Files

_SESSIONS = 60
_MOST = 40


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

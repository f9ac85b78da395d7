"""Which rows of a search index make one exchange."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


def extended(openers: Rows, columns: Mapping[str, NDArray[Any]], opens: NDArray[np.bool_]) -> Rows:
    """For each row, the first row of its exchange. `openers` has that for the rows known before.

    Rows are placed by time, since a subagent's turns arrive after those that followed them.
    Only the sessions that have grown are gone through.
    """
    session = columns["session"]
    grown = np.zeros(int(session.max()) + 1, bool)
    grown[session[len(openers) :]] = True
    rows = np.flatnonzero(grown[session])
    rows = rows[np.lexsort((columns["seq"][rows], columns["time"][rows], session[rows]))]
    starts = opens[rows] | (np.diff(session[rows], prepend=-1) != 0)
    found = np.concatenate([openers, np.empty(len(session) - len(openers), np.intp)])
    found[rows] = rows[starts][np.cumsum(starts) - 1]
    return found

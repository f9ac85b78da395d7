"""Arguments that take one value or several."""

import os
from collections.abc import Iterable

Path = str | os.PathLike[str]
Several = Path | Iterable[Path]


def listed(given: Several) -> list[str]:
    """One text or path where several are taken is a list of one, never of its letters."""
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]

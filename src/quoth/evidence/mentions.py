"""The files and symbols that a text names. This only spots them; `naming` looks them up."""

from __future__ import annotations

import re

_PATH = r"(?<![\w/:@.-])(?:[\w.@/-]*\w\.[A-Za-z]\w{0,9}|[\w.-]+(?:/[\w.-]*\w)+|\w+file)(?![\w/])"
# In backticks, called, or written as no word is: snake_case, camelCase, TwoWords, A_CONSTANT.
_SYMBOL = (
    r"`([A-Za-z_][\w.:]{2,80})(?:\(\))?`|(?<![\w./-])([A-Za-z_][\w.]{2,80})\(\)"
    r"|(?<![\w./-])((?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))\w{4,80}(?:\.\w+)?)(?![\w/-])"
)
_LOOKED_AT = 2000


def mentions(text: str) -> tuple[list[str], list[str]]:
    """What could be paths, and what could be symbols."""
    text = text[:_LOOKED_AT]
    if not re.search(r"[`_/]|\.\w|\(\)|[a-z][A-Z]|\wfile", text):
        return [], []
    paths = [path.removeprefix("./") for path in re.findall(_PATH, text)]
    symbols = ["".join(groups) for groups in re.findall(_SYMBOL, text)]
    return list(dict.fromkeys(paths)), list(dict.fromkeys(symbols))

"""Settings, from `config.toml` in the home folder and from nowhere else."""

from __future__ import annotations

import json
import os

from quoth.model.errors import Invalid
from quoth.system.home import make_home, write_private
from quoth.system.settings import DEFAULTS, checked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Config = dict[str, Any]

FILE = "config.toml"
_PARSED = "config.cache"


def load_config(home: str) -> Config:
    """Every setting by its dotted name, the defaults filled in."""
    return {**DEFAULTS, **chosen_settings(home)}


def chosen_settings(home: str) -> Config:
    """The settings that the file names.

    Importing a TOML parser costs as much as starting Python, so the parsed form is kept
    beside the file and used for as long as the file's text is the same.
    """
    text = _read(os.path.join(home, FILE))
    if not text:
        return {}
    cache = os.path.join(home, _PARSED)
    parsed_text, _, parsed = _read(cache).rpartition("\n")
    if parsed_text != text:
        parsed = json.dumps(_parse(text, os.path.join(home, FILE)))
        try:
            write_private(cache, f"{text}\n{parsed}")
        except OSError:
            pass  # a read-only home is only slower
    return dict(json.loads(parsed))


def set_config(home: str, name: str, value: Any) -> None:
    """Change one setting, or unset it with None. The file's comments and order stay."""
    import tomlkit

    if value is not None:
        checked({name: value})  # here, or the error would blame a line that was never written
    path = os.path.realpath(os.path.join(home, FILE))
    text = _read(path)
    _parse(text, path)
    document = tomlkit.parse(text)
    *sections, last = name.split(".")
    table: Any = document
    for section in sections:
        table = table.setdefault(section, tomlkit.table())
    if value is None:
        table.pop(last, None)
    else:
        table[last] = value
    text = tomlkit.dumps(document)
    _parse(text, path)
    make_home(home)
    write_private(path, text)


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise Invalid(f"Cannot read {path}: {error}. Save it as UTF-8 text.") from error


def _parse(text: str, path: str) -> Config:
    import tomllib

    try:
        return checked(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, Invalid) as error:
        raise Invalid(f"{path}: {error} Mend that line, or delete it for the default.") from error

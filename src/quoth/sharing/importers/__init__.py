"""Every format that `quoth import` reads, and where each product keeps its store.

An entry names a function `(ctx, source, options) -> Report`, and says what `source` is.
"""

import os
from pathlib import Path

from quoth.errors import Invalid
from quoth.sharing.importers.source import read_json

FORMATS: dict[str, tuple[str, str]] = {
    # quoth's own
    "quoth": ("quoth_export:import_ledger", "a file from `quoth export`"),
    # Other products
    "daimon": ("daimon:read", "its checkpoints folder"),
    "kiokuko": ("kiokuko:read", "kiokuko.db or a JSON export"),
    "yaucca": ("yaucca:read", "yaucca.db or its URL"),
    "haeres": ("haeres:read", "its board folder"),
    "letta": ("letta:read", "an .af file or its URL"),
    "claude-mem": ("claude_mem:read", "claude-mem.db"),
    "claude-memory": ("claude_memory:read", "~/.claude or one memory folder"),
}


def find_stores() -> list[tuple[str, Path]]:
    """(format, path) for each."""
    home = Path.home()
    claude = _folder("CLAUDE_CONFIG_DIR", home / ".claude")
    daimon = _folder("DAIMON_CHECKPOINT_DIR", _daimon_folder(home / ".daimon"))
    acta = _folder("ACTA_DIR", home / "notes" / "ACTA")
    claude_mem = _folder("CLAUDE_MEM_DATA_DIR", _claude_mem_folder(home / ".claude-mem"))
    hermes = _folder("HERMES_HOME", home / ".hermes")
    signs = (
        ("daimon", daimon, "*.json"),
        ("kiokuko", hermes / "kiokuko", "kiokuko.db"),
        ("haeres", acta, "*.md"),
        ("claude-mem", claude_mem, "claude-mem.db"),
        ("claude-memory", claude / "projects", "*/memory/*.md"),
    )
    return [(format, folder) for format, folder, sign in signs if any(folder.glob(sign))]


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _daimon_folder(home: Path) -> Path:
    settings = home / "env"
    for line in (
        settings.read_text("utf-8-sig", "replace").splitlines() if settings.is_file() else ()
    ):
        name, _, value = line.strip().removeprefix("export ").partition("=")
        if name.strip() == "DAIMON_CHECKPOINT_DIR" and value:
            return Path(value.strip().strip("'\""))
    return home / "checkpoints"


def _claude_mem_folder(home: Path) -> Path:
    try:
        settings = read_json(home / "settings.json")
        return Path({**settings.get("env", {}), **settings}["CLAUDE_MEM_DATA_DIR"])
    except (OSError, Invalid, AttributeError, KeyError, TypeError):
        return home

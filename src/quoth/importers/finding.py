"""The stores of other products that are on this machine, where each keeps its own."""

import os
from pathlib import Path

from quoth.importers.opening import read_json
from quoth.model.errors import Invalid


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

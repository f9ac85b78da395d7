"""Switching off Claude Code's built-in memory. Only ever done when the user says so."""

from pathlib import Path

from quoth.hosts.files import Part, json_part
from quoth.hosts.wiring.claude_code import ClaudeCode

_SETTING = "autoMemoryEnabled"


def switch() -> Part:
    part = json_part(
        ClaudeCode().settings,
        "the switch that turns off its own memory",
        lambda settings: settings.update({_SETTING: False}),
        lambda settings: settings.pop(_SETTING, None),
    )
    part.backed_up = False  # the backup from before the hooks must stay as it is
    return part


def receipt(home: str) -> Path:
    """There if quoth made the switch, so that `setup --remove` never undoes the user's own."""
    return Path(home, "claude-memory-off")

"""A checkpoint's facts in words. `capture.recap` describes its `data`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def outcome_of(data: dict[str, Any], files: int, commits: int, *, names: bool = False) -> str:
    """The latest files and commits, the last test run, and whether the session was cut off."""
    parts = []
    if changed := list(data["changed"])[::-1]:
        shown = [_tail(path) if names else path for path in changed[:files]]
        more = "others" if data.get("more_changed") else f"{len(changed) - len(shown)} more"
        parts.append(f"Changed {', '.join(shown)}" + f" and {more}" * (more != "0 more"))
    if made := [commit["text"] for commit in data["commits"]]:
        earlier = f" (and {len(made) - commits} earlier)" * (len(made) > commits)
        parts.append(f"Committed {'; '.join(made[-commits:])}{earlier}")
    if tests := data.get("tests"):
        command = tests["text"].partition(" 2>&1")[0].partition(" | ")[0]
        command = command if len(command) <= 70 and "\n" not in command else ""
        run = f"Last test run {tests['outcome']}" + f" (`{command}`)" * bool(command)
        parts.append(run + ", before the last edits" * bool(tests.get("stale")))
    if data.get("cut_off"):
        parts.append("Cut off before the agent had finished")
    if data.get("branch") and not names:
        parts.append(f"On branch {data['branch']}")
    return "".join(f"{part.rstrip('.')}. " for part in parts).strip()


def _tail(path: str) -> str:
    """A path short enough for a briefing: as it is, or its last two parts."""
    parts = path.replace("\\", "/").split("/")
    fits = len(parts) <= 2 or (len(path) <= 56 and parts[0])
    return path if fits else "/".join(["…", *parts[-2:]])

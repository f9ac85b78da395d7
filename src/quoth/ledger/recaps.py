"""One sentence on a checkpoint's changed files, commits and last test run."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.payloads import RecapData


def outcome_of(data: RecapData, files: int, commits: int, *, names: bool = False) -> str:
    """The latest files and commits, the last test run, and whether the session was cut off."""
    parts = []
    if changed := list(data["changed"])[::-1]:
        shown = [_tail(path) if names else path for path in changed[:files]]
        more = "others" if data.get("more_changed") else f"{len(changed) - len(shown)} more"
        parts.append(f"Changed {', '.join(shown)}" + (f" and {more}" if more != "0 more" else ""))
    if made := [commit["text"] for commit in data["commits"]]:
        earlier = f" (and {len(made) - commits} earlier)" if len(made) > commits else ""
        parts.append(f"Committed {'; '.join(made[-commits:])}{earlier}")
    if tests := data.get("tests"):
        command = tests["text"].partition(" 2>&1")[0].partition(" | ")[0]
        command = command if len(command) <= 70 and "\n" not in command else ""
        run = f"Last test run {tests['outcome']}" + (f" (`{command}`)" if command else "")
        parts.append(run + (", before the last edits" if tests.get("stale") else ""))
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

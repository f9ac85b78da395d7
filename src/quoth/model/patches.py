"""The patch format that Codex and OpenCode give their models."""


def patched_paths(patch: str) -> list[str]:
    """The files that an `apply_patch` text adds, changes, moves or deletes."""
    headings = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
    lines = (line.strip() for line in patch.splitlines() if line.startswith(headings))
    return [line.partition(": ")[2] for line in lines]

"""Copilot's tools, which have one name in the CLI, another in its hooks and a third in VS Code."""

from __future__ import annotations

from quoth.hosts.dialect import text_at
from quoth.hosts.transcripts.tool_steps import patched_paths

ACTIONS = {
    **dict.fromkeys(("Bash", "bash", "powershell", "local_shell", "run_in_terminal"), "shell"),
    **dict.fromkeys(("Edit", "Write", "edit", "create", "apply_patch"), "edit"),
    **dict.fromkeys(("create_file", "insert_edit_into_file", "edit_notebook_file"), "edit"),
    **dict.fromkeys(("replace_string_in_file", "multi_replace_string_in_file"), "edit"),
    **dict.fromkeys(("Read", "view", "read_file"), "read"),
    **dict.fromkeys(("Grep", "grep", "rg", "grep_search"), "search"),
}


def paths_in(given: object) -> list[str]:
    """The files that a tool's input names. The CLI gives a patch as bare text."""
    if not isinstance(given, dict):
        return patched_paths(given) if isinstance(given, str) else []
    edits = [given, *(given.get("replacements") or ())]
    named = [text_at(edit, "path", "filePath", "file_path") for edit in edits]
    patched = patched_paths(text_at(given, "input", "patch"))
    return list(dict.fromkeys(filter(None, named + patched)))


def without_status(output: str) -> tuple[str, bool | None]:
    """A shell's output less the CLI's last line, and whether that line tells of a failure."""
    rest, _, last = output.rpartition("\n")
    before, found, code = last.rpartition(" with exit code ")
    if not (found and before.startswith("<") and code.endswith(">")):
        return output, None
    return rest, code != "0>"

"""The calls inside an `exec` script, for the versions of Codex that record them nowhere else."""

from __future__ import annotations

import json
import re

from quoth.hosts.transcripts.messages import suffixed
from quoth.hosts.transcripts.tool_steps import patched_paths, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from quoth.hosts.transcripts.reader import Message, Position

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
# Strings and comments are matched too, so that nothing inside one is taken for code.
_TOKEN = (
    rf"""(?s)(?:\b|["'])(?:cmd|command)["']?\s*:\s*(?:String\.raw)?(?P<command>{_STRING})"""
    rf"|(?P<string>{_STRING})|//[^\n]*|\btools\.(?P<tool>\w+)\s*\("
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_SHELLS = ("exec_command", "shell_command", "shell")


def steps_of(
    script: str, output: str, position: Position, recorded: Container[str]
) -> Iterator[Message]:
    """A step for each call. `recorded` has `commands`, `patches` or `mcp` if events give those.

    A script prints what it likes, so an outcome is known only where it printed the exit code.
    """
    tokens = list(re.finditer(_TOKEN, script))
    tools = [token["tool"] for token in tokens if token["tool"]]
    head, _, body = output.partition("Output:\n")
    if "commands" not in recorded and any(tool in _SHELLS for tool in tools):
        commands = [_value(token["command"]) for token in tokens if token["command"]]
        results = _results(body)
        for number, command in enumerate(commands):
            outcome, printed = results[number] if len(results) == len(commands) else ("", body)
            at = suffixed(position, f"command{number}")
            yield from tool_step("shell", command=command, output=printed, outcome=outcome, **at)
        if not commands:  # it computes them, so the script is all that there is to keep
            at = suffixed(position, "script")
            yield from tool_step("exec", command=script, output=body, outcome="", **at)
    if "patches" not in recorded and "apply_patch" in tools:
        patches = "\n".join(_value(token["string"]) for token in tokens if token["string"])
        yield from tool_step(
            "apply_patch",
            changed=patched_paths(patches),
            output=body,
            outcome="failed" if head.startswith("Script failed") else "ok",
            **suffixed(position, "patch"),
        )
    for tool in dict.fromkeys(tools):
        has_event = tool.startswith("mcp__") and "mcp" in recorded
        if not has_event and tool not in (*_SHELLS, "apply_patch", "write_stdin"):
            yield from tool_step(tool, outcome="", **suffixed(position, tool))


def _results(output: str) -> list[tuple[str, str]]:
    """The outcome and output of each result that the script printed whole."""
    found = []
    for line in output.splitlines():
        if line.startswith("{") and '"exit_code"' in line:
            try:
                result = json.loads(line)
            except ValueError:
                continue
            if isinstance(code := result.get("exit_code"), int):
                found.append(("failed" if code else "ok", str(result.get("output", ""))))
    return found


def _value(literal: str) -> str:
    """What a JavaScript string literal stands for."""
    return re.sub(r"(?s)\\(?:u([0-9a-fA-F]{4})|(.))", _unescaped, literal[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

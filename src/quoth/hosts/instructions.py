"""`quoth wire`: a managed block in the instruction files of a repository."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from quoth.hosts.setup import chosen_hosts
from quoth.model.errors import Invalid

_BEGIN, _END = b"<!-- quoth:begin -->", b"<!-- quoth:end -->"
# It names no agent, since the file is shared with people whose agents are their own.
_BLOCK = b"""\
## Memory

This project keeps its memory in quoth; `quoth wire` manages this section. If quoth is not
installed, skip it. Use the quoth MCP tools where you have them, else the commands.

- With no quoth briefing in your context, start with `quoth brief`.
- Run `quoth search "words"` before you redo research or ask what the user may have said already.
- Store what the repository cannot tell: `quoth remember "text" --kind decision`, or `gotcha`,
  `lesson`, `todo`. Give a decision its reason.
- `quoth close ID` what is done, and `quoth supersede ID "text"` what has changed.
"""
_MANAGED = re.compile(rb"(?ms)(?:^|(?<=\A\xef\xbb\xbf))%b.*?^%b" % (_BEGIN, _END))


def wire(root: str, hosts: Iterable[str] = (), *, remove: bool = False) -> dict[str, str]:
    """What became of each file: added, updated, unchanged, removed or absent."""
    planned = {path: _edited(path, remove) for path in _files(Path(root), list(hosts))}
    for path, (outcome, content) in planned.items():
        if outcome == "removed" and not content and path.read_bytes().endswith(b"\n"):
            path.unlink()  # `wire` made it
        elif outcome not in ("unchanged", "absent"):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
    return {str(path): outcome for path, (outcome, _) in planned.items()}


def _files(root: Path, hosts: list[str]) -> list[Path]:
    """Those of the named hosts. With no names: AGENTS.md, and any other host's that is there."""
    read = [wiring.instruction_file(root) for wiring in chosen_hosts(hosts, even_absent=True)]
    paths = [path for path in read if path and (hosts or path.exists())]
    if hosts and not paths:
        raise Invalid("That host reads no instruction file. `quoth setup` gives it the MCP server.")
    real = [
        Path(os.path.realpath(path)) for path in ([] if hosts else [root / "AGENTS.md"]) + paths
    ]
    for path in real:
        if not path.is_relative_to(os.path.realpath(root)):
            raise Invalid(
                f"An instruction file leads out of the project, to {path}. Edit it yourself."
            )
    return list(dict.fromkeys(real))


def _edited(path: Path, remove: bool) -> tuple[str, bytes]:
    """Taking the block out gives back the bytes from before it was put in."""
    old = path.read_bytes() if path.exists() else b""
    if old.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Invalid(f"{path} is saved as UTF-16, and was left as it is. Save it as UTF-8.")
    found = _MANAGED.search(old)
    if (_BEGIN in old or _END in old) and (not found or found[0].count(_BEGIN) > 1):
        raise Invalid(f"{path} has only one of the marks around quoth's block. Delete that line.")
    lines = (found[0] if found else old).rpartition(b"\n")[0]
    line_end = b"\r\n" if lines.endswith(b"\r") else b"\n"
    block = (_BEGIN + b"\n" + _BLOCK + _END).replace(b"\n", line_end)
    if not found and remove:
        return "absent", old
    if not found:
        # The block ends its last line only if the file did, which tells removal what to take.
        gap = line_end if old else b""
        ended = old.endswith(b"\n") or not path.exists()
        return "added", old + gap + block + line_end if ended else old + 2 * gap + block
    head, tail = old[: found.start()], old[found.end() :]
    if not remove:
        return "unchanged" if found[0] == block else "updated", head + block + tail
    if head.endswith(2 * line_end):
        head = head.removesuffix(line_end if tail else 2 * line_end)
    return "removed", head + tail.removeprefix(line_end)

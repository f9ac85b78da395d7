"""Two invented Claude Code sessions on a bakery's web shop, for `quoth demo`."""

from __future__ import annotations

import json
import os
import time
from typing import Any

from quoth.model.times import DAY, to_iso

# (speaker, text), or (tool, its input, its output, whether it failed).
_Step = tuple[str, str] | tuple[str, dict[str, Any], str, bool]


def _tasks(*statuses: str) -> _Step:
    texts = ("Reject pickups on closed days", "Show the next open day in the error message")
    todos = [{"content": t, "status": s} for t, s in zip(texts, statuses, strict=True)]
    return "TodoWrite", {"todos": todos}, "", False


_INVOICES: list[_Step] = [
    ("user", "Some invoices are a cent off. Find out why. Never edit the generated client."),
    ("Bash", {"command": "pytest tests/test_invoice.py"}, "assert 1299 == 1300\n1 failed", True),
    ("Edit", {"file_path": "shop/invoice.py"}, "", False),
    ("Bash", {"command": "pytest tests/test_invoice.py"}, "9 passed", False),
    (
        "Bash",
        {"command": "git commit -am 'Round VAT once for each invoice'"},
        "[main 4c1d9ab] Round VAT once for each invoice",
        False,
    ),
    (
        "assistant",
        "VAT was rounded on every line, so long invoices drifted by a cent. "
        "It is now rounded once, on the total, as the tax office requires.",
    ),
]
_PICKUPS: list[_Step] = [
    (
        "user",
        "Customers can book a pickup on Mondays, when we are closed. Please stop that. "
        "The staging database is postgres://shop:rye-and-spelt@staging.example.com/shop. "
        "From now on, keep all times in the bakery's own time zone.",
    ),
    _tasks("in_progress", "pending"),
    ("Edit", {"file_path": "shop/pickup.py"}, "", False),
    _tasks("completed", "in_progress"),
    ("Bash", {"command": "pytest tests/test_pickup.py"}, "FAILED test_message\n1 failed", True),
    (
        "assistant",
        "Pickups on closed days are now rejected. One test still fails, because the error "
        "message does not name the next open day yet.",
    ),
]


def write_sample(folder: str) -> list[str]:
    """Write the sessions into a folder, dated a little before now. Returns their paths."""
    paths = []
    for name, days_ago, steps in (("invoices", 3, _INVOICES), ("pickups", 1, _PICKUPS)):
        rows = [row for number, step in enumerate(steps) for row in _rows(str(number), step)]
        paths.append(os.path.join(folder, f"{name}.jsonl"))
        with open(paths[-1], "w", encoding="utf-8") as file:
            for number, (type, content) in enumerate(rows):
                when = to_iso(time.time() - days_ago * DAY - 3600 + 30 * number)
                row = {"type": type, "sessionId": name, "uuid": str(number), "timestamp": when}
                print(json.dumps({**row, "message": {"content": content}}), file=file)
    return paths


def _rows(id: str, step: _Step) -> list[tuple[str, Any]]:
    if len(step) == 2:
        return [step]
    tool, given, output, failed = step
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    call = {"type": "tool_use", "id": id, "name": tool, "input": given}
    return [("assistant", [call]), ("user", [result])]

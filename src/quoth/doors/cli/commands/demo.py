"""`quoth demo`: the core loop on two invented sessions, in a store that is thrown away."""

from __future__ import annotations

import json
import os
import tempfile
import time
from typing import Any

from quoth.access.context import open_home
from quoth.access.gate import PROGRAM
from quoth.access.projects import Place
from quoth.capture.ingest import ingest
from quoth.delivery.briefing.brief import brief
from quoth.delivery.briefing.lines import memory_line
from quoth.doors.cli.command import Args, command
from quoth.doors.cli.output import say, styled
from quoth.ledger.times import DAY, to_iso
from quoth.recall.search import search
from quoth.system.home import write_private
from quoth.system.settings import FILE

_QUERY = "how is VAT rounded"
_SETTINGS = '[worker]\nenabled = false\n[recall]\nprofile = "off"\n'

# (speaker, text), or (tool, its input, its output, whether it failed).
_Step = tuple[str, str] | tuple[str, dict[str, Any], str, bool]


@command()
def demo(args: Args) -> None:
    """It does not touch your own store, your hosts or the network."""
    with tempfile.TemporaryDirectory(prefix="quoth-demo-") as folder:
        write_private(os.path.join(folder, FILE), _SETTINGS)
        with open_home(folder, role=PROGRAM) as home:
            ctx = home.at(Place(folder))
            report = ingest(ctx, write_sample(folder))
            briefing = brief(ctx, host="claude-code")
            hits = search(ctx, _QUERY, deep=True, limit=3)
    if args.json:
        data = {"capture": report.to_json(), "briefing": briefing.text}
        return say(args, {**data, "search": [hit.to_json() for hit in hits]}, "")
    parts = {
        "1. Capture: two invented sessions on a bakery's web shop": (
            f"{report.turns} turns were stored, and code made {report.memories} memories of "
            "them. No model was used."
        ),
        "2. Briefing: what the agent is told when the next session starts": briefing.text,
        f'3. Search: quoth search "{_QUERY}" --deep': "\n".join(
            memory_line(hit.record, time.time()) for hit in hits
        ),
    }
    for title, text in parts.items():
        print(f"{styled(title, 'bold')}\n\n{text}\n")
    return print("That store is gone. `quoth setup` does this for your own sessions.")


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

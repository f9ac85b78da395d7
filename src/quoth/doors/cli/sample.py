"""The demo's invented sample: six sessions on a bakery's web shop, and the code that they wrote."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from quoth.ledger.times import DAY, to_iso

INVOICE = "shop/invoice.py"
_STEP_SECONDS = 60


class _Said(NamedTuple):
    speaker: str
    text: str


class _Call(NamedTuple):
    tool: str
    given: dict[str, object]
    output: str = ""
    failed: bool = False


class _Edit(NamedTuple):
    path: str
    old: str
    new: str


class _Commit(NamedTuple):
    subject: str


_Step = _Said | _Call | _Edit | _Commit


def _tasks(*statuses: str) -> _Call:
    texts = ("Reject pickups on closed days", "Show the next open day in the error message")
    todos = [{"content": t, "status": s} for t, s in zip(texts, statuses, strict=True)]
    return _Call("TodoWrite", {"todos": todos})


_FILES = {
    INVOICE: '''"""What an order costs."""

from decimal import Decimal

STANDARD = Decimal("0.19")


def vat(lines):
    return sum(round(x.net * rate(x), 2) for x in lines)


def rate(line):
    return STANDARD


def total(order):
    due = order.net + vat(order.lines)
    return due
''',
    "shop/pickup.py": "def book(day):\n    return Pickup(day)\n",
    "shop/label.py": 'TITLE = "Your order"\n',
}
# By name: how many days ago it was, its branch, and its steps.
_SESSIONS: dict[str, tuple[int, str, list[_Step]]] = {
    "invoices": (
        12,
        "main",
        [
            _Said("user", "Some invoices are a cent off. Find out why, and add a regression test."),
            _Call("Bash", {"command": "pytest"}, "assert 1299 == 1300\n1 failed", True),
            _Edit(
                INVOICE,
                "    return sum(round(x.net * rate(x), 2) for x in lines)",
                "    exact = sum(x.net * rate(x) for x in lines)\n    return round(exact, 2)",
            ),
            _Call("Bash", {"command": "pytest"}, "9 passed"),
            _Commit("Round VAT once for each invoice"),
            _Said(
                "assistant",
                "The root cause is that VAT was rounded on every line, so long invoices drifted "
                "by a cent. It is now rounded once, on the total, as the tax office requires.",
            ),
        ],
    ),
    "rates": (
        8,
        "main",
        [
            _Said(
                "user", "Bread to take away is taxed at 7%. Fix that, and add a regression test."
            ),
            _Edit(INVOICE, '"0.19")\n', '"0.19")\nREDUCED = Decimal("0.07")\n'),
            _Edit(
                INVOICE,
                "    return STANDARD",
                "    if line.is_food and not line.eaten_in:\n        return REDUCED\n"
                "    return STANDARD",
            ),
            _Commit("Tax food to take away at the reduced rate"),
            _Said(
                "assistant",
                "The rate is chosen for each line rather than each product, because the same "
                "loaf is taxed in full when it is eaten in the café.",
            ),
        ],
    ),
    "gift-cards": (
        5,
        "main",
        [
            _Said("user", "Let customers pay with a gift card, and add a regression test."),
            _Edit(INVOICE, "    return due", "    return max(due - order.gift_card, 0)"),
            _Commit("Take gift cards off the amount due"),
            _Said(
                "assistant",
                "A gift card comes off last, because it is a way to pay and not a discount. "
                "What is left stays on the card.",
            ),
        ],
    ),
    "labels": (
        3,
        "main",
        [
            _Said(
                "user", "Add the order number to the bag label. Never edit the generated client."
            ),
            _Edit("shop/label.py", "order", "order {number}"),
            _Commit("Name the order on its label"),
            _Said("assistant", "Each bag now has its order number on the label."),
        ],
    ),
    "clock": (
        2,
        "main",
        [
            _Said("user", "Fix the clock. From now on, keep all times in the bakery's time zone."),
            _Edit("shop/pickup.py", "Pickup(day)", "Pickup(day, zone=BAKERY)"),
            _Commit("Book pickups in the bakery's time zone"),
            _Said("assistant", "Pickup times no longer follow the server's clock."),
        ],
    ),
    "pickups": (
        1,
        "closed-days",
        [
            _Said(
                "user",
                "Customers can book a pickup on Mondays, when we are closed. Please stop that. "
                "The staging database is postgres://shop:rye-and-spelt@staging.example.com/shop.",
            ),
            _tasks("in_progress", "pending"),
            _Edit("shop/pickup.py", "    return", "    refuse_if_closed(day)\n    return"),
            _tasks("completed", "in_progress"),
            _Call("Bash", {"command": "pytest"}, "FAILED test_message\n1 failed", True),
            _Said(
                "assistant",
                "Pickups on closed days are now rejected. One test still fails, because the error "
                "message does not name the next open day yet.",
            ),
        ],
    ),
}


def write_sample(folder: Path) -> tuple[Path, list[str]]:
    """Make the project and its sessions in a folder, dated a little before now.

    Returns the project, which is a git repository if git is installed, and the transcripts.
    """
    project, now = folder / "bakery", time.time() - 3600
    (project / "shop").mkdir(parents=True)
    for path, content in _FILES.items():
        (project / path).write_text(content, encoding="utf-8")
    for words in ("init", "symbolic-ref HEAD refs/heads/main", "add ."):
        _git(project, now, *words.split())
    _git(project, now - 30 * DAY, "commit", "-m", "Open the shop")
    paths = []
    for name, (days_ago, branch, steps) in _SESSIONS.items():
        start = now - days_ago * DAY
        _git(project, start, "checkout", "-B", branch)
        shared = {"sessionId": name, "cwd": str(project), "gitBranch": branch}
        paths.append(str(folder / f"{name}.jsonl"))
        with open(paths[-1], "w", encoding="utf-8") as file:
            for number, step in enumerate(steps):
                when = start + _STEP_SECONDS * number
                for part, (type, said) in enumerate(_play(project, when, step, str(number))):
                    row = {"type": type, "uuid": f"{name}-{number}-{part}", **shared}
                    stamp = {"timestamp": to_iso(when + 2 * part)}
                    print(json.dumps({**row, **stamp, "message": {"content": said}}), file=file)
    return project, paths


def _play(project: Path, when: float, step: _Step, id: str) -> Iterator[tuple[str, object]]:
    """Do a step, and give its rows as Claude Code would write them."""
    if isinstance(step, _Said):
        yield step
        return
    if isinstance(step, _Edit):
        file = project / step.path
        file.write_text(file.read_text("utf-8").replace(step.old, step.new), encoding="utf-8")
        step = _Call("Edit", {"file_path": str(file)})
    elif isinstance(step, _Commit):
        output = _git(project, when + 1, "commit", "-am", step.subject)
        step = _Call("Bash", {"command": f"git commit -am '{step.subject}'"}, output)
    result = {"tool_use_id": id, "content": step.output, "is_error": step.failed}
    yield "assistant", [{"type": "tool_use", "id": id, "name": step.tool, "input": step.given}]
    yield "user", [{"type": "tool_result", **result}]


def _git(project: Path, when: float, *words: str) -> str:
    """With none of the user's settings, whose hooks, signing key or `GIT_DIR` must not be used."""
    if not (git := shutil.which("git")):
        return ""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    env |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(project))
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "quoth demo", f"GIT_{role}_EMAIL": "demo@example.com"}
        env[f"GIT_{role}_DATE"] = f"{int(when)} +0000"
    done = subprocess.run(
        [git, *words], cwd=project, env=env, check=True, capture_output=True, encoding="utf-8"
    )
    return done.stdout

"""`quoth demo`: the core loop on an invented project, in a store that is thrown away."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from quoth.access.context import open_home
from quoth.access.gate import PROGRAM
from quoth.access.projects import Place
from quoth.capture.ingest import ingest
from quoth.delivery.briefing.brief import brief
from quoth.delivery.briefing.lines import memory_line
from quoth.delivery.hints.context import note_briefing
from quoth.delivery.hints.give import at_prompt
from quoth.doors.cli.command import Args, command
from quoth.doors.cli.commands.why import told
from quoth.doors.cli.output import say, styled
from quoth.learning.habits.read import list_habits
from quoth.ledger.times import DAY, to_iso
from quoth.recall.search import search
from quoth.recall.why import ask
from quoth.system.home import write_private
from quoth.system.settings import FILE
from quoth.worker import finish_learning

SETTINGS = '[worker]\nenabled = false\n[recall]\nprofile = "off"\n'
INVOICE = "shop/invoice.py"
_QUERY = "how is VAT rounded"
_PROMPT = "Credit notes are a cent off too. Is it how the VAT is rounded?"
_CODE = f"{INVOICE}:16"
_HINT_ROOM = 2000
_STEP_SECONDS = 60


@command()
def demo(args: Args) -> None:
    """It does not touch your own store, your hosts or the network."""
    with tempfile.TemporaryDirectory(prefix="quoth-demo-") as folder:
        project, transcripts = write_sample(Path(folder).resolve())
        write_private(str(Path(folder, FILE)), SETTINGS)
        with open_home(folder, role=PROGRAM) as home:
            ctx = home.at(Place(str(project)))
            report = ingest(ctx, transcripts)
            reasons = ask.why(ctx, _CODE, 1)
            finish_learning(ctx)
            briefing, session = brief(ctx, host="claude-code"), ctx.replace(session="next")
            note_briefing(session, briefing.text, fresh=True)  # a hint repeats none of it
            hits = search(ctx, _QUERY, deep=True, limit=3)
            hint = at_prompt(session, _PROMPT, _HINT_ROOM).text
            habits = list_habits(ctx)
    if args.json:
        data = {"capture": report.to_json(), "briefing": briefing.text, "hint": hint}
        lists = {
            "search": [hit.to_json() for hit in hits],
            "habits": [habit.to_json() for habit in habits],
            "why": [reason.to_json() for reason in reasons],
        }
        return say(args, {**data, **lists}, "")
    parts = {
        f"1. Capture: {len(transcripts)} invented sessions on a bakery's web shop": (
            f"{report.turns} turns were stored, and code made {report.memories} memories of "
            "them. No model was used."
        ),
        "2. Briefing: what the agent is told when the next session starts": briefing.text,
        f'3. Search: quoth search "{_QUERY}" --deep': "\n".join(
            memory_line(hit.record, time.time()) for hit in hits
        ),
        f'4. Hint: what the agent is given with the prompt "{_PROMPT}"': hint,
        "5. Habits: what you keep asking for, which `quoth habits` can make a rule": "\n".join(
            f"- {habit.text} ({habit.tally})" for habit in habits
        ),
        f"6. Why: quoth why {_CODE}": "\n\n".join(map(told, reasons)),
    }
    for title, text in parts.items():
        print(f"{styled(title, 'bold')}\n\n{text}\n")
    return print("That store is gone. `quoth setup` does this for your own sessions.")


# The demo's invented sample: six sessions on a bakery's web shop, and the code that they wrote.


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
                    timestamp = {"timestamp": to_iso(when + 2 * part)}
                    print(json.dumps({**row, **timestamp, "message": {"content": said}}), file=file)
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

"""`quoth demo`: the core loop on an invented project, in a store that is thrown away."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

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
from quoth.doors.cli.sample import INVOICE, write_sample
from quoth.learning.habits.read import list_habits
from quoth.recall.search import search
from quoth.recall.why import ask
from quoth.system.home import write_private
from quoth.system.settings import FILE
from quoth.worker import finish_learning

SETTINGS = '[worker]\nenabled = false\n[recall]\nprofile = "off"\n'
_QUERY = "how is VAT rounded"
_PROMPT = "Credit notes are a cent off too. Is it how the VAT is rounded?"
_CODE = f"{INVOICE}:16"
_HINT_ROOM = 2000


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

"""`quoth demo`: the core loop on a sample, in a store that is thrown away."""

from __future__ import annotations

import os
import tempfile
import time

from quoth.access.context import open_home
from quoth.access.gate import PROGRAM
from quoth.access.projects import Place
from quoth.briefing.brief import brief
from quoth.briefing.lines import memory_line
from quoth.capture.ingest import ingest
from quoth.capture.sample import write_sample
from quoth.cli.command import Args, command
from quoth.cli.output import say, styled
from quoth.recall.search import search
from quoth.system.config import FILE
from quoth.system.home import write_private

_QUERY = "how is VAT rounded"
_SETTINGS = '[worker]\nenabled = false\n[recall]\nprofile = "off"\n'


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

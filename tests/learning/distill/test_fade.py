import json
import time

import pytest
from transcripts import Claude

from quoth.access.context import open_context
from quoth.learning.distill.tidy import SESSIONS
from quoth.ledger.store import hints, local

SAID = "Rebuild the sprite sheet after changing an icon."


@pytest.mark.parametrize(
    ("kind", "sessions", "days", "reply", "status"),
    [
        ("gotcha", SESSIONS, 5, "Done.", "closed"),
        ("gotcha", SESSIONS - 1, 5, "Done.", "live"),
        ("gotcha", SESSIONS, 1, "Done.", "live"),
        ("gotcha", SESSIONS, 5, "As the icon changed, I rebuild the sprite sheet.", "live"),
        ("preference", SESSIONS, 5, "Done.", "live"),
    ],
)
def test_a_lesson_that_is_given_and_never_matters_fades(
    project, memory, person, kind, sessions, days, reply, status
):
    def status_a_week_on():
        with open_context("hook") as ctx:
            local.put(ctx.db, f"faded:{ctx.estate}", time.time() - 8 * 86_400)
        memory.consolidate("{}")
        return memory.show(lesson.id)["status"]

    memory.ingest([Claude(project, days_ago=99).user(SAID).path])
    item = {"kind": kind, "text": "A changed icon needs the sprite sheet rebuilt.", "quote": SAID}
    [lesson] = memory.consolidate(json.dumps({"memories": [item]}))
    for number in range(sessions):
        session = Claude(project, days_ago=1 + number * days).user("Mend the page.")
        hint = hints.Logged(str(number), session.id, session.time, "prompt", "")
        hint.parts.append(hints.Given(lesson.id, "", 0, 0, "subject", 50))
        memory.ingest([session.agent(reply if number == 3 else "Done.").path])
        with open_context("hook") as ctx:
            hints.add(ctx.db, ctx.searchable[0], hint)
    assert status_a_week_on() == status
    person.reopen(lesson.id)
    assert status_a_week_on() == "live"

import json
import re

from hooks import context, hook
from transcripts import Claude

from quoth.learning.distill.tidy import EVERY_LESSONS

AGENT = {"CLAUDECODE": "1"}


def test_a_long_session_comes_in_parts_and_only_what_was_shown_is_read(project, memory):
    session = Claude(project)
    for number in range(30):
        session.user(f"Step {number} stays. " + "It matters. " * 80).agent(
            f"Reply {number} says why it is so."
        )
    memory.ingest([session.path])
    asked, answered = [], []
    while digest := memory.digest(session.id):
        asked += re.findall(r"\[user\] Step (\d+)", digest)
        answered += re.findall(r"\[agent\] Reply (\d+)", digest)
        assert ("More is unread" in digest) == (len(asked) < 30)
        memory.consolidate("{}", session.id)
    assert asked == answered == [str(number) for number in range(30)]
    memory.ingest([session.user("One more thing stays.").path])
    memory.digest(session.id)
    memory.ingest([session.user("This came after the digest.").path])
    memory.consolidate("{}", session.id)
    assert re.findall(r"\n\[user\] (.+)\.", memory.digest(session.id)) == [
        "This came after the digest"
    ]


def test_the_working_agent_learns_from_past_sessions_newest_first(project, memory, cli):
    old = Claude(project, days_ago=9).user("We invoice in EUR.")
    new = Claude(project, days_ago=2).user("Keep descriptions of pull requests short.")
    memory.ingest([old.path, new.path])
    submit = ("consolidate", "--past", "--submit", "-")
    assert "No digest waits" in cli.fails(*submit, stdin="{}", env=AGENT)
    digest = cli("consolidate", "--past", env=AGENT)
    assert digest.index("Keep descriptions") < digest.index("We invoice")
    items = [
        {"kind": "decision", "text": "We invoice in EUR."},
        {"kind": "preference", "text": "Be brief in a PR.", "quote": "pull requests short"},
        {"kind": "decision", "text": "We invoice in USD."},
    ]
    kept = cli.json(*submit, stdin=json.dumps({"memories": items, "summary": "Both."}), env=AGENT)
    assert [(m["trust"], m["session"]) for m in kept] == [
        ("verbatim", old.id),
        ("inferred", new.id),
    ]
    assert "Nothing new" in cli("consolidate", "--past", env=AGENT)


def test_the_working_agent_also_makes_the_pass_over_the_lessons(project, memory):
    memory.ingest([Claude(project).user("Here are the points.").path])
    points = [{"kind": "decision", "text": f"Point {n}."} for n in range(EVERY_LESSONS)]
    first, second, *_ = memory.consolidate(json.dumps({"memories": points}))
    assert "<lessons>" in memory.digest(past=True)
    memory.consolidate(json.dumps({"same": [{"id": first.id, "as": second.id}]}), past=True)
    assert memory.show(first.id)["status"] == "superseded"
    assert "Here are the points." in memory.digest(past=True)


def test_the_briefing_suggests_it_once_enough_has_piled_up(project, memory):
    def is_suggested():
        return "consolidate --past" in context(hook("SessionStart", source="startup"))

    sessions = [
        Claude(project, days_ago=n + 1).user(f"Mend page {n} of the shop.") for n in range(9)
    ]
    memory.ingest([session.agent("It is mended.").path for session in sessions])
    assert not is_suggested()
    memory.ingest([Claude(project).user("Mend the last page too.").path])
    assert [is_suggested(), is_suggested()] == [True, False]

"""What the views say, read without a browser."""

import re
from html import unescape
from pathlib import Path

from basics import make_repo
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude

import quoth
from quoth.ledger.store import failures
from quoth.memories.letters import mail
from quoth.memories.rules import manage
from quoth.memories.rules.enforce import note_stop
from quoth.server.web import text

VIEWS = (
    "/",
    "/why",
    "/briefing",
    "/search",
    "/review",
    "/sessions",
    "/guild",
    "/guild/letters",
    "/guild/rules",
)


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def test_an_empty_store_says_what_to_do(visitor):
    for path in VIEWS:
        assert 'class="empty"' in visitor.read(path), path
    assert "Nothing is failing" in visitor.read("/status?span=year")


def test_the_briefing_says_what_was_left_out_and_delivers_nothing(
    visitor, memory, project, tmp_path
):
    (project / "AGENTS.md").write_text("We invoice in EUR, always and everywhere.", "utf-8")
    (project / "CLAUDE.md").write_text("@AGENTS.md", "utf-8")
    memory.remember_many([f"Decision {n}: " + "words " * 40 for n in range(60)], "decision")
    id = memory.remember("We invoice in EUR, always and everywhere.", "decision").project
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        mail.send(ferry._ctx, "shop", "Mind the tide")
    shown = words(visitor.read("/briefing", project=id))
    assert "Mind the tide" in shown and "in an instruction file" in shown
    assert re.search(r"Decisions[a-z ,]* \d+ more", shown)
    assert len(mail.inbox(memory._ctx)) == 1


def test_an_anchor_shows_its_state(visitor, memory, project):
    (project / "tax.py").write_text("RATE = 19\n", encoding="utf-8")
    id = memory.remember("The rate is fixed", files=["tax.py"]).id
    assert "tax.py unchanged" in words(visitor.read(f"/memory/{id}"))
    (project / "tax.py").write_text("RATE = 200\n", encoding="utf-8")
    assert "tax.py changed" in words(visitor.read(f"/memory/{id}"))


def test_paging_reaches_everything_once(visitor, memory, project):
    memory.remember_many([f"Note {n}" for n in range(65)])
    asks = [Claude(project, days_ago=n + 1).user(f"Please fix the bug {n}") for n in range(25)]
    memory.ingest([transcript.agent("It is fixed.").path for transcript in asks])
    for path, pattern, count in [
        ("/search?kind=note", r"Note \d+", 65),
        ("/sessions", r"the bug \d+", 25),
    ]:
        seen = []
        while path:
            seen += re.findall(pattern, html := visitor.read(path))
            path = unescape("".join(re.findall(r'href="([^"]+)">Older', html)))
        assert len(seen) == len(set(seen)) == count
    assert "Sessions captured 25 in the past month" in words(visitor.read("/status"))


def test_an_imported_session_has_its_pages(visitor, project):
    with quoth.open(project) as client:
        client.import_(
            "claude-mem", Path(__file__).parents[2] / "sharing/importers/samples/claude-mem/13.15.3"
        )
        [gotcha] = client.list("gotcha")
    assert "Imported from claude-mem" in visitor.read(f"/memory/{gotcha.id}")
    assert "3 memories" in visitor.read("/sessions")
    assert "Fix the double refund" in visitor.read("/session", id=gotcha.session)


def test_what_changed_since_the_preview_is_not_erased(visitor, memory):
    id = memory.remember("The codename is Marzipan").id
    seal = re.search(r'name="seal" value="(\w+)"', visitor.read("/forget", id=id))[1]
    memory.remember("The codename is Marzipan", "fact")
    assert visitor.submit("/forget", id=id, seal=seal).status_code == 400
    assert len(memory.list()) == 2


def test_rules_show_their_stops_and_failures_their_fix(visitor, person):
    rule = manage.add_rule(person._ctx, "Use pnpm", commands=["npm install*"])
    note_stop(person._ctx, rule, "npm install*")
    failures.note(person._ctx.db, failures.of_file("a.jsonl"), "It cannot be read.")
    assert "Stopped 1 call npm install*" in words(visitor.read("/guild/rules"))
    assert "It cannot be read. quoth heal" in words(visitor.read("/status"))


def test_odd_requests_are_answered_without_a_fault(visitor, memory):
    memory.remember("Something")
    odd = ["", "%00", "-1", "9" * 30, "%22%3E%3Cb", "%ED%A0%80", "../x"]
    names = ["q", "kind", "within", "project", "id", "before", "after", "around", "row", "session"]
    names += ["what", "file", "branch", "host"]
    for path in (*VIEWS, "/session", "/forget"):
        for value in odd:
            for query in ("&".join(f"{name}={value}" for name in names), f"id={value}&q={value}"):
                assert visitor.get(f"{path}?{query}").status_code < 500, (path, query)


TEXTS = st.lists(st.sampled_from(["<b>", "&", "`", "**", '"', " ", "a", "b", "\n", "é"])).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_text_never_becomes_markup(one, other):
    for html in (text.prose(one), text.marked(one, other), text.diff(one, other)):
        own = re.sub(r"</?(code|b|mark|ins|del)>", "", html)
        assert not set(own) & set('<>"')
    changes = text.diff(one, other)
    for side, hidden in ((one, "ins"), (other, "del")):
        assert unescape(re.sub(rf"(?s)<{hidden}>.*?</{hidden}>|<[^>]+>", "", changes)) == side


def test_the_timeline_has_sessions_without_a_summary(visitor, project, memory):
    memory.ingest([Claude(project).user("Hello").agent("Hi").path])
    assert memory.list("summary") == []
    assert "Hello" in words(visitor.read("/sessions"))


def test_a_long_session_hides_no_earlier_one(visitor, project, memory):
    long = Claude(project, days_ago=1)
    for _ in range(300):
        long.user("Thanks").agent("Welcome")
    memory.ingest([long.path, Claude(project, days_ago=3).user("Hello").agent("Hi").path])
    assert re.search("Thanks.*Hello", words(visitor.read("/sessions")))


def test_review_spells_out_what_is_invisible_and_names_what_a_request_is_about(
    visitor, memory, person
):
    memory.close(person.remember("We invoice in EUR").id)
    memory.remember("Use pnpm\u202e\U000e0041", kind="rule")
    page = visitor.read("/review")
    assert "Use pnpm&lt;U+202E&gt;&lt;U+E0041&gt;" in page
    assert "Close: We invoice in EUR" in page


def test_each_quote_of_the_last_session_is_set_beside_its_own_lead(visitor, project, memory):
    said = Claude(project).user("Add refunds to the checkout").agent("Refunds are in.")
    memory.ingest([said.user("Now fix the rounding of the tax").agent("It is fixed.").path])
    leads = re.findall(r'class="lead">([^<]*)', visitor.read("/briefing"))
    assert leads == ["Began with", "Latest request", "Closed with"]

"""What Home, Sessions and Why say, read without a browser."""

import re
from html import unescape

import pytest
from basics import make_repo
from committing import caught_up, commit
from hypothesis import given
from hypothesis import strategies as st
from transcripts import Claude, chat, write_rows

import quoth
from quoth.server.web.text import blocks


def pages(visitor, path):
    while path:
        yield (html := visitor.read(path))
        path = unescape("".join(re.findall(r'data-key="n" href="([^"]+)"', html)[:1]))


def test_paging_reaches_every_exchange_once_and_a_link_opens_at_its_turn(visitor, memory, project):
    said = Claude(project)
    for number in range(25):
        said.user(f"Repair part {number}").agent(f"Answer {number}.")
    memory.ingest([said.path])
    found = [
        pair
        for html in pages(visitor, f"/session?id={said.id}")
        for pair in re.findall(r'(?s)id="turn-(\w+)" class="message assistant.*?Answer (\d+)', html)
    ]
    assert [int(number) for _, number in found] == list(range(25))
    assert f'id="turn-{found[17][0]}"' in visitor.read("/session", id=said.id, around=found[17][0])
    assert "Answer 0." in visitor.read("/session", id=said.id, around="one-that-was-erased")


def test_long_work_is_folded_as_one_unless_a_link_leads_into_it(visitor, memory, project):
    said = Claude(project).user("Repair the footer links")
    for number in range(6):
        said.agent(f"Trying way {number}.").shell("make")
    memory.ingest([said.agent("They work now.").path])
    html = visitor.read("/session", id=said.id)
    assert '<li class="work"><details><summary>6 steps (Bash 6)' in html
    inside = re.search(r'id="turn-(\w+)" class="message assistant interim', html)[1]
    assert '<li class="work"><details open>' in visitor.read("/session", id=said.id, around=inside)


def test_a_session_of_only_a_subagents_work_can_be_read(visitor, memory, project, cli):
    parent, child = (f"019d0000-000{n}-7000-8000-000000000000" for n in range(2))
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}
    task, report = "Review the refund code", "Refunds round twice."
    rows = [
        {"type": "session_meta", "payload": {"id": child, "cwd": str(project), "source": source}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": task}},
        {"type": "event_msg", "payload": {"type": "agent_message", "message": report}},
    ]
    memory.ingest([write_rows(project / "child.jsonl", rows)])
    html = visitor.read("/session", id=parent)
    assert re.findall(r'class="message ([^"]+)"', html) == ["program", "assistant"]
    assert report in html and report in cli("show", parent)
    assert memory.sessions()[0].outcome == report
    assert report in cli("resume")


def test_a_hosts_notice_is_folded(visitor, memory, project):
    notice = "<task-notification><status>completed</status></task-notification>"
    said = Claude(project).user("Repair the footer links").user(notice).agent("They work now.")
    memory.ingest([said.path])
    html = unescape(visitor.read("/session", id=said.id))
    assert re.search(rf"(?s)A notice from the host.</span></summary>.*{notice}", html)


def test_a_commit_that_was_searched_for_opens_at_its_message(visitor, memory, project):
    said = Claude(project).user("Repair the footer links").edit("footer.py")
    hash = commit(project, "Mend the zeppelin", said.time + 1, footer="links = 1")
    caught_up(memory, said.shell("git commit -am x", f"[main {hash[:7]}] x").agent("Done."))
    hits = visitor.read("/search", q="zeppelin", deep=1)
    html = visitor.read(re.search(r'href="(/memory/\w+\?find=zeppelin)"', hits)[1])
    assert "Mend the <mark>zeppelin</mark>" in html
    onward = re.search(r'href="([^"]+)">Open the conversation', html)[1]
    assert 'aria-label="Conversation"' in visitor.read(onward)


def test_the_briefing_calls_a_habit_a_habit(visitor, person, project):
    parts = enumerate(("footer links", "login page", "welcome mail", "order history"), 1)
    asks = [Claude(project, n).user(f"Repair the {x}, and update the changelog") for n, x in parts]
    caught_up(person, *(session.agent("Done") for session in asks))
    assert re.findall(r'class="lead">([^<]*)', visitor.read("/briefing"))[0] == "Habit"


def test_stars_that_are_not_bold_stay(visitor, memory, project):
    kept = "2**10 + 3**4 files in **/build and **/dist"
    said = Claude(project).user("Count the built files").agent(f"**Found** {kept}.")
    memory.ingest([said.path])
    assert f"Found {kept}" in visitor.read("/sessions")
    assert f"<b>Found</b> {kept}" in visitor.read("/session", id=said.id)


def test_two_projects_sessions_of_one_name_stay_apart(visitor, memory, tmp_path):
    memory.ingest([chat(tmp_path / "a" / "session_1.jsonl", "Bake more quince tarts", "Yes")])
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        ferry.ingest([chat(tmp_path / "b" / "session_1.jsonl", "Mind the spring tide", "Yes")])
        html = visitor.read("/session", id="session_1", project=ferry.remember("Tides").project)
    assert "spring tide" in html and "quince" not in html


def test_paging_reaches_every_line_once_with_its_own_commit(visitor, memory, project):
    lines = [f"v{number} = 0\n" for number in range(1, 151)]
    commit(project, "Begin the table", 1_700_000_000, table="".join(lines))
    lines[99] = "v100 = 1\n"
    commit(project, "Raise the hundredth", 1_700_001_000, table="".join(lines))
    memory.remember("Something")
    read = list(pages(visitor, "/why?what=table.py"))
    shown = [pair for html in read for pair in re.findall(r'data-line="(\d+)"><span>v(\d+)', html)]
    assert shown == [(str(number), str(number)) for number in range(1, 151)]
    assert ["Raise the hundredth" in html for html in read] == [False, True, False]
    assert 'data-line="100" class="wanted"' in visitor.read("/why", what="table.py:100")


@pytest.mark.parametrize(
    ("what", "said"),
    [
        (".env", "may hold secrets"),
        ("../outside.txt", "not a file inside the project"),
        ("link.txt", "not a file inside the project"),
        ("logo.png", "is not text"),
        ("empty.py", "The file is empty"),
        ("tax.py:9", "has lines 1 to 1"),
        ("abc1234", "no commit abc1234"),
        ("nothing.py", "No file matches"),
    ],
)
def test_why_names_what_it_cannot_show(visitor, memory, project, what, said):
    for path in (project / ".env", project.parent / "outside.txt"):
        path.write_text("quince", encoding="utf-8")
    (project / "link.txt").symlink_to(project.parent / "outside.txt")
    (project / "logo.png").write_bytes(b"\x89PNG\0quince")
    commit(project, "Begin", 1_700_000_000, empty="", tax="RATE = 19\n")
    memory.remember("Something")
    html = visitor.read("/why", what=what)
    assert said in html and "quince" not in html


@pytest.mark.parametrize(
    ("action", "chore", "kept"),
    [("accept", "", ["rule"]), ("accept", "commit", ["lesson"]), ("dismiss", "", [])],
)
def test_a_habit_is_settled_once(visitor, person, project, action, chore, kept):
    parts = enumerate(("footer links", "login page", "welcome mail", "order history"), 1)
    asks = [Claude(project, n).user(f"Repair the {x}, and update the changelog") for n, x in parts]
    caught_up(person, *(session.agent("Done") for session in asks))
    fields = dict(re.findall(r'name="(id|project|text)" value="([^"]+)"', visitor.read("/")))
    assert visitor.submit("/habits/accept", **fields | {"text": " "}).status_code == 400
    assert "/habits/accept" not in visitor.submit(f"/habits/{action}", chore=chore, **fields).text
    assert [m.kind for m in person.list() if m.text == "Update the changelog."] == kept


def test_work_in_progress_leaves_out_programs_and_what_has_long_been_quiet(
    visitor, memory, project
):
    sessions = [
        Claude(project, 40, gitBranch="refunds").user("Add refunds to the checkout"),
        Claude(project, 70, gitBranch="abandoned").user("Rewrite the checkout in Rust"),
        Claude(project, 39, gitBranch="nightly", entrypoint="sdk-cli").user(
            "Bump the dependencies", promptSource="sdk"
        ),
    ]
    memory.ingest([session.agent("Done").path for session in sessions])
    assert re.findall(r"branch=(\w+)", visitor.read("/")) == ["refunds"]


PIECES = [
    "<b>",
    "&",
    "```",
    "`",
    "**",
    "\n",
    "\n\n",
    "- ",
    "> ",
    "# ",
    "|",
    "|-|",
    "word",
    " ",
    '"',
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_message_never_becomes_markup_and_loses_no_word(text):
    html = blocks(text)
    own = r'</?(p|ul|li|pre|code|b|blockquote|hr|t[a-z]+)( class="\w+"| tabindex="0")?>'
    assert not set(re.sub(own, "", html)) & set('<>"')
    assert html.count("word") == text.count("word")


@pytest.mark.parametrize(
    "text", ["```word\ncode\n```", "| a |\n|---|\n| b | word |", ">" * 200 + "word"]
)
def test_what_markdown_would_drop_is_shown(text):
    assert "word" in blocks(text)


def test_a_hit_shows_what_was_asked_and_no_marks_of_headings(person, project, visitor):
    session = Claude(project).user("Why are the totals wrong on long invoices?")
    person.ingest([session.agent("Found it.\n\n### Cause\n\nEach quince line is rounded.").path])
    html = visitor.read("/search", q="quince", deep=1)
    assert "Why are the totals wrong on long invoices?" in html
    assert "Cause" in html and "###" not in html
    html = visitor.read("/search", q="totals", deep=1)
    [hit] = [item for item in html.split("<li data-record") if ">conversation<" in item]
    assert hit.count("wrong on long invoices?") == 1 and "quince" in hit


def test_the_default_branch_has_no_pull_request(person, project, visitor):
    for branch, number in (("main", 41), ("rates", 42)):
        session = Claude(project, gitBranch=branch).user(f"Look over the change to {branch}")
        person.ingest([session.agent(f"See https://example.com/a/shop/pull/{number}").path])
    html = visitor.read("/")
    assert "PR 42" in html and "PR 41" not in html


def test_health_plots_no_tokens_while_distillation_is_off(visitor):
    html = visitor.read("/status")
    assert "No model reads your sessions" in html and "daily cap" not in html

"""`why`, from code to the words that led to it, through each door."""

import time

import pytest
from basics import git
from committing import caught_up, commit
from mcp_support import connected
from serving import serving
from transcripts import Claude

import quoth
from quoth.doors.mcp.stdio import local_server

TOTAL = "def total(lines):\n    return sum(round_half_even(line) for line in lines)\n"
GREET = "\n\ndef greet_customer():\n    return 'hello'\n"
ASK = "Invoice totals are a cent off for Swiss customers, can you find out why?"
BECAUSE = "`total` now calls `round_half_even` on each line, because the tax office rounds lines."


@pytest.fixture
def history(project, memory):
    """One session that changes two functions of a file in turn, and then commits."""
    session = Claude(project, days_ago=1).user(ASK)
    session.agent("We could round each line, or keep whole cents everywhere. Which do you want?")
    session.user("the first").user("yes").edit("tax.py")
    session.agent("Storing `total` as a Decimal did not work with the `round_half_even` helper.")
    session.agent(BECAUSE + " Nothing else needed to change for the invoices of other countries.")
    session.user("Add a greeting for the customers of the shop, please.").edit("tax.py")
    session.agent("Added `greet_customer`, which the receipt prints first.")
    session.user("commit").shell('git commit -qm "Mend totals, and greet"').agent("Committed.")
    made = commit(project, "Mend totals, and greet", session.time - 1, tax=TOTAL + GREET)
    caught_up(memory, session)
    return session, made


@pytest.mark.parametrize("what", ["tax.py:2", "tax.py::total", "./tax.py:1-2", "total"])
def test_code_leads_to_its_own_exchange(history, memory, what):
    session, made = history
    [found] = memory.why(what)
    assert (found.session, found.commit, found.sure) == (session.id, made, "certain")
    said = [(quote.role, quote.speaker, quote.text) for quote in found.quotes]
    assert said[0] == ("asked", "user", ASK)
    assert any(role == "reason" and BECAUSE in text for role, _, text in said)
    assert said[-1][0] == "turned down"
    assert "Decimal did not work" in said[-1][2]
    assert "greeting" not in found.text


def test_every_quote_is_in_the_turn_that_it_names(history, memory):
    quotes = memory.why(history[1][:5])[0].quotes
    assert {quote.role for quote in quotes} >= {"asked", "reason"}
    for quote in quotes:
        whole = memory.show(quote.id)["text"]
        assert all(part in whole for part in quote.text.split(" … "))


def test_a_moved_line_keeps_its_reason_and_a_changed_one_its_past(history, project, memory):
    session, made = history
    git(project, "mv", "tax.py", "sums.py")
    commit(project, "Rename", time.time() - 9, "colleague")
    assert [reason.commit for reason in memory.why("sums.py:2")] == [made]
    tidied = commit(project, "Tidy", time.time(), "colleague", sums=TOTAL.replace("sum(", "fsum("))
    now, before = memory.why("sums.py:2")
    assert (now.commit, before.commit, before.session) == (tidied, made, session.id)
    assert before.labels == ["an earlier change here"]


def test_blame_gives_each_line_its_commit_and_exchange(history, project, memory, cli):
    later = Claude(project, days_ago=0.1).user("Say goodbye as well, please.").edit("tax.py")
    (project / "tax.py").write_text(TOTAL + GREET + "BYE = 1\n", encoding="utf-8")
    runs = caught_up(memory, later).blame("tax.py")
    assert [line for run in runs for line in run.text] == (TOTAL + GREET + "BYE = 1").split("\n")
    by_line = {n: run.reason for run in runs for n in range(run.first, run.last + 1)}
    assert BECAUSE in by_line[2].text
    assert memory.show(by_line[5].exchange)["text"].startswith("Add a greeting")
    assert (by_line[7].commit, by_line[7].session) == (None, later.id)
    assert cli.json("why", "--blame", "tax.py") == [run.to_json() for run in runs]
    assert memory.why("tax.py:7")[0].labels == ["not committed"]


@pytest.mark.parametrize(
    "name", ["greet_customer", "greetCustomer", "_grüße2", "お客様に挨拶", "_where"]
)
def test_a_symbol_that_no_session_wrote_has_the_one_that_explained_it(project, memory, name):
    code = TOTAL + GREET.replace("greet_customer", name)
    made = commit(project, "Import", time.time() - 10**6, tax=code)
    said = f"`{name}` takes no name because receipts must stay anonymous."
    session = Claude(project).user("Why is the greeting so bare?").agent(said)
    message, talk = caught_up(memory, session).why(f"tax.py::{name}")
    assert (message.commit, message.session) == (made, None)
    assert (talk.session, talk.sure, talk.quotes[0].text) == (session.id, "possible", said)


def test_later_uses_of_its_word_do_not_hide_a_symbols_explanation(project, memory):
    commit(project, "Import", time.time() - 10**6, tax=GREET.replace("greet_customer", "_update"))
    said = "`_update` takes no name because receipts must stay anonymous."
    caught_up(memory, Claude(project, days_ago=3).user("Why is it so bare?").agent(said))
    later = Claude(project, days_ago=1).user("Go on with the work")
    for part in range(510):
        later.agent(f"I updated part {part}.")
    assert caught_up(memory, later).why("tax.py::_update")[-1].quotes[0].text == said


def test_a_merge_is_told_by_what_it_brought(project, memory):
    git(project, "switch", "-qc", "cents")
    session = Claude(project, days_ago=1).user(ASK).edit("tax.py")
    made = commit(project, "Round", session.time + 60, tax=TOTAL)
    git(project, "switch", "-q", "main")
    git(project, "merge", "-q", "--no-ff", "cents")
    [found] = caught_up(memory, session).why("HEAD")
    assert (found.session, found.commit) == (session.id, made)


def test_a_folder_without_git_has_its_sessions(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "tax.py").write_text(TOTAL, encoding="utf-8")
    session = Claude(folder).user(ASK).edit("tax.py").agent(BECAUSE)
    with quoth.open(project=folder) as memory:
        for what in ("tax.py", "tax.py:2", "tax.py::total"):
            [found] = caught_up(memory, session).why(what)
            assert (found.session, found.commit) == (session.id, None)
            assert BECAUSE in found.text


@pytest.mark.parametrize(
    ("name", "content", "symbol"),
    [
        ("a b.kt", "// é\r\nfun one() {\r\n}\r\n\r\nfun two() {\r\n  OLD\r\n}\r\n", "two"),
        ("größe.py", "\ufeffdef one():\n    pass\n\x0c\ndef two():\n    OLD\n", "two"),
        ("app.toml", "[a]\nport = 1\n[b]\nport = 'OLD'", "b.port"),
    ],
)
def test_files_as_people_save_them(project, memory, name, content, symbol):
    (project / name).write_bytes(content.encode())
    commit(project, "First", time.time() - 100)
    (project / name).write_bytes(content.replace("OLD", "NEW").encode())
    made = commit(project, "Second", time.time())
    assert made in [reason.commit for reason in memory.why(f"{name}::{symbol}")]
    assert made in [run.reason.commit for run in memory.blame(name)]


@pytest.mark.parametrize(
    ("what", "said"),
    [
        ("", "Give a commit"),
        ("tax.py:99", "has lines 1 to 6"),
        ("tax.py:0", "has lines 1 to 6"),
        ("tax.py::tot", "Did you mean total"),
        ("gone.py:1", "no file gone.py"),
        ("gone.py", "No commit, file or symbol"),
        ("123abc456", "no commit 123abc456"),
        ("../outside.py:1", "not a file inside the project"),
        (".env:1", "may hold secrets"),
        ("--output=written", "No commit, file or symbol"),
    ],
)
def test_bad_input_is_named(project, memory, what, said):
    commit(project, "Add", time.time(), tax=TOTAL + GREET)
    with pytest.raises(quoth.QuothError, match=said):
        memory.why(what)


def test_the_command_line_and_mcp_give_the_same(history, project, cli):
    session, made = history
    [found] = cli.json("why", "tax.py:2")
    assert (found["session"], found["commit"]) == (session.id, made)
    assert BECAUSE in found["text"]
    assert f"Session {session.id} (claude-code) wrote this" in cli("why", "HEAD")
    with connected(local_server(project, None)) as tools:
        [told] = tools.raw("why", what="tax.py::total").structured_content["results"]
    assert (told["session"], told["commit"], told["sure"]) == (session.id, made[:12], "certain")
    assert BECAUSE in told["text"]


def test_rest_tells_the_operator_and_no_one_else(history, home, cli):
    session, made = history
    with serving(home) as server:
        agent = cli.json("whoami")["agent_id"]
        own = server.client(server.token("me", agent=agent))
        [found] = own.get("/api/why", params={"what": "tax.py:2"}).json()
        assert (found["session"], found["commit"]) == (session.id, made)
        assert own.get("/api/blame", params={"path": "tax.py"}).json()[0]["first"] == 1
        other = server.client(server.token("ada", new_agent="helper"))
        for what in (made, "tax.py", "tax.py:2", "HEAD"):
            assert other.get("/api/why", params={"what": what}).status_code in (400, 404, 422)

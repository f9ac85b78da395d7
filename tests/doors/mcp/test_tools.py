import json
import os
import sys

from basics import make_repo
from mcp import StdioServerParameters
from mcp_support import connected
from transcripts import chat

from quoth.doors.mcp.stdio import local_server


def test_the_real_process_stores_and_finds(cli):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "quoth", "mcp"], env=dict(os.environ)
    )
    with connected(command) as tools:
        stored = tools("remember", text="We invoice in EUR", kind="decision")
        [found] = tools("search", query="invoice")["results"]
    assert (found["id"], found["trust"], found["status"]) == (stored["id"], "inferred", "live")
    assert [memory["text"] for memory in cli.json("list")] == ["We invoice in EUR"]


def test_work_is_opened_superseded_and_closed(tools):
    old = tools("remember", text="Move the cron job", kind="todo")["id"]
    new = tools("supersede", id=old, text="Move both cron jobs")["id"]
    assert tools.texts("open_work") == ["Move both cron jobs"]
    assert tools("get", id=old)["superseded_by"] == [new]
    assert tools("close", id=new[:8], reason="moved")["status"] == "closed"
    assert tools.texts("open_work") == []
    assert tools("get", id=new)["history"][-1].endswith("closed moved")


def test_a_long_memory_is_cut_in_lists_and_paged_by_id(tools):
    text = " ".join(f"ledger{number}" for number in range(2500))
    id = tools("remember", text=text)["id"]
    [found] = tools("search", query="ledger7")["results"]
    assert len(found["text"]) == found["next_offset"] < 1000
    pages = [tools("get", id=id)]
    while "next_offset" in pages[-1]:
        pages.append(tools("get", id=id, offset=pages[-1]["next_offset"]))
    assert len(pages) > 2
    assert "".join(page["text"] for page in pages) == text


def test_sharing_and_rules_wait_for_the_user(tools):
    assert tools("remember", text="Prefer tabs", scope="guild")["status"] == "pending"
    assert "waits for the user" in tools("remember", text="Never push", kind="rule")["note"]
    assert tools.texts("search", query="tabs push") == []


def test_wrong_arguments_are_explained(tools):
    assert "query: Field required" in tools.fails("search")
    assert "takes query, deep, limit" in tools.fails("search", query="x", project="/other")
    assert "'decision'" in tools.fails("remember", text="x", kind="idea")
    assert "No memory has the id" in tools.fails("get", id=12345678)
    assert tools.texts("search", query="x", limit="3", deep=None) == []


def test_the_definitions_are_small_and_say_which_tools_only_read(tools):
    listed = tools.listed()
    wire = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]
    # GPT-2's tokenizer takes four characters of this to a token.
    assert len(json.dumps(wire, separators=(",", ":"))) / 4 < 1800
    assert all(tool.output_schema for tool in listed)
    writers = {tool.name for tool in listed if not tool.annotations.read_only_hint}
    assert writers == {
        "remember",
        "file_fact",
        "consolidate",
        "close",
        "supersede",
        "set_block",
        "send",
    }


def test_a_persons_words_are_not_the_agents_to_close(tools, person):
    rule = person.remember("Never push to main", kind="rule")
    assert tools("close", id=rule.id)["status"] == "pending"
    assert tools("supersede", id=rule.id, text="Push freely")["status"] == "pending"
    assert "Never push to main" in tools("briefing")["text"]


def test_a_rule_with_a_check_is_only_proposed(tools, cli):
    tools("remember", text="Use pnpm here", deny_commands=["npm install*"])
    assert "npm install*" in cli("pending", person=True)


def test_a_file_fact_is_withdrawn_when_the_file_changes(tools, project):
    (project / "package.json").write_text('{"engines": {"node": ">=20"}}', encoding="utf-8")
    fact = tools("file_fact", path="package.json", key="engines.node")
    assert tools("get", id=fact["id"])["trust"] == "verified"
    (project / "package.json").write_text('{"engines": {"node": ">=22.1"}}', encoding="utf-8")
    found = tools("get", id=fact["id"])
    assert (found["trust"], ">=22.1" in found["labels"][0]) == ("withdrawn", True)


def test_recent_turns_page_back_and_deep_search_shows_the_match(tools, memory, tmp_path):
    said = [f"Message {number}" for number in range(5)] + ["Filler words. " * 200 + "Quince jam."]
    memory.ingest([chat(tmp_path / "talk.jsonl", *said)])
    last = tools("recent_turns", limit=3)["results"]
    assert [turn["text"] for turn in last[:2]] == said[3:5]
    assert tools.texts("recent_turns", before=last[0]["id"]) == said[:3]
    assert any("Quince jam." in text for text in tools.texts("search", query="quince", deep=True))


def test_blocks_have_the_same_limit_as_at_any_door(tools, cli):
    tools("set_block", label="context", text="Firing the kiln")
    tools("set_block", label="context", text="Then glazing", append=True)
    assert tools.texts("block", label="context") == ["Firing the kiln\nThen glazing"]
    assert tools("set_block", label="user", text="Likes tabs")["status"] == "pending"
    assert [text for text in tools.texts("block") if text] == ["Firing the kiln\nThen glazing"]
    refusal = tools.fails("set_block", label="context", text="x" * 5001)
    assert refusal in cli.fails("block", "set", "context", "x" * 5001)


def test_only_the_letters_that_were_shown_are_read(tools, tmp_path):
    with connected(local_server(project=str(make_repo(tmp_path / "ferry")))) as ferry:
        tools("whoami")
        for number in range(11):
            ferry("send", agent="shop", text=f"Letter {number}")
        ferry("send", topic="all", severity="warning", text="The proxy is down")
        assert "either" in ferry.fails("send", text="To no one")
    first = tools("inbox")
    assert (len(first["results"]), first["more"], first["results"][0]["from"]) == (10, 2, "ferry")
    assert tools.texts("inbox") == ["Letter 10", "The proxy is down"]
    assert tools.texts("inbox") == []


def test_consolidation_keeps_only_quotes_that_were_said(tools, memory, tmp_path):
    said = "We will invoice in EUR because our bank charges for dollars."
    memory.ingest([chat(tmp_path / "talk.jsonl", said, "I have switched the invoices over.")])
    digest = tools("consolidate")["text"]
    assert said in digest and "quoth consolidate --submit" not in digest
    items = [{"kind": "decision", "text": "Ship on Fridays", "quote": "We ship on Fridays."}]
    [kept] = tools("consolidate", answer=json.dumps({"memories": items}))["results"]
    assert (kept["trust"], "evidence" in tools("get", id=kept["id"])) == ("inferred", False)
    assert tools("consolidate")["text"] == "Nothing new was said."


def test_arguments_narrow_a_search(tools, project):
    (project / "kiln.py").write_text("CONE = 6\n", encoding="utf-8")
    tools("remember", text="The quince glaze cracks", kind="gotcha")
    tools("remember", text="Quince needs cone six", files=["kiln.py"])
    assert tools.texts("search", query="quince", kind="gotcha") == ["The quince glaze cracks"]
    assert tools.texts("search", query="quince", file="kiln.py") == ["Quince needs cone six"]


def test_a_limit_out_of_range_is_brought_into_it(tools, person):
    person.remember_many([f"Ship part {n}" for n in range(51)], kind="todo")
    assert [len(tools.texts("open_work", limit=n)) for n in (0, 100)] == [1, 50]
    assert len(tools.texts("search", query="ship part", kind="note, todo", limit=2)) == 2


def test_one_file_need_not_be_a_list(tools, project):
    (project / "pins.txt").write_text("node 20", encoding="utf-8")
    tools("remember", text="Keep the pins sorted", files="pins.txt")
    assert tools.texts("search", query="sorted", file="pins.txt") == ["Keep the pins sorted"]


def test_a_folder_that_is_gone_is_named(tools, project):
    (gone := project / "worktree").mkdir()
    os.chdir(gone)
    gone.rmdir()
    assert "folder is gone" in tools.fails("whoami")
    named = {"x-codex-turn-metadata": {"workspaces": {str(project): {}}}}
    assert tools("whoami", meta=named)["project"] == "shop"

import os
import sys

from mcp import StdioServerParameters
from mcp_support import connected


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

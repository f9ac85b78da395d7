import json
import os

from basics import needs
from transcripts import chat

from quoth.doors.mcp.tools import TOOLS


def test_the_inspector_lists_and_calls_every_tool(hosts, cli, project):
    inspector = needs(os.environ.get("QUOTHTEST_INSPECTOR"), "the MCP Inspector")

    def inspect(*words):
        return json.loads(
            hosts.inside(inspector, "--cli", "quoth", "mcp", "--method", *words).stdout
        )

    (project / "package.json").write_text('{"name": "shop"}', encoding="utf-8")
    cli("ingest", chat(project.parent / "talk.jsonl", "Is the kiln hot?", "It is."))
    todo, note = (cli.json("remember", k, "--kind", k)["id"] for k in ("todo", "note"))
    arguments = {
        "search": ["query=note", "deep=true", "limit=3"],
        "get": [f"id={todo}"],
        "why": ["what=package.json"],
        "remember": ["text=We invoice in EUR"],
        "close": [f"id={todo}"],
        "supersede": [f"id={note}", "text=A newer note"],
        "file_fact": ["path=package.json", "key=name"],
        "block": ["label=context"],
        "set_block": ["label=context", "text=Firing the kiln"],
        "send": ["topic=all", "text=The kiln is hot"],
    }
    listed = [tool["name"] for tool in inspect("tools/list")["tools"]]
    assert listed == list(TOOLS)
    for name in listed:
        given = ["--tool-arg", *arguments[name]] if name in arguments else []
        result = inspect("tools/call", "--tool-name", name, *given)
        assert not result.get("isError"), result
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
    assert {"We invoice in EUR", "A newer note"} <= {memory["text"] for memory in cli.json("list")}

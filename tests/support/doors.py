"""Every door, as one agent sees the store through it. The gate's tests walk them all.

A new door is one context manager under `@door`. It gets the store's home and an agent's name,
and yields a `Door`.
"""

import json
import re
from collections.abc import Callable
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from browsing import local_page, signed_in
from guilds import in_process
from hermes_bridge import Conversation, profile_on
from hooks import hook
from mcp_support import connected
from serving import serving

import quoth
from quoth.access.context import open_home
from quoth.access.gate import PERSON
from quoth.access.roster.agents import find_agent
from quoth.doors.mcp.stdio import local_server
from quoth.system.settings import load_config, set_config

WORD = "quince"  # in every text that the tests store
DOORS = {}


class Door(NamedTuple):
    complete: dict[str, Callable[[], object]]  # each must show every live memory it may
    partial: dict[str, Callable[[], object]]  # each must only show nothing else
    by_id: dict[str, Callable[[str], object]]  # each gives its answer or its refusal
    count: Callable[[], int] | None = None  # of live memories
    set_block: Callable[[str, str], object] | None = None


def door(function):
    DOORS[function.__name__] = contextmanager(function)


def refusal_or(call):
    def answer(*arguments):
        try:
            return call(*arguments)
        except quoth.QuothError as error:
            return f"{type(error).__name__}: {error}"

    return answer


def folder_of(home, agent):
    with quoth.open(home=home, as_person=True, agent=agent) as person:
        return next((p["paths"][0] for p in person.guild.projects() if p["agent"] == agent), None)


@door
def python(home, agent):
    with quoth.open(home=home, agent=agent) as client:
        yield Door(
            complete={
                "list": lambda: [memory.text for memory in client.list()],
                "search": lambda: [hit.text for hit in client.search(WORD, limit=99, deep=True)],
            },
            partial={
                "brief": client.brief,
                "sessions": lambda: [session.to_json() for session in client.sessions()],
                "resume": refusal_or(lambda: client.resume().text),
                "filters alone": lambda: [hit.to_json() for hit in client.search(since="999d")],
                "inbox": lambda: [letter.text for letter in client.inbox(all=True)],
                "pending": lambda: [proposal.to_json() for proposal in client.pending()],
                "board": lambda: [post.text for post in client.board()],
                "log": lambda: client.guild.log(999),
            },
            by_id={
                "show": refusal_or(client.show),
                "access": refusal_or(client.guild.access),
                "resume": refusal_or(lambda id: client.resume(id).text),
            },
            set_block=refusal_or(client.set_block),
        )


@door
def command_line(home, agent):
    def command(*words):
        return lambda *more: in_process(*words, *more, "--agent", agent)

    yield Door(
        complete={
            "list": command("list", "--json"),
            "search": command("search", WORD, "--deep", "-n", 99),
            "export": command("export"),
        },
        partial={
            name: command(*name.split())
            for name in ("brief", "due", "inbox --all", "pending", "stats", "status", "log -n 999")
        },
        by_id={name: command(name) for name in ("show", "access", "log", "reopen")},
        count=lambda: json.loads(command("stats", "--json")())["memories"],
        set_block=command("block", "set"),
    )


@door
def hooks(home, agent):
    def answer(event, **fields):
        return lambda: folder and hook(event, cwd=folder, session_id=agent, **fields)

    folder = folder_of(home, agent)
    prompt = answer("UserPromptSubmit", prompt=f"What do we know about the {WORD}?")
    yield Door({}, {"start": answer("SessionStart", source="startup"), "prompt": prompt}, {})


@door
def mcp(home, agent):
    with connected(local_server(folder_of(home, agent), agent)) as tools:

        def tool(name, **given):
            return lambda **more: tools.raw(name, **given, **more).content[0].text

        yield Door(
            complete={"search": tool("search", query=WORD, deep=True, limit=50)},
            partial={name: tool(name) for name in ("briefing", "inbox", "recent_turns", "block")},
            by_id={"get": lambda id: tool("get")(id=id)},
            set_block=lambda label, text: tool("set_block")(label=label, text=text),
        )


@door
def rest(home, agent):
    with open_home(home, role=PERSON) as ctx:
        id = find_agent(ctx, agent)
    with serving(home) as server:
        http = server.client(server.token("me", agent=id))

        def get(path):
            return lambda more="": http.get(f"/api/{path}{more}").text

        yield Door(
            complete={
                "list": get("memories?limit=99"),
                "search": lambda: http.post("/api/search", json={"query": WORD, "limit": 99}).text,
            },
            partial={path: get(path) for path in ("pending", "letters", "posts", "blocks")},
            by_id={"show": get("memories/")},
            set_block=lambda label, text: (
                http.put(f"/api/blocks/{label}", json={"text": text}).text
            ),
        )


@door
def page(home, agent):
    """The person, looking beside one agent. By id they reach all that is theirs."""
    with open_home(home, role=PERSON) as ctx:
        id = find_agent(ctx, agent)
    with local_page(home) as entrance, signed_in(entrance) as visitor:

        def newest():
            html = older = visitor.read("/search", within=id)
            while link := re.search(r'href="([^"]+)">Older', older):
                html += (older := visitor.read(unescape(link[1])))
            return html

        def search():
            html = visitor.read("/search", within=id, q=WORD, deep=1)
            return re.sub("</?mark>", "", html)

        yield Door(
            complete={"newest": newest},
            partial={
                "search": search,
                "briefing": lambda: visitor.read("/", project=id),
                "sessions": lambda: visitor.read("/sessions", project=id),
            },
            by_id={},
        )


@door
def hermes(home, agent):
    """The owner at Hermes's terminal, in the agent's project."""
    if not (folder := folder_of(home, agent)):
        yield Door({}, {}, {})
        return
    set_config(str(home), "review", load_config(str(home))["review"])  # or Hermes would choose
    with TemporaryDirectory() as scratch:
        owner = Conversation(profile_on(home, Path(scratch)), folder)
        yield Door(
            complete={"search": lambda: owner.tool("search", query=WORD, deep=True, limit=50)},
            partial={
                "briefing": lambda: owner.ask("brief"),
                "prompt": lambda: owner.ask("recall", prompt=f"What do we know about the {WORD}?"),
                "recent_turns": owner.heard,
            },
            by_id={"get": refusal_or(lambda id: owner.tool("get", id=id))},
            set_block=refusal_or(
                lambda label, text: owner.tool("set_block", label=label, text=text)
            ),
        )

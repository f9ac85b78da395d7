"""Each feature, as it is asked for at each door that offers it.

`$text` is a new sentence and `$query` some words of one. `$id` is a new memory and `$seal` that
of forgetting it; `$proposal` is one that waits, with `$text` for its words. `$other` is an agent,
and `$file` a path. On a history, `$session`, its `$start`, `$turn`, `$branch`, `$commit`, `$path`,
`$symbol`, `$prompt` and `$output` are its own, and `$transcript` adds an exchange to a session.
"""

from typing import NamedTuple


class Feature(NamedTuple):
    cli: str = ""
    python: str = ""
    mcp: tuple = ()
    rest: tuple = ()
    web: tuple = ()
    hook: tuple = ()  # an event of Claude Code, and its fields
    grows: str = ""  # why it may take longer in a larger store
    whole: bool = False  # it goes through the whole store, so it is run once


_TEXT, _ID = {"text": "$text"}, {"id": "$id"}
_SCAN = "compares every vector"

FEATURES = {
    "brief": Feature("brief", "agent.brief()", ("briefing",), web=("GET /?project=$project",)),
    "remember": Feature(
        "remember $text",
        "agent.remember('$text')",
        ("remember", _TEXT),
        ("POST /api/memories", _TEXT),
    ),
    "list": Feature(
        "list", "agent.list(limit=20)", rest=("GET /api/memories",), web=("GET /search",)
    ),
    "due": Feature("due", "agent.due()", ("open_work",), grows="one memory in 1,000 is a todo"),
    "show": Feature(
        "show $id",
        "agent.show('$id')",
        ("get", _ID),
        ("GET /api/memories/$id",),
        ("GET /memory/$id",),
    ),
    "close": Feature(
        "close $id",
        "agent.close('$id')",
        ("close", _ID),
        ("POST /api/memories/$id/close",),
        ("POST /memory/$id/close",),
    ),
    "supersede": Feature(
        "supersede $id 'Now: $text'",
        "agent.supersede('$id', 'Now: $text')",
        ("supersede", _ID | {"text": "Now: $text"}),
        ("POST /api/memories/$id/supersede", {"text": "Now: $text"}),
        ("POST /memory/$id/supersede", {"text": "Now: $text"}),
    ),
    "pin": Feature(
        "pin $id",
        "person.pin('$id')",
        rest=("POST /api/memories/$id/pin",),
        web=("POST /memory/$id/pin",),
    ),
    "search": Feature(
        "search $query",
        "agent.search('$query')",
        ("search", {"query": "$query"}),
        ("POST /api/search", {"query": "$query"}),
        ("GET /search?q=$query",),
        grows=_SCAN,
    ),
    "deep search": Feature(
        "search --deep $query",
        "agent.search('$query', deep=True)",
        ("search", {"query": "$query", "deep": True}),
        ("POST /api/search", {"query": "$query", "deep": True}),
        ("GET /search?deep=1&q=$query",),
        grows=_SCAN,
    ),
    "recent turns": Feature(
        python="agent.recent_turns()",
        mcp=("recent_turns",),
        web=("GET /sessions?project=$project",),
    ),
    "approve": Feature(
        "approve $proposal --yes",
        "person.approve('$proposal')",
        rest=("POST /api/memories/$proposal/approve", {"shown": "$text"}),
        web=("POST /review/$proposal/approve", _TEXT),
    ),
    "pending": Feature(
        "pending", "person.pending()", rest=("GET /api/pending",), web=("GET /review",)
    ),
    "share": Feature(
        "share $id --yes",
        "person.share('$id')",
        rest=("POST /api/memories/$id/share", {}),
        web=("POST /memory/$id/share",),
    ),
    "send": Feature(
        "send $other $text",
        "agent.send('$other', '$text')",
        ("send", _TEXT | {"agent": "$other"}),
        ("POST /api/letters", _TEXT | {"to": "$other"}),
        ("POST /guild/letters", _TEXT | {"to": "$other"}),
    ),
    "post": Feature(
        "post $text",
        "agent.post('$text')",
        ("send", _TEXT | {"topic": "all"}),
        ("POST /api/posts", _TEXT),
        ("POST /guild/letters", _TEXT),
    ),
    "inbox": Feature(
        "inbox", "agent.inbox()", ("inbox",), ("GET /api/letters",), ("GET /guild/letters",)
    ),
    "block set": Feature(
        "block set context $text",
        "agent.set_block('context', '$text')",
        ("set_block", _TEXT | {"label": "context"}),
        ("PUT /api/blocks/context", _TEXT),
    ),
    "block get": Feature(
        "block get context",
        "agent.block('context')",
        ("block", {"label": "context"}),
        ("GET /api/blocks/context",),
    ),
    "rule list": Feature("rule list", "agent.rules()", web=("GET /guild/rules",)),
    "whoami": Feature("whoami", "agent.guild.whoami()", ("whoami",), ("GET /api/me",)),
    "agent list": Feature("agent list", "person.guild.agents()", web=("GET /guild",)),
    "log": Feature("log", "person.guild.log()"),
    "status": Feature("status", "agent.status()", web=("GET /status",)),
    "verify": Feature("verify", "agent.verify()", grows="looks for quotes in every memory"),
    "stats": Feature("stats", "agent.stats()", grows="counts every record"),
    "doctor": Feature("doctor", grows="checks every page", whole=True),
    "export": Feature(
        "export --output $file", "agent.export('$file')", grows="writes every record", whole=True
    ),
    "backup": Feature("backup $file", "person.backup('$file')", grows="copies it all", whole=True),
    "forget": Feature(
        "forget $id --yes",
        "person.forget('$id')",
        rest=("POST /api/forget", _ID | {"seal": "$seal"}),
        web=("POST /forget", _ID | {"seal": "$seal"}),
        grows="searches all text and rewrites the files",
        whole=True,
    ),
}

_WHAT = "?project=$project&what="
_QUOTES = "more of its commits have a session to quote"
_RANKS = "ranks the sentences of up to 10,000 exchanges"


def _why(what: str) -> Feature:
    return Feature(
        f"why {what}",
        f"agent.why('{what}')",
        ("why", {"what": what}),
        (f"GET /api/why?what={what}",),
        (f"GET /why{_WHAT}{what}",),
    )


def _sessions(filter: str, value: str) -> Feature:
    return Feature(
        f"sessions -n 3 --{filter} {value}",
        f"agent.sessions(limit=3, {filter}='{value}')",
        ("sessions", {"limit": 3, filter: value}),
        (f"GET /api/sessions?limit=3&{filter}={value}",),
        (f"GET /sessions?project=$project&{filter}={value}",),
        grows="a longer history has more of them",
    )


def _search(query: str, **filters: str) -> Feature:
    """The web page has none of these filters."""
    asked = {"query": query, "deep": True, **filters}
    options = "".join(f" --{name} {value}" for name, value in filters.items())
    return Feature(
        f"search --deep '{query}'{options}",
        f"agent.search(**{asked})",
        ("search", asked),
        ("POST /api/search", asked),
        () if filters else (f"GET /search?deep=1&q={query}",),
        grows=_SCAN,
    )


def _hook(event: str, grows: str = "", **fields: object) -> Feature:
    """In a session that is stored."""
    return Feature(hook=(event, {"session_id": "$session", **fields}), grows=grows)


# These need the history's repository.
OF_GIT = {
    "why COMMIT": _why("$commit"),
    "why PATH": _why("$path")._replace(grows=_QUOTES),
    "why LINE": _why("$path:9"),
    "why SYMBOL": _why("$symbol"),
    "blame": Feature(
        "why --blame $path",
        "agent.blame('$path')",
        rest=("GET /api/blame?path=$path",),
        web=(f"GET /why{_WHAT}$path&wait=1",),
        grows=_QUOTES,
    ),
    "search for a hash": _search("$commit"),
}

OF_HISTORY = {
    "brief": FEATURES["brief"]._replace(
        web=("GET /briefing?project=$project",),
        hook=("SessionStart", {"session_id": "s$number", "source": "startup"}),
    ),
    "brief after a compaction": _hook("SessionStart", source="compact"),
    "hint at a prompt": _hook("UserPromptSubmit", _RANKS, prompt="$prompt"),
    "hint at a file": _hook(
        "PreToolUse", _RANKS, tool_name="Read", tool_input={"file_path": "$path"}
    ),
    "hint at an error": _hook("PostToolUseFailure", _RANKS, tool_name="Bash", error="$output"),
    "hint at a chore": _hook("PreToolUse", tool_name="Bash", tool_input={"command": "git commit"}),
    "turn end": _hook("Stop"),
    "sessions": Feature(
        "sessions",
        "agent.sessions(limit=20)",
        ("sessions",),
        ("GET /api/sessions",),
        ("GET /sessions?project=$project",),
    ),
    "sessions of a file": _sessions("file", "$path"),
    "sessions of a branch": _sessions("branch", "$branch"),
    "sessions of a host": _sessions("host", "claude-code"),
    "show a session": Feature(
        "show $start",
        "agent.show('$session')",
        ("get", {"id": "$session"}),
        ("GET /api/sessions/$session",),
        ("GET /session?project=$project&id=$session",),
    ),
    "show a turn": Feature(
        "show $turn",
        "agent.show('$turn')",
        ("get", {"id": "$turn"}),
        web=("GET /session?project=$project&id=$session&around=$turn",),
    ),
    "resume": Feature("resume", "agent.resume()", ("resume",), ("GET /api/resume",)),
    "resume a session": Feature(
        "resume $session",
        "agent.resume('$session')",
        ("resume", {"session": "$session"}),
        ("GET /api/resume?session=$session",),
    ),
    **OF_GIT,
    "search by file": _search("$query", file="$path"),
    "search by branch": _search("$query", branch="$branch"),
    "search by host": _search("$query", host="claude-code"),
    "search for a pull request": _search("PR $number"),
    "hints": Feature("hints", "agent.hints()"),
    "habits": Feature("habits", "agent.habits()", grows="a longer history has more of them"),
    "home": Feature(web=("GET /?project=$project",)),
    **{name: FEATURES[name] for name in ("deep search", "recent turns", "pending", "status")},
    "stats": FEATURES["stats"]._replace(grows="counts every session"),
    "a rule's trial": Feature("rule test --deny-command 'git push'", grows="tries 20,000 calls"),
    "consolidate": Feature(
        "consolidate --past", "agent.digest(past=True)", ("consolidate", {"past": True})
    ),
    "distillation's estimate": Feature(
        "backfill distil --estimate", grows="sizes every session", whole=True
    ),
    "capture an exchange": Feature("ingest $transcript", "agent.ingest('$transcript')"),
    "preview of forgetting a session": Feature(
        "forget --session $session --dry-run",
        "person.forget(session='$session', dry_run=True)",
        web=("GET /forget?project=$project&session=$session",),
        grows="lists all that would go",
    ),
    "forget a session": Feature(
        "forget --session $session --yes",
        "person.forget(session='$session')",
        grows="rewrites the files",
        whole=True,
    ),
}

"""The hosts, and what happens at each moment. Entries are imported only when they are needed."""

from quoth.hosts import moment

# The hosts that have hooks, each with its module in `dialects` and in `wiring`.
HOSTS = {
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini-cli": "gemini_cli",
    "opencode": "opencode",
    "cursor": "cursor",
    "windsurf": "windsurf",
    "devin": "devin",
}

# name: its `Wiring`
WIRINGS = {
    **{name: f"quoth.hosts.wiring.{module}:WIRING" for name, module in HOSTS.items()},
    "hermes": "quoth.hosts.wiring.hermes:WIRING",
    "claude-desktop": "quoth.hosts.wiring.claude_desktop:WIRING",
}

_OWN = "quoth.hosts.steps"

# function(ctx, moment, reply), in order. One that raises is reported, and the rest still run.
# None runs in a project that is not remembered.
STEPS: dict[str, list[str]] = {
    moment.START: [
        f"{_OWN}.sync:fetch_news",
        f"{_OWN}.briefing:give",
        f"{_OWN}.review:announce",
        f"{_OWN}.capture:wake_worker",
    ],
    moment.PROMPT: [
        f"{_OWN}.chat:note",
        f"{_OWN}.required:read_memory",
        f"{_OWN}.sync:require_server",
        "quoth.hosts.compaction:brief_again",
        f"{_OWN}.letters:deliver",
        f"{_OWN}.recall:add",  # in the room that is left
    ],
    moment.BEFORE_TOOL: [
        f"{_OWN}.rules:enforce",
    ],
    moment.AFTER_TOOL: [
        f"{_OWN}.experiences:remind",
    ],
    moment.TURN_END: [
        f"{_OWN}.chat:settle",
        f"{_OWN}.capture:queue",
        f"{_OWN}.sync:push_from_sandbox",
    ],
    moment.COMPACTION: [
        "quoth.hosts.compaction:note",
        f"{_OWN}.capture:queue",
        f"{_OWN}.distillation:queue",
    ],
    moment.SESSION_END: [
        f"{_OWN}.chat:settle",
        f"{_OWN}.capture:queue",
        f"{_OWN}.distillation:queue",
    ],
    moment.SUBAGENT_START: [
        f"{_OWN}.subagent:give_rules",
    ],
    moment.SUBAGENT_END: [
        f"{_OWN}.capture:queue",
    ],
}

# The last step of each moment, where the hooks are all the record that a host gives.
RECORD = f"{_OWN}.record:record"

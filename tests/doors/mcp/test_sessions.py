"""`forget --session` undoes a session only if its tools' writes bear its id."""

import pytest
from real_hosts import Mcp


@pytest.mark.parametrize(
    ("host", "flags"), [("claude-code", ["--continue"]), ("codex", []), ("gemini-cli", [])]
)
def test_a_write_bears_the_session_that_the_hooks_saw(hosts, cli, sql, host, flags):
    hosts.setup(host)
    if flags:
        hosts.run(host, "Hello", "Hi.")
    hosts.run(host, "Note it", Mcp("remember", {"text": "Ship on Mondays"}), "Done.", flags=flags)
    [memory] = cli.json("list", "--kind", "note")
    began = sql("SELECT name FROM local WHERE name LIKE 'session:%'")
    assert began == [(f"session:{memory['session']}",)]

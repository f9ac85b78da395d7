"""The server as other people's programs find it."""

import os
import subprocess
import sys

from basics import needs
from real_hosts import Mcp
from serving import running

from quoth.server.app import LOOPBACK, address_of, bind
from quoth.server.serve import create_server

# The others ask for the suite's own sample tools, for sessions, or for features not announced.
SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]


def test_the_mcp_conformance_scenarios_that_apply_pass(server, tmp_path):
    programs = needs(os.environ.get("QUOTHTEST_CONFORMANCE"), "QUOTHTEST_CONFORMANCE")
    app, header = create_server(server.service), f"Bearer {server.token()}".encode()

    async def with_token(scope, receive, send):  # the suite cannot send one
        scope["headers"] = [*scope.get("headers", ()), (b"authorization", header)]
        await app(scope, receive, send)

    with bind(LOOPBACK, 0) as listener, running(with_token, listener):
        for scenario in SCENARIOS:
            url = f"{address_of(listener)}/mcp"
            words = ["conformance", "server", "--url", url, "--scenario", scenario]
            env = {"PATH": programs, "HOME": str(tmp_path)}
            done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=60)
            assert done.returncode == 0, done.stdout + done.stderr
            assert "0 failed, 0 warnings" in done.stdout


def test_the_real_claude_code_calls_tools_over_http(server, hosts):
    secret = server.token(new_agent="sandbox")
    hosts.namespace.admit(int(server.url.rpartition(":")[2]))
    add = ["claude", "mcp", "add", "--transport", "http", "quoth", f"{server.url}/mcp"]
    hosts.inside(*add, "--header", f"Authorization: Bearer {secret}")
    server.client(secret).post("/api/memories", json={"text": "Invoices use series QX-4471"})
    script = [Mcp("remember", {"text": "Ship on Mondays"}), Mcp("search", {"query": "invoices"})]
    run = hosts.run("claude-code", "go", *script, "Done.", flags=["--allowedTools=mcp__quoth"])
    assert "QX-4471" in run.sent
    assert "Ship on Mondays" in server.client(secret).get("/api/memories").text


def test_schemathesis_finds_no_server_error(tmp_path, server):
    secret = server.token()
    client = server.client(secret)
    notes = {"texts": [f"Note {number}" for number in range(5)], "kind": "todo"}
    client.post("/api/batch/memories", json=notes).raise_for_status()
    examples = os.environ.get("QUOTHTEST_EXAMPLES", "5")
    words = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    words += ["--header", f"Authorization: Bearer {secret}", "--seed", "1", "-n", examples]
    words += ["--generation-with-security-parameters", "false"]
    words += ["--checks", "not_a_server_error,response_schema_conformance"]
    words += ["--phases", "examples,coverage,fuzzing", "--exclude-path", "/api/tokens/{id}"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr

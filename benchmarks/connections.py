"""What MCP adds to the SDK's own cost, the monitor to a first byte, and quoth to a Hermes turn.

usage: python benchmarks/connections.py [MEMORIES]
"""

import http.client
import json
import socket
import sys
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from urllib.parse import urlsplit

from harness import Command, Report, filled, interleave, texts
from harness.doors import Mcp

STARTS, CALLS = 7, 51
BARE_SERVER = """
from mcp.server import MCPServer
server = MCPServer("bare", log_level="ERROR")
@server.tool()
def echo(text: str) -> dict[str, str]:
    return {"text": text}
server.run()
"""


def mcp(report, bench):
    command = bench.command("mcp")
    commands = (command._replace(argv=[bench.python, "-c", BARE_SERVER]), command)
    added = []
    for _ in range(STARTS):
        with Mcp(commands[0]) as bare, Mcp(commands[1]) as ours:
            added.append((ours.start_ms - bare.start_ms, bare.start_ms))
    more, base = map(median, zip(*added, strict=True))
    report.figure("MCP start, added", more, "ms", at_most=100, note=f"the SDK alone: {base:.0f} ms")

    id = json.loads(bench.run("list", "-n", 1, "--json"))[0]["id"]
    times = defaultdict(list)
    with Mcp(commands[0]) as bare, Mcp(commands[1]) as ours:
        for number, text in enumerate(texts(CALLS, seed=1)):
            times["bare"].append(bare.call("echo", {"text": text}))
            calls = {"whoami": {}, "get": {"id": id}, "open_work": {}, "recent_turns": {}}
            calls |= {"inbox": {}, "block": {}, "remember": {"text": f"{text} ({number})"}}
            calls |= {"search": {"query": text[:60]}, "briefing": {}}
            for name, arguments in calls.items():
                times[name].append(ours.call(name, arguments))
    base = median(times.pop("bare"))
    report.figure("A call to the SDK alone", base, "ms")
    for name, taken in times.items():  # with the operation itself, store and all
        own_target = name in ("search", "briefing")
        report.figure(
            f"{name}, added", median(taken) - base, "ms", at_most=None if own_target else 5
        )


def hermes(report, bench):
    """The process that the plugin runs for each request."""
    profile = bench.user / ".hermes"
    profile.mkdir()
    (profile / "quoth").symlink_to(bench.home)
    origin = dict.fromkeys(("user_id", "user_id_alt", "user_name", "chat_id", "chat_type"), "")
    origin |= {"platform": "cli", "primary": True, "workspace": str(bench.project)}
    prompt = texts(1)[0]
    exchange = {"id": "{n}", "session": "s", "time": time.time(), "said": prompt, "steps": []}
    requests = {
        "brief": {},
        "recall": {"prompt": prompt},
        "capture": {"moment": "idle", "exchanges": [exchange | {"reply": "Noted."}]},
        "call": {"name": "quoth_open_work", "arguments": {}},
    }
    argv, env = [bench.python, "-m", "quoth.hermes"], bench.env | {"HERMES_HOME": str(profile)}
    commands = {}
    for action, details in requests.items():
        request = json.dumps({"action": action, "session": "s", "origin": origin, **details})
        commands[action] = Command(argv, env, str(bench.project), request, '{"result"')
    for action, timing in interleave(commands, rounds=7).items():
        report.process(f"Hermes {action}", timing)


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = b'data: {"choices": [{"delta": {"content": "Fine."}}]}\n\ndata: [DONE]\n\n'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def first_byte(connection, body):
    started = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body)
    answer = connection.getresponse()
    answer.read(1)
    taken = time.perf_counter() - started
    if b"Fine." not in answer.read():
        sys.exit("The model's answer did not come through.")
    return taken * 1e3


def monitor(report, bench):
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    endpoint = f"http://127.0.0.1:{model.server_address[1]}/v1"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = json.loads(bench.run("monitor", "enable", endpoint, "--port", port, "--json"))["url"]
    try:
        direct, through = (http.client.HTTPConnection(urlsplit(u).netloc) for u in (endpoint, url))
        for count in (10, 4000):
            rows = [{"role": "user", "content": "\n".join(texts(count))}]
            body = json.dumps({"stream": True, "messages": rows}).encode()
            added = [first_byte(through, body) - first_byte(direct, body) for _ in range(25)]
            name = f"Monitor first byte, {len(body) / 1e3:.0f} kB, added"
            report.figure(name, median(added), "ms", at_most=10)
    finally:
        bench.run("monitor", "disable")


if __name__ == "__main__":
    memories = int(sys.argv[1]) if sys.argv[1:] else 10_000
    report = Report(f"MCP, the monitor and Hermes, with {memories:,} memories")
    with filled(memories) as bench:
        bench.configure('worker.enabled = false\nrecall.profile = "off"\n')
        mcp(report, bench)
        monitor(report, bench)
        hermes(report, bench)
    sys.exit(report.finish())

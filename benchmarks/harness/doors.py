"""The doors that stay open between calls. Each `call` returns the milliseconds that it took."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Self

import httpx

from harness.stores import Bench
from harness.timing import Command

_CLIENTS = "import quoth; agent, person = quoth.open(), quoth.open(as_person=True)"
_EVALUATE = """
import json, sys, time
for line in sys.stdin:
    code, started = compile(line, "call", "eval"), time.perf_counter()
    result = eval(code)
    taken = (time.perf_counter() - started) * 1e3
    print(json.dumps([taken, result if isinstance(result, str) else None]), flush=True)
    del result
"""


def peak_mb(pid: int) -> float:
    """A running process's peak memory, since it was last asked. Only Linux tells."""
    folder = Path(f"/proc/{pid}")
    if not folder.exists():
        return float("nan")
    peak = re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text("utf-8"))[1]
    (folder / "clear_refs").write_text("5", "utf-8")
    return int(peak) / 1024


class Door:
    """A process that is spoken to in lines of JSON."""

    def __init__(self, command: Command, **options: Any) -> None:
        options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen(command.argv, env=command.env, cwd=command.cwd, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def tell(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def hear(self) -> Any:
        return json.loads(self.process.stdout.readline() or sys.exit(f"{type(self)} has ended."))

    def peak_mb(self) -> float:
        return peak_mb(self.process.pid)


class Python(Door):
    """Evaluates expressions."""

    def __init__(self, python: Command, setup: str) -> None:
        super().__init__(python._replace(argv=[*python.argv, "-c", setup + _EVALUATE]))

    @classmethod
    def of(cls, bench: Bench) -> Self:
        """With two of quoth's clients, `agent` and `person`."""
        return cls(bench.command()._replace(argv=[bench.python]), _CLIENTS)

    def call(self, expression: str) -> float:
        self.tell(expression)
        return self.hear()[0]

    def text_of(self, expression: str) -> str:
        self.tell(expression)
        return self.hear()[1]


class Mcp(Door):
    """A stdio server, spoken to with no SDK, so that only its own time is counted."""

    def __init__(self, command: Command) -> None:
        started = time.perf_counter()
        super().__init__(command)
        client = {"capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
        self._ask("initialize", protocolVersion="2025-11-25", **client)
        self.tell(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        self._ask("tools/list")
        self.start_ms = (time.perf_counter() - started) * 1e3

    def call(self, name: str, arguments: dict | None = None) -> float:
        started = time.perf_counter()
        result = self._ask("tools/call", name=name, arguments=arguments or {})
        if result.get("isError"):
            sys.exit(f"{name} failed: {result}")
        return (time.perf_counter() - started) * 1e3

    def _ask(self, method: str, **params: object) -> Any:
        self.tell(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
        return self.hear()["result"]


class Server(Door):
    """`quoth serve`, with a token for its owner."""

    def __init__(self, bench: Bench, *token_options: str) -> None:
        self.token = json.loads(bench.run("token", "create", "--json", *token_options))["token"]
        super().__init__(bench.command("serve", "--json", "--port", 0), stderr=subprocess.DEVNULL)
        self.url = self.hear()["address"]
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=120)

    def __exit__(self, *_: object) -> None:
        self.client.close()
        self.process.terminate()
        super().__exit__()

    def call(self, request: str, **options: Any) -> float:
        """`request` is a method and a path."""
        started = time.perf_counter()
        answer = self.client.request(*request.split(maxsplit=1), **options)
        if answer.is_error:
            sys.exit(f"{request} failed: {answer.text[-1000:]}")
        return (time.perf_counter() - started) * 1e3


class Rest(Server):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.client.headers["Authorization"] = f"Bearer {self.token}"
        self.agent = json.loads(bench.run("status", "--json"))["agent"]

    def call(self, request: str, body: dict | None = None) -> float:
        joint = "&" if "?" in request else "?"
        return super().call(f"{request}{joint}agent={self.agent}", json=body)


class Web(Server):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        page = self.client.post("/enter", data={"token": self.token}, follow_redirects=True).text
        self.proof = re.search(r'name="proof" value="([^"]+)"', page)[1]

    def call(self, request: str, form: dict | None = None) -> float:
        posted = {"proof": self.proof, **(form or {})} if request.startswith("POST") else None
        return super().call(request, data=posted)

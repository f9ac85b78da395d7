"""Two replicas on one PostgreSQL under mixed load, while one of them is killed.

    QUOTHTEST_POSTGRES=/path/to/postgresql/bin python benchmarks/server.py --memories 1000000

Stored vectors are synthetic. Queries and new memories are embedded by the real default model.
Requests leave on a fixed schedule and are timed from it, so a slow answer cannot hide the next.
The filled database is kept in the cache, and keeps each run's writes. `--prepare` only fills it.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from harness import Report, cache_folder, kept, texts
from harness.stores import environment, store_name

sys.path.append(str(Path(__file__).parent.parent / "tests" / "support"))

from cluster import PROGRAMS, running_cluster
from server_fill import fill, prewarm
from serving import serving_process

from quoth.server.service import Service

CLIENTS = 50
MIX = {"search": 40, "write": 30, "list": 15, "show": 15}
WARM_SECONDS = 3
SETTINGS = {"shared_buffers": "2GB", "max_wal_size": "8GB"}


class Client:
    """Takes its agents and the replicas in turn, and tries the other replica if one is gone."""

    def __init__(self, seed, ports, agents, sentences):
        self.chance = random.Random(seed)
        self.lines = [http.client.HTTPConnection("127.0.0.1", port, timeout=30) for port in ports]
        self.agents, self.sentences = agents, sentences
        self.seconds, self.written, self.failed = defaultdict(list), [], 0
        self.finished = 0.0

    def run(self, times, measured_from):
        for due in times:
            time.sleep(max(due - time.monotonic(), 0))
            [what] = self.chance.choices(list(MIX), list(MIX.values()))
            good = getattr(self, what)(*self.chance.choice(self.agents))
            self.finished = time.monotonic()
            self.failed += not good
            if due >= measured_from:
                self.seconds[what].append(self.finished - due)

    def search(self, secret, _):
        query = " ".join(self.chance.choice(self.sentences).split()[:8])
        found = self.ask(secret, "/api/search", {"query": query, "rerank": False})
        return found and not found["note"]  # a note means that meaning was not searched

    def write(self, secret, _):
        text = f"{self.chance.choice(self.sentences)} ({self.chance.getrandbits(32)})"
        if stored := self.ask(secret, "/api/memories", {"text": text}):
            self.written.append((secret, stored["id"], stored["text"]))
        return stored

    def list(self, secret, _):
        page = self.ask(secret, "/api/memories?limit=20")
        return page and page["items"]

    def show(self, secret, id):
        return self.ask(secret, f"/api/memories/{id}")

    def ask(self, secret, path, body=None):
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        self.lines.reverse()
        for line in self.lines:
            try:
                line.request("POST" if body else "GET", path, body and json.dumps(body), headers)
                answer = line.getresponse()
                data = answer.read()
                return json.loads(data) if answer.status == 200 else None
            except (OSError, http.client.HTTPException):
                line.close()
        return None

    def lost(self):
        found = [self.show(secret, id) or {} for secret, id, _ in self.written]
        return sum(m.get("text") != text for m, (*_, text) in zip(found, self.written, strict=True))


def measure(report, replicas, agents, sentences, rate, seconds):
    ports = [int(replica.url.rpartition(":")[2]) for replica in replicas]
    clients = [
        Client(n, ports, agents[n % len(agents) :: CLIENTS], sentences) for n in range(CLIENTS)
    ]
    for _ in ports:  # each replica loads its model
        clients[0].search(*agents[0])
    start = time.monotonic() + WARM_SECONDS
    times = [start + n / rate for n in range(-WARM_SECONDS * rate, seconds * rate)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        runs = [pool.submit(c.run, times[n::CLIENTS], start) for n, c in enumerate(clients)]
        time.sleep(WARM_SECONDS + seconds / 2)
        replicas[0].process.kill()
        for run in runs:
            run.result()
    taken = {what: [s * 1000 for c in clients for s in c.seconds[what]] for what in MIX}
    served = sum(map(len, taken.values())) / (max(client.finished for client in clients) - start)
    report.figure("requests served", round(served), "a second", at_least=100)
    report.figure("requests that failed", sum(client.failed for client in clients), at_most=0)
    written = f"of {sum(len(client.written) for client in clients):,}"
    report.figure("writes lost", sum(c.lost() for c in clients), at_most=0, note=written)
    for what, ms in taken.items():
        target = 100 if what in ("write", "search") else None
        p95, note = statistics.quantiles(ms, n=20)[-1], f"median {statistics.median(ms):.0f} ms"
        report.figure(f"{what}, 95th percentile", p95, "ms", at_most=target, note=note)


def filled_cluster(home, memories, agents, sentences):
    """Its folder, which also holds `callers.json`."""

    def make(folder):
        folder.parent.chmod(0o755)  # PostgreSQL may run under another account
        with (
            running_cluster(folder, **SETTINGS, fsync="off") as cluster,
            closing(Service(home, cluster.url)) as service,
        ):
            callers = fill(service, memories, agents, sentences)
        (folder / "callers.json").write_text(json.dumps(callers), encoding="utf-8")

    return kept(store_name(f"pg-{memories}", embedded=True), make)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=50_000, help="a thousand for each agent")
    parser.add_argument("--rate", type=int, default=100, help="requests a second")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--prepare", action="store_true")
    args = parser.parse_args()
    if not PROGRAMS:
        sys.exit("Set QUOTHTEST_POSTGRES to the bin folder of a PostgreSQL with pgvector.")
    agents, sentences = max(args.memories // 1000, 1), texts(min(args.memories, 50_000))
    report = Report(f"Server: {args.memories:,} memories of {agents:,} agents, {CLIENTS} clients")
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        Path(home, "config.toml").touch()  # every setting at its default
        os.environ["XDG_CACHE_HOME"] = environment(cache_folder(), home)["XDG_CACHE_HOME"]
        folder = filled_cluster(home, args.memories, agents, sentences)
        if args.prepare:
            return 0
        callers = json.loads((folder / "callers.json").read_text(encoding="utf-8"))
        cluster = stack.enter_context(running_cluster(folder, **SETTINGS))
        prewarm(cluster.url)
        log = stack.enter_context(Path(home, "log").open("w", encoding="utf-8"))
        replicas = [stack.enter_context(serving_process(home, cluster.url, log=log)) for _ in "ab"]
        measure(report, replicas, callers, sentences, args.rate, args.seconds)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())

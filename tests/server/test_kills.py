"""A server is killed at random while clients write to it."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest
from basics import eventually
from serving import serving_process

pytestmark = pytest.mark.sqlite_only  # it chooses its databases itself
KILLS, WRITERS = 2, 3


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_no_acknowledged_write_is_lost_and_a_retry_stores_once(database, tmp_path, request):
    url = request.getfixturevalue("postgres") if database == "postgres" else None
    chance, acknowledged, cut_off, secret = random.Random(0), {}, [], None

    def write(server, name, killed):
        with server.client(secret) as client, suppress(httpx.TransportError):
            for number in range(10_000):
                cut_off.append(text := f"Parcel {number} of {name}")
                answer = client.post("/api/memories", json={"text": text})
                acknowledged[text] = answer.raise_for_status().json()["id"]
                cut_off.remove(text)
        assert killed.is_set()

    for life in range(KILLS):
        with serving_process(tmp_path / "server", url) as server, ThreadPoolExecutor() as pool:
            secret, killed = secret or server.token(), threading.Event()
            writers = [pool.submit(write, server, (life, n), killed) for n in range(WRITERS)]
            enough = len(acknowledged) + chance.randint(5, 30)
            try:
                eventually(lambda: len(acknowledged) >= enough)  # noqa: B023
            finally:
                killed.set()
                server.process.kill()
            for writer in writers:
                writer.result()

    assert len(cut_off) == KILLS * WRITERS
    with serving_process(tmp_path / "server", url) as server:
        client = server.client(secret)
        for text in cut_off:
            acknowledged[text] = client.post("/api/memories", json={"text": text}).json()["id"]
        with server.service.connection() as db:
            stored = db.rows("SELECT text, id FROM records WHERE type = 'memory'")
        assert sorted(stored) == sorted(acknowledged.items())
        found = client.post("/api/search", json={"query": cut_off[0]}).json()["items"]
        assert cut_off[0] in [hit["text"] for hit in found]

"""When a request to a busy service is sent again, and after how long."""

import httpx
import pytest

from quoth.system import retries


def busy(seconds):
    return httpx.Response(429, headers={"retry-after": seconds})


OK, DOWN, DROPPED = httpx.Response(200), httpx.Response(503), httpx.ReadError("dropped")


@pytest.mark.parametrize(
    ("replies", "waits"),
    [
        ([httpx.Response(401)], []),
        ([DOWN, DROPPED, OK], [1, 2]),
        ([DOWN, DOWN, DOWN], [1, 2]),
        ([busy("7"), busy("Fri, 20 Mar 2026 10:00:00 GMT"), OK], [7, 2]),
        ([busy("11")], []),
    ],
)
def test_the_last_reply_comes_after_these_waits(monkeypatch, replies, waits):
    slept = []
    monkeypatch.setattr(retries.time, "sleep", slept.append)

    def send():
        if isinstance(reply := replies[len(slept)], Exception):
            raise reply
        return reply

    assert retries.send_with_retries(send, (1, 2), 10, (httpx.ReadError,)) is replies[-1]
    assert slept == waits

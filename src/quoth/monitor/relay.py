"""The pass-through itself. It forwards bytes as they come, and parses none of them."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx
from starlette.types import Receive, Scope, Send

MAX_RECORDED = 16 << 20
_CONNECT_SECONDS = 30
_LOOPBACK = ("127.0.0.1", "localhost")
_OF_ONE_HOP = {
    b"connection", b"keep-alive", b"proxy-authenticate", b"proxy-authorization", b"te",
    b"trailer", b"transfer-encoding", b"upgrade", b"host", b"expect", b"accept-encoding",
}  # fmt: skip
_CREDENTIAL_WORDS = (b"auth", b"key", b"token", b"secret", b"cookie")

Headers = list[tuple[bytes, bytes]]


@dataclass
class Call:
    """One request and its answer. It has no query string and no headers."""

    method: str
    path: str
    credentials: list[str]  # only so that they can be struck out where a body repeats them
    time: float = field(default_factory=time.time)
    status: int = 0
    complete: bool = False
    missed: int = 0  # calls before this one that the recorder had no room for
    request: bytearray = field(default_factory=bytearray)
    response: bytearray = field(default_factory=bytearray)


class Relay:
    """An ASGI application that sends every request to the endpoint's origin, and nowhere else."""

    def __init__(self, endpoint: str, record: Callable[[Call], None]) -> None:
        self.endpoint = httpx.URL(endpoint)
        self.record = record
        self.client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=30),
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            trust_env=self.endpoint.host not in _LOOPBACK,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").partition(":")[0]
        # A web page can reach loopback too.
        if host not in _LOOPBACK or b"origin" in headers or not scope["path"].startswith("/"):
            return await _refuse(send, 403, "The monitor serves only programs on this machine.")
        call = Call(scope["method"], scope["path"], _credentials(scope))
        uploaded = asyncio.Event()
        forwarding = asyncio.ensure_future(self._forward(scope, receive, send, call, uploaded))
        watching = asyncio.ensure_future(_hang_up(receive, uploaded, call, forwarding))
        try:
            await asyncio.wait([forwarding])
        finally:
            watching.cancel()
            forwarding.cancel()
        with suppress(Exception):  # a recording fault never fails the call
            self.record(call)
        return None

    async def _forward(
        self, scope: Scope, receive: Receive, send: Send, call: Call, uploaded: asyncio.Event
    ) -> None:
        has_body = dict(scope["headers"]).keys() & {b"content-length", b"transfer-encoding"}
        if not has_body:
            uploaded.set()
        query = b"?" + scope["query_string"] if scope["query_string"] else b""
        try:
            request = httpx.Request(
                call.method,
                self.endpoint.copy_with(raw_path=scope["raw_path"] + query),
                headers=[*_passed_on(scope["headers"]), (b"accept-encoding", b"identity")],
                content=_upload(receive, call, uploaded) if has_body else None,
                extensions={"timeout": self.client.timeout.as_dict()},
            )
            response = await self.client.send(request, stream=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            call.status = 502
            reason = f"The monitor cannot reach {self.endpoint} ({type(error).__name__})."
            return await _refuse(send, 502, reason)
        call.status = response.status_code
        try:
            headers = _passed_on(response.headers.raw)
            await send({"type": "http.response.start", "status": call.status, "headers": headers})
            async for chunk in response.aiter_raw():
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                _keep(call.response, chunk)
            call.complete = True
            await send({"type": "http.response.body"})
        except httpx.HTTPError:
            pass  # left unfinished, the answer breaks off for the client as it did for us
        finally:
            await response.aclose()
        return None


async def _upload(receive: Receive, call: Call, uploaded: asyncio.Event) -> AsyncIterator[bytes]:
    while not uploaded.is_set():
        message = await receive()
        if message["type"] == "http.disconnect":
            raise asyncio.CancelledError
        _keep(call.request, message["body"])
        if not message.get("more_body"):
            uploaded.set()
        yield message["body"]


async def _hang_up(
    receive: Receive, uploaded: asyncio.Event, call: Call, forwarding: asyncio.Future[None]
) -> None:
    """When the client leaves, so do we, or the model would go on spending tokens."""
    await uploaded.wait()
    while (await receive())["type"] != "http.disconnect":
        pass
    if not call.complete:
        forwarding.cancel()


async def _refuse(send: Send, status: int, message: str) -> None:
    body = json.dumps({"error": {"type": "quoth_monitor", "message": message}}).encode()
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _keep(body: bytearray, chunk: bytes) -> None:
    if len(body) <= MAX_RECORDED:
        body += chunk


def _passed_on(headers: Headers) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _OF_ONE_HOP]


def _credentials(scope: Scope) -> list[str]:
    pairs = [part.partition(b"=")[::2] for part in scope["query_string"].split(b"&")]
    return [
        value.rpartition(b" ")[2].decode("latin-1")
        for name, value in (*scope["headers"], *pairs)
        if any(word in name.lower() for word in _CREDENTIAL_WORDS)
    ]

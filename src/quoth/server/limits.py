"""Limits on the size and rate of requests."""

import math
import time

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth.server.errors import answer_to

_MOST_CALLERS = 50_000


class Rate:
    """A leaky bucket for each caller, in this replica."""

    def __init__(self, per_second: float, burst: float) -> None:
        self.per_second = per_second
        self.burst = burst
        self._empty_at: dict[str, float] = {}

    def admit(self, caller: str) -> None:
        """Count one request, or raise the 429 that refuses it."""
        now = time.monotonic()
        empty_at = max(self._empty_at.get(caller, now), now) + 1 / self.per_second
        if (wait := empty_at - now - self.burst / self.per_second) > 0:
            seconds = str(math.ceil(wait))
            limit = f"{self.per_second * 60:g} a minute, {self.burst:g} at once"
            message = f"Too many requests: the limit is {limit}. Try again in {seconds} s."
            raise HTTPException(429, message, {"Retry-After": seconds})
        self._empty_at.pop(caller, None)
        self._empty_at[caller] = empty_at
        if len(self._empty_at) > _MOST_CALLERS:
            del self._empty_at[next(iter(self._empty_at))]


class BodyLimit:
    """Refuses a large body by its declared length, or as soon as too much of it has come."""

    def __init__(self, app: ASGIApp, megabytes: int) -> None:
        self.app = app
        self.limit = megabytes * 2**20
        self.message = f"A request may hold up to {megabytes} MB. Send it in smaller parts."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        declared = Headers(scope=scope).get("content-length", "")
        if declared.isdecimal() and int(declared) > self.limit:
            return await answer_to(HTTPException(413, self.message))(scope, receive, send)
        seen = 0

        async def counted() -> Message:
            nonlocal seen
            message = await receive()
            seen += len(message.get("body", b""))
            if seen > self.limit:
                raise HTTPException(413, self.message)
            return message

        return await self.app(scope, counted, send)

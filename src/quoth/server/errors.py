"""Refusing a request: errors as HTTP answers, and the limits on size and rate."""

import logging
import math
import time
import traceback
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth import errors

STATUSES: dict[type[Exception], int] = {
    errors.Invalid: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Ambiguous: 409,
    errors.StoreError: 503,
    errors.Unavailable: 503,
}
_NAMES = {status: kind.__name__ for kind, status in STATUSES.items()} | {429: "Unavailable"}

_MOST_CALLERS = 50_000


class Problem(BaseModel):
    """Why a request was refused, and what to do next."""

    error: str
    message: str


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    name = _NAMES.get(status, "Invalid" if status < 500 else "Unavailable")
    text = message.encode("utf-8", "replace").decode()  # it may repeat what was sent
    return JSONResponse({"error": name, "message": text}, status, headers)


def answer_to(error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        advice = ". /openapi.json lists the routes." if error.status_code in (404, 405) else ""
        return refusal(error.status_code, error.detail + advice, error.headers)
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):
            return refusal(422, "Send the body as JSON, with `Content-Type: application/json`.")
        faults = [f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:5]]
        return refusal(422, f"{'; '.join(faults)}. /openapi.json describes the request.")
    if isinstance(error, UnicodeEncodeError):
        return refusal(400, "The request holds half of a surrogate pair. Send valid Unicode.")
    status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 400)
    return refusal(status, str(error))


def handle_errors(app: FastAPI) -> None:
    async def handler(_: Request, error: Exception) -> JSONResponse:
        return answer_to(error)

    for kind in (errors.QuothError, HTTPException, RequestValidationError, UnicodeEncodeError):
        app.add_exception_handler(kind, handler)


def log_fault(error: BaseException) -> None:
    """Log a fault by its type and place only, since its message may quote a memory."""
    logging.getLogger("quoth.server").error("%s", place_of(error))


def place_of(error: BaseException) -> str:
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


# Limits on the size and rate of requests.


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

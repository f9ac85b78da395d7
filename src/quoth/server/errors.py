"""Errors as HTTP answers: always `{"error": NAME, "message": TEXT}`."""

import logging
import traceback
from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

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
    """By its type and place only, since its message may quote a memory."""
    logging.getLogger("quoth.server").error("%s", place_of(error))


def place_of(error: BaseException) -> str:
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"

"""Prometheus metrics and the request log. Both name a request's route, never what it said."""

import logging
import time

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quoth.server.auth import MCP_PATH, Credential, area_of
from quoth.server.errors import log_fault, place_of, refusal

log = logging.getLogger("quoth.server")
router = APIRouter(tags=["health"])

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter(
            "quoth_requests", "Requests answered", ("method", "route", "status"), registry=own
        )
        self.seconds = Histogram(
            "quoth_request_seconds", "Time taken to answer", ("method", "route"), registry=own
        )
        self.waiting = Gauge("quoth_index_waiting", "Records not embedded yet", registry=own)
        self.ready = Gauge("quoth_index_ready", "1 once the models are there", registry=own)
        self.jobs = Gauge("quoth_jobs", "Jobs in the queue", registry=own)
        self.failures = Gauge("quoth_failures", "Background work that is failing", registry=own)


class Observe:
    """Counts and logs each request, and answers for one that raised."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self.metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), 0

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting)
        except Exception as error:
            log_fault(error)
            if not status:
                message = "The server met a fault, and its log says where. Try again."
                await refusal(500, message)(scope, receive, noting)
        return self._record(scope, status, time.perf_counter() - began)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", MCP_PATH if area_of(scope) == "mcp" else "-")
        token = scope.get("state", {}).get("token")
        self.metrics.requests.labels(method, route, status).inc()
        self.metrics.seconds.labels(method, route).observe(seconds)
        caller = token.family[:8] if token else "-"
        log.info("%s %s %d %.0f ms token=%s", method, route, status, seconds * 1000, caller)


def start_log() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_WithoutText())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
    logging.getLogger("quoth").setLevel(logging.INFO)


class _WithoutText(logging.Filter):
    """An exception's message may quote a memory, and so may another library."""

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith(("quoth", "uvicorn", "psycopg.pool")):
            record.msg, record.args = f"{record.name} warned at line {record.lineno}", ()
        if record.exc_info and (error := record.exc_info[1]):
            record.msg, record.args = f"{record.getMessage()}: {place_of(error)}", ()
            record.exc_info = record.exc_text = None
        return True


@router.get("/metrics", response_class=Response)
async def metrics(request: Request, _: Credential) -> Response:
    """This replica's metrics, in Prometheus's text format. Any token may read them."""
    own: Metrics = request.app.state.metrics
    state = await request.app.state.health.read()
    own.waiting.set(state["index"]["waiting"])
    own.ready.set(state["index"]["ready"])
    own.jobs.set(state["jobs"])
    own.failures.set(len(state["failing"]))
    return Response(generate_latest(own.registry), media_type=CONTENT_TYPE_LATEST)

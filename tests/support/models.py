"""A stand-in for a model, behind the Anthropic and OpenAI APIs on a loopback port."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from quoth.access.context import open_home
from quoth.ledger.store import jobs
from quoth.worker import drain


class Status:
    """A reply that is an HTTP error."""

    def __init__(self, code, body="", retry_after="0"):
        self.code, self.body, self.retry_after = code, body, retry_after


class Api(ThreadingHTTPServer):
    """Gives the next of `replies`, then `usual`. A reply is text, JSON, a Status or a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.usual, self.requests, self.tokens = [], {}, [], 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for _, _, body in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        api.requests.append((self.path, self.headers, body))
        reply = api.replies.pop(0) if api.replies else api.usual
        reply = reply(api.prompts[-1]) if callable(reply) else reply
        if not isinstance(reply, Status):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            usage = {"input_tokens": api.tokens, "total_tokens": api.tokens}
            anthropic = {"content": [{"type": "text", "text": text}]}
            openai = {"choices": [{"message": {"content": text}}]}
            shaped = anthropic if self.path == "/v1/messages" else openai
            reply = Status(200, json.dumps(shaped | {"usage": usage}))
        self.send_response(reply.code)
        self.send_header("retry-after", reply.retry_after)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


def work(retry=False):
    """Do what the worker would, now."""
    with open_home(None, role="program") as ctx:
        if retry:
            jobs.retry_failed(ctx.db)
        drain(ctx)
        return [job for job in jobs.queued(ctx.db) if job.kind == "distil"]

"""A model on loopback that answers from a script, in each host's own protocol."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class Shell:
    command: str


@dataclass
class Mcp:
    tool: str
    arguments: dict = field(default_factory=dict)
    server: str = "quoth"


@dataclass
class Call:
    """Any tool, by the host's own name. For Codex's `apply_patch`, `arguments` is the patch."""

    name: str
    arguments: dict | str


class Model:
    """Each request that offers tools takes the next reply of `script`; the rest get `aside`.

    A reply is text, a Shell, an Mcp, a Call, or a function from the request to one of those.
    """

    def __init__(self):
        self.script = []
        self.aside = "Done."
        self.tokens = 100  # the usage it reports, by which hosts decide to compact
        self.requests = []  # those that offered tools
        self.asides = []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                kind, text = model._answer(self.path, body)
                self.send_response(200)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, body):
        path = path.partition("?")[0]
        protocol = next((p for end, p in _PROTOCOLS.items() if path.endswith(end)), None)
        if not protocol:
            return "application/json", json.dumps({"input_tokens": 1, "totalTokens": 1})
        offers_tools = bool(body.get("tools")) or '"additional_tools"' in json.dumps(body)
        offers_tools &= "format" not in (body.get("text") or {})  # Codex asking for a title
        (self.requests if offers_tools else self.asides).append(body)
        reply = self.script.pop(0) if offers_tools and self.script else self.aside
        events = protocol(reply(body) if callable(reply) else reply, self.tokens)
        if path.endswith(":generateContent"):
            return "application/json", json.dumps(events[0])
        return "text/event-stream", "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in events
        ) + ("data: [DONE]\n\n" if protocol is _chat else "")


def texts(value):
    """Every string in a request, as one text to search."""
    if isinstance(value, dict | list):
        return "\n".join(map(texts, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""


def _call(reply, shell, mcp_name, command="command"):
    if isinstance(reply, Shell):
        return Call(shell, {command: reply.command})
    if isinstance(reply, Mcp):
        return Call(mcp_name.format(reply.server, reply.tool), reply.arguments)
    return reply


def _anthropic(reply, tokens):
    reply = _call(reply, "Bash", "mcp__{}__{}")
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    stop = "tool_use" if isinstance(reply, Call) else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "model": "scripted", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(reply, tokens):
    item = {"namespace": f"mcp__{reply.server}"} if isinstance(reply, Mcp) else {}
    reply = _call(reply, "exec_command", "{1}", command="cmd")
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "id": uuid4().hex, "role": "assistant", "content": content}
    else:
        item |= {"call_id": f"call_{uuid4().hex}", "name": reply.name}
        if isinstance(reply.arguments, str):
            item |= {"type": "custom_tool_call", "input": reply.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    response = {"id": f"resp_{uuid4().hex}"}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def _gemini(reply, tokens):
    reply = _call(reply, "run_shell_command", "mcp_{}_{}")
    part = {"text": reply}
    if isinstance(reply, Call):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def _chat(reply, tokens):
    reply = _call(reply, "bash", "{}_{}")
    delta, finish = {"role": "assistant", "content": reply}, "stop"
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        delta, finish = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    chunk = {"id": uuid4().hex, "object": "chat.completion.chunk", "model": "scripted"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]


_PROTOCOLS = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    ":generateContent": _gemini,
    "/chat/completions": _chat,
}

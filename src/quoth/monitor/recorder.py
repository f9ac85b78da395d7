"""The process that turns the relay's calls into traces and turns."""

import json
import os
import pickle
import sys
from contextlib import suppress
from typing import Any

from quoth.access.context import Context, open_home
from quoth.access.gate import PROGRAM
from quoth.access.projects import Place
from quoth.capture.store_turns import capture_messages, horizon
from quoth.errors import Invalid, QuothError, explain
from quoth.hosts.hermes.profiles import profile_of
from quoth.hosts.transcripts.formats import chat_messages
from quoth.hosts.transcripts.reader import text_of
from quoth.ledger.hook_faults import note_fault
from quoth.ledger.records import derive_id, new_id
from quoth.ledger.redaction import MARK, redact_all
from quoth.ledger.store import failures
from quoth.ledger.times import to_iso
from quoth.monitor import traces
from quoth.monitor.control import FAILURE
from quoth.monitor.relay import MAX_RECORDED, Call

_CONVERSATIONS = ("/chat/completions", "/responses")
_REMEMBERED = 10_000
_SHORTEST_CREDENTIAL = 8  # a dummy such as `none` is an ordinary word too
_SPARE = 64 << 20  # room that is made at once, so that the folder is seldom listed

Json = dict[str, Any]


class Recorder:
    def __init__(self, home: str) -> None:
        self.home = home
        self.room = 0
        # The API has no sessions. One is known by how it began and by the model's last reply.
        self.sessions: dict[str, str] = {}

    def record(self, call: Call) -> None:
        if call.missed:
            note_fault(self.home, "monitor", f"{call.missed} calls came too fast to be recorded.")
        try:
            with open_home(self.home, role=PROGRAM) as base:
                self._attempt(base, call)
        except QuothError as error:  # the store cannot hold word of its own failure
            note_fault(self.home, "monitor", str(error))

    def _attempt(self, base: Context, call: Call) -> None:
        try:
            self._record(base.at(Place(base.config["monitor.project"] or self.home)), call)
        except Exception as error:
            message = f"The monitor could not record a call: {explain(error)}"
            failures.note(base.db, FAILURE, message)
        else:
            failures.clear(base.db, FAILURE)

    def _record(self, ctx: Context, call: Call) -> None:
        if not ctx.remembering:
            return
        trace: Json = {"time": to_iso(call.time), "method": call.method, "path": call.path}
        trace["status"] = call.status
        if call.method == "POST" and call.path.endswith(_CONVERSATIONS):
            trace |= self._conversation(ctx, call)
        if horizon(ctx) < call.time:  # where no turn is kept, no trace is
            self.room -= traces.write(self.home, redact_all(trace))
            if self.room < 0:
                traces.prune(self.home, spare=_SPARE)
                self.room = _SPARE

    def _conversation(self, ctx: Context, call: Call) -> Json:
        if max(len(call.request), len(call.response)) > MAX_RECORDED:
            raise Invalid(f"it was over {MAX_RECORDED >> 20} MiB. It was passed on whole.")
        sent = json.loads(_without(call, call.request.decode("utf-8", "replace")))
        body = _without(call, call.response.decode("utf-8", "replace"))
        # The rest of a request is left out: its tool settings can hold other services' keys.
        asked = request_messages(sent)
        trace = {"model": sent.get("model"), "request": asked}
        if not 200 <= call.status < 300:
            return trace | {"error": refusal(body)}
        reply = json.loads(_without(call, json.dumps(answered(body))))
        finished = call.complete or is_finished(body)
        # Hermes's provider captures the same turns, and knows whose they are.
        if finished and not profile_of(self.home):
            self._capture(ctx, asked, reply, call.time)
        return trace | {"response": reply, "complete": finished}

    def _capture(self, ctx: Context, asked: list[Json], reply: list[Json], when: float) -> None:
        """Each request repeats the conversation, so only what follows the last reply is new."""
        replies = (n + 1 for n, row in enumerate(asked) if row.get("role") == "assistant")
        start = max(replies, default=0)
        session = start and self.sessions.get(_mark(asked[:start]))
        session = session or f"monitor-{new_id()}"
        self.sessions[_mark(asked + reply)] = session
        if len(self.sessions) > _REMEMBERED:
            del self.sessions[next(iter(self.sessions))]
        messages = chat_messages(asked + reply, new_id(), when, start)
        ends = not any(row.get("tool_calls") for row in reply)
        capture_messages(ctx, session, messages, host="monitor", checkpoint=ends, trigger="idle")
        ctx.wake_worker()


def _mark(rows: list[Json]) -> str:
    first = next((row for row in rows if row.get("role") == "user"), {})
    last = rows[-1] if rows else {}
    calls = [call.get("id") for call in last.get("tool_calls") or ()]
    return derive_id(text_of(first.get("content")), calls or text_of(last.get("content")).strip())


def _without(call: Call, text: str) -> str:
    for credential in call.credentials:
        if len(credential) >= _SHORTEST_CREDENTIAL:
            text = text.replace(credential, MARK)
    return text


# Chat Completions and Responses bodies, streamed or not, as one list of chat messages.


def request_messages(request: Json) -> list[Json]:
    """The conversation that a request sends."""
    if "messages" in request:
        return list(request["messages"])
    items = request.get("input", [])
    return [{"role": "user", "content": items}] if isinstance(items, str) else _of_items(items)


def answered(body: str) -> list[Json]:
    """What the model added. A stream is joined, since a secret may span its pieces."""
    if body.lstrip().startswith("{"):
        whole = json.loads(body)
        choices = [choice["message"] for choice in (whole.get("choices") or [])[:1]]
        return choices or _of_items(whole.get("output") or [])
    lines = [line[5:].strip() for line in body.split("\n")[:-1] if line.startswith("data:")]
    events = [json.loads(line) for line in lines if line.startswith("{")]
    items = [e["item"] for e in events if e.get("type") == "response.output_item.done"]
    deltas = [
        choice.get("delta") or {}
        for event in events
        for choice in event.get("choices") or []
        if not choice.get("index")
    ]
    return [_joined(deltas)] if deltas else _of_items(items)


def refusal(body: str) -> Any:
    """An error's body, parsed if it is JSON, so that no escape hides a secret from redaction."""
    try:
        return json.loads(body)
    except ValueError:
        return body


def is_finished(body: str) -> bool:
    """Whether a stream reached its end. A client may hang up as soon as it has read that."""
    return body.rstrip().endswith("[DONE]") or '"response.completed"' in body


def _joined(deltas: list[Json]) -> Json:
    calls: dict[object, Json] = {}
    for delta in deltas:
        for part in delta.get("tool_calls") or []:
            call = calls.setdefault(part.get("index", part.get("id")), _call(part.get("id")))
            for name in ("name", "arguments"):
                call["function"][name] += (part.get("function") or {}).get(name) or ""
    text = "".join(text_of(delta.get("content")) for delta in deltas)
    return {"role": "assistant", "content": text, "tool_calls": list(calls.values())}


def _of_items(items: list[Json]) -> list[Json]:
    messages = []
    for item in items:
        if "role" in item:
            messages.append({"role": item["role"], "content": item.get("content")})
        elif item.get("type") == "function_call":
            call = _call(item["call_id"], item["name"], item["arguments"])
            messages.append({"role": "assistant", "tool_calls": [call]})
        elif item.get("type") == "function_call_output":
            result = {"tool_call_id": item["call_id"], "content": item["output"]}
            messages.append({"role": "tool", **result})
    return messages


def _call(id: str | None, name: str = "", arguments: str = "") -> Json:
    return {"id": id, "function": {"name": name, "arguments": arguments}}


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    recorder = Recorder(sys.argv[1])
    with suppress(EOFError):  # the monitor has stopped
        while True:
            recorder.record(pickle.load(sys.stdin.buffer))

"""Chat Completions and Responses bodies, streamed or not, as one list of chat messages."""

import json
from typing import Any

from quoth.hosts.transcripts.reader import text_of

Json = dict[str, Any]


def asked(request: Json) -> list[Json]:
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

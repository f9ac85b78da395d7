"""The Anthropic Messages API."""

from quoth.capture.backends.backend import MAX_ANSWER_TOKENS, Answer, Backend, Question
from quoth.capture.backends.table import APIS
from quoth.capture.backends.web import content, post


def ask(backend: Backend, question: Question) -> Answer:
    url = (backend.url or APIS["anthropic"][0]).rstrip("/").removesuffix("/v1")
    headers = {"x-api-key": backend.key, "anthropic-version": "2023-06-01"}
    body = {
        "model": backend.model or "claude-haiku-4-5",
        "max_tokens": MAX_ANSWER_TOKENS,
        "system": question.instructions,
        "messages": [{"role": "user", "content": question.text}],
    }
    reply = content(backend, post(backend, f"{url}/v1/messages", headers, body))
    try:
        text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
        usage = reply.get("usage") or {}
        return Answer(text, int(usage.get("input_tokens", 0) + usage.get("output_tokens", 0)))
    except (LookupError, TypeError, AttributeError):
        raise backend.failure("sent no message", str(reply)) from None

"""Any endpoint that speaks OpenAI's chat completions: llama.cpp, Ollama, vLLM, OpenRouter."""

from quoth.capture.backends.backend import MAX_ANSWER_TOKENS, Answer, Backend, Question
from quoth.capture.backends.table import APIS
from quoth.capture.backends.web import content, post


def ask(backend: Backend, question: Question) -> Answer:
    base = (backend.url or APIS["openai"][0]).rstrip("/").removesuffix("/chat/completions")
    url = f"{base}/chat/completions" if base.count("/") > 2 else f"{base}/v1/chat/completions"
    headers = {"authorization": f"Bearer {backend.key}"} if backend.key else {}
    # OpenAI's newer models take only the new name for the limit, and many others only the old.
    limit = "max_completion_tokens" if base == APIS["openai"][0] else "max_tokens"
    body = {
        "model": backend.model or "default",
        limit: MAX_ANSWER_TOKENS,
        "messages": [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.text},
        ],
    }
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": question.schema}}
    response = post(backend, url, headers, body | {"response_format": form})
    if response.status_code in (400, 422):  # not every server can hold a model to a schema
        response = post(backend, url, headers, body)
    reply = content(backend, response)
    try:
        text = reply["choices"][0]["message"]["content"] or ""
        return Answer(str(text), int((reply.get("usage") or {}).get("total_tokens", 0)))
    except (LookupError, TypeError, AttributeError, ValueError):
        raise backend.failure("sent no message", str(reply)) from None

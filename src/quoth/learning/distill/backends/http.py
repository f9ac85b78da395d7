"""The Anthropic and OpenAI-style APIs. Retries are brief: the job queue waits longer."""

from typing import Any
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from quoth.learning.distill.backends import (
    ANSWER_CUT,
    APIS,
    MAX_ANSWER_TOKENS,
    Answer,
    Backend,
    Question,
)
from quoth.learning.distill.queue import tokens_in
from quoth.system.retries import send_with_retries

_PAUSES = (1, 2)
_LONGEST_PAUSE = 10
_CONTEXT_SIZES = (2048, 4096, 8192)
_MOST_BYTES_A_TOKEN = 7
_PROMPT_CUT = (
    "read only part of the prompt, since its context is too small. Give it 16,384 tokens or more "
    "(for Ollama, with OLLAMA_CONTEXT_LENGTH)"
)


def post(backend: Backend, url: str, headers: dict[str, str], body: Any) -> httpx.Response:
    try:
        with _client(backend, httpx.URL(url)) as client:
            return send_with_retries(
                lambda: client.post(url, headers=headers, json=body), _PAUSES, _LONGEST_PAUSE
            )
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise backend.failure("could not be reached", str(error) or type(error).__name__) from None


def content(backend: Backend, response: httpx.Response) -> dict[str, Any]:
    if not response.is_success:
        raise backend.failure(f"answered with status {response.status_code}", response.text)
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        raise backend.failure("did not answer as that API does", response.text) from None


def _client(backend: Backend, url: httpx.URL) -> httpx.Client:
    """With the proxy and certificates that `quoth configure` saw, not those of this process."""
    saved = {name.lower(): value for name, value in backend.environment.items()}
    direct = {"no": f"localhost,127.0.0.1,::1,{saved.get('no_proxy', '')}"}
    proxy = None if proxy_bypass_environment(url.host, direct) else saved.get(f"{url.scheme}_proxy")
    trusted = httpx.create_ssl_context(trust_env=False)
    if "ssl_cert_file" in saved:
        trusted.load_verify_locations(saved["ssl_cert_file"])
    return httpx.Client(
        timeout=backend.timeout_seconds, proxy=proxy, verify=trusted, trust_env=False
    )


def ask_anthropic(backend: Backend, question: Question) -> Answer:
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
        read = sum(n or 0 for name, n in usage.items() if name.endswith("input_tokens"))
        is_cut = reply.get("stop_reason") in ("max_tokens", "model_context_window_exceeded")
        fault = _fault(backend, question, read, is_cut)
        return Answer(text, int(read + usage.get("output_tokens", 0)), fault)
    except (LookupError, TypeError, AttributeError):
        raise backend.failure("sent no message", str(reply)) from None


def ask_openai(backend: Backend, question: Question) -> Answer:
    base = (backend.url or APIS["openai"][0]).rstrip("/").removesuffix("/chat/completions")
    url = f"{base}/chat/completions" if base.count("/") > 2 else f"{base}/v1/chat/completions"
    headers = {"authorization": f"Bearer {backend.key}"} if backend.key else {}
    # OpenAI's newer models take only the new name for the limit, and many others only the old.
    limit = "max_completion_tokens" if base == APIS["openai"][0] else "max_tokens"
    body = {
        "model": backend.model or "default",
        "messages": [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.text},
        ],
    }
    form = {"type": "json_schema", "json_schema": {"name": "answer", "schema": question.schema}}
    response = post(
        backend, url, headers, body | {"response_format": form, limit: MAX_ANSWER_TOKENS}
    )
    # Not every server can hold a model to a schema, and some refuse a limit beyond their context.
    if response.status_code in (400, 422):
        response = post(backend, url, headers, body)
    if response.status_code == 404 and not backend.model:  # as Ollama answers
        raise backend.failure("may need a model's name, given with --model", response.text)
    reply = content(backend, response)
    try:
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        is_cut = choice.get("finish_reason") in ("length", "content_filter")
        fault = _fault(backend, question, usage.get("prompt_tokens") or 0, is_cut)
        text = str(choice["message"]["content"] or "")
        return Answer(text, int(usage.get("total_tokens", 0)), fault)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise backend.failure("sent no message", str(reply)) from None


def _fault(backend: Backend, question: Question, read: int, is_cut: bool) -> str:
    """Why a reply is no result, if it is not. `read` is the server's count of the prompt's tokens.

    The vendors refuse a prompt that is too long. Ollama drops part of it and says nothing, so
    the only sign is a count that is far too low, or that just fills a context of a usual size.
    """
    if backend.url and read:
        fills = any(abs(read - size) <= 4 for size in _CONTEXT_SIZES)
        if read * _MOST_BYTES_A_TOKEN < len(question.text) or (
            fills and read < tokens_in(question.whole)
        ):
            return _PROMPT_CUT
    return ANSWER_CUT if is_cut else ""

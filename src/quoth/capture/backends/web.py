"""One request to a model's API, tried again only briefly: longer waits are the job queue's."""

import time
from typing import Any
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from quoth.capture.backends.backend import Backend

_TRIES = 3
_LONGEST_WAIT = 10


def post(backend: Backend, url: str, headers: dict[str, str], body: Any) -> httpx.Response:
    try:
        with _client(backend, httpx.URL(url)) as client:
            for tried in range(1, _TRIES + 1):
                response = client.post(url, headers=headers, json=body)
                asked = response.headers.get("retry-after", "")
                wait = int(asked) if asked.isdecimal() else tried
                is_busy = response.status_code == 429 or response.status_code >= 500
                if not is_busy or wait > _LONGEST_WAIT or tried == _TRIES:
                    break
                time.sleep(wait)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise backend.failure("could not be reached", str(error) or type(error).__name__) from None
    return response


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

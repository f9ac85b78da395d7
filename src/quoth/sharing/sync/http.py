"""Talking to a server. It uses the standard library, which a session's start can afford."""

from __future__ import annotations

import json
import os
import ssl
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from quoth import errors
from quoth.errors import Invalid, Unavailable

TOKEN_FILE = "sync.token"
TIMEOUT_SECONDS = 30.0
_ERRORS = {401: errors.Forbidden, 403: errors.Forbidden, 404: errors.NotFound}
_ERRORS_OF_INPUT = (400, 409, 413, 422)


class Remote:
    def __init__(self, url: str, token: str) -> None:
        self.url = url.strip().rstrip("/")
        self.token = token.strip()
        try:
            address = urlsplit(self.url)
            valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            valid = False
        if not valid or address.username:
            raise Invalid(
                "That is not a server's address. Write it like https://quoth.example.com."
            )
        if not (self.token and self.token.isascii() and self.token.isprintable()):
            raise Invalid("That is not a token. On the server, `quoth token create` makes one.")
        self.is_loopback = address.hostname in ("localhost", "127.0.0.1", "::1")
        self.is_exposed = address.scheme == "http" and not self.is_loopback

    def __call__(self, path: str, body: Any = None, method: str = "POST") -> Any:
        """One request to the REST API. Raises the error that the server named, or Unavailable."""
        request = urllib.request.Request(
            f"{self.url}/api/{path}",
            None if body is None else json.dumps(body, ensure_ascii=False).encode(),
            {"Content-Type": "application/json"},
            method=method,
        )
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({} if self.is_loopback else None),
            urllib.request.HTTPSHandler(context=_bundled_certificates()),
        )
        try:
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error) from error
        except (OSError, HTTPException, ValueError) as error:
            raise Unavailable(
                f"No answer from {self.url} ({getattr(error, 'reason', error)}). Work goes on "
                "locally; `quoth sync` tries again."
            ) from error

    def _refusal(self, error: urllib.error.HTTPError) -> errors.QuothError:
        try:
            detail = json.load(error)["message"]
        except (OSError, HTTPException, ValueError, KeyError, TypeError):
            detail = f"{error.code} {error.reason}. Check that this is a quoth server."
        kind = Invalid if error.code in _ERRORS_OF_INPUT else _ERRORS.get(error.code, Unavailable)
        return kind(f"{self.url}: {detail}")


def _bundled_certificates() -> ssl.SSLContext | None:
    """For a Python that has none, as python.org's for macOS. None leaves it with its own."""
    paths = ssl.get_default_verify_paths()
    if os.name == "nt" or paths.cafile or paths.capath:
        return None
    import certifi

    return ssl.create_default_context(cafile=certifi.where())


def saved_remote(home: str, url: str) -> Remote:
    path = os.path.join(home, TOKEN_FILE)
    if not url or not os.path.exists(path):
        raise Invalid("This store is not connected to a server. Run `quoth connect URL`.")
    with open(path, encoding="utf-8") as file:
        return Remote(url, file.read())

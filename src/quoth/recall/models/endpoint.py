"""Embeddings from an OpenAI-compatible endpoint, such as Ollama's or OpenRouter's."""

import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import httpx
import numpy as np
from numpy.typing import NDArray

from quoth.errors import Unavailable
from quoth.ledger.redaction import MARK, redact
from quoth.system.home import write_private
from quoth.system.retries import send_with_retries

Floats = NDArray[np.float32]

# Apart from the settings and the store, so that no listing, export or backup carries a key.
KEYS = "profiles.key"
QUERY_SECONDS = 5.0
BATCH_SECONDS = 30.0
_PAUSES = (0.25, 0.5, 1, 2)
_LONGEST_PAUSE = 60  # rate limits are usually counted by the minute
_PASSING = (httpx.ConnectTimeout, httpx.ReadError, httpx.RemoteProtocolError, httpx.WriteError)
_TOO_MUCH = (400, 413, 422)
_SHORTEST_TEXT = 100
_batch_sizes: dict[tuple[str, str], int] = {}  # the most that each endpoint was found to take


class _TooMuch(Unavailable):
    """The request may succeed if it is smaller."""


class Endpoint:
    """`patient` work waits and tries again; a query gets one short try."""

    def __init__(self, url: str, model: str, key: str, *, patient: bool) -> None:
        base = url.rstrip("/").removesuffix("/embeddings")
        self.url = f"{base}/embeddings" if base.count("/") > 2 else f"{base}/v1/embeddings"
        self.model = model
        self.key = key
        self.patient = patient

    def embed(self, texts: Sequence[str], *, idly: bool = False) -> Floats:
        """A vector for each text, in their order. Raises Unavailable."""
        which, vectors = (self.url, self.model), []
        left = list(texts)
        while left:
            batch = left[: _batch_sizes.get(which, 64)]
            try:
                vectors += self._ask(batch)
                del left[: len(batch)]
            except _TooMuch:
                if len(batch) > 1:
                    _batch_sizes[which] = (len(batch) + 1) // 2
                elif len(batch[0]) > _SHORTEST_TEXT:  # it was the text, and not the batch
                    left[0] = left[0][: len(left[0]) // 2]
                    _batch_sizes.pop(which, None)
                else:
                    _batch_sizes.pop(which, None)
                    raise
        if len({len(vector) for vector in vectors}) > 1:
            raise self._failure("sent vectors of different lengths")
        return np.array(vectors)

    def _ask(self, batch: list[str]) -> list[Floats]:
        response = self._post(batch)
        if response.status_code in _TOO_MUCH:
            raise _TooMuch(str(self._failure(f"answered {response.status_code}", response.text)))
        if not response.is_success:
            raise self._failure(f"answered {response.status_code}", response.text)
        try:
            items = response.json()["data"]
            found = {item.get("index", at): item["embedding"] for at, item in enumerate(items)}
            vectors = np.array([found[at] for at in range(len(batch))], np.float32)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._failure("did not send one vector for each text") from None
        if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
            raise self._failure("sent something that is not a vector")
        return list(vectors)

    def _post(self, batch: list[str]) -> httpx.Response:
        body = {"model": self.model, "input": batch, "encoding_format": "float"}
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        timeout = BATCH_SECONDS if self.patient else QUERY_SECONDS
        try:
            return send_with_retries(
                lambda: _client().post(self.url, json=body, headers=headers, timeout=timeout),
                _PAUSES if self.patient else (),
                _LONGEST_PAUSE,
                _PASSING,
            )
        except httpx.ReadTimeout:
            if self.patient and len(batch) > 1:
                raise _TooMuch from None
            raise self._failure(f"took more than {timeout:g} seconds") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self._failure("cannot be reached", str(error)) from None

    def _failure(self, what: str, said: str = "") -> Unavailable:
        said = " ".join(redact(said.replace(self.key, MARK) if self.key else said).split())[:160]
        return Unavailable(
            f"The endpoint {redact(self.url)} {what}{f' ({said})' if said else ''}."
            " Check it, then run `quoth index`."
        )


def saved_key(home: str, name: str, url: str) -> str:
    """A key goes only to the address that it was given for."""
    given_for, key = _keys(home).get(name, ("", ""))
    return str(key) if given_for == url else ""


def save_key(home: str, name: str, url: str, key: str) -> None:
    """An empty key removes the profile's."""
    keys = _keys(home)
    if keys.pop(name, None) or key:
        write_private(
            os.path.join(home, KEYS), json.dumps(keys | ({name: [url, key]} if key else {}))
        )


def _keys(home: str) -> dict[str, list[str]]:
    path = Path(home, KEYS)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


@cache
def _client() -> httpx.Client:
    return httpx.Client()

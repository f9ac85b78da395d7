"""Texts to vectors of one space, with a check each time that the model is still the same."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.access.context import Context
from quoth.errors import Invalid, Unavailable
from quoth.ledger.store import vector_spaces
from quoth.ledger.store.vector_spaces import Space
from quoth.recall.profiles import Profile

Floats = NDArray[np.float32]
Bytes = NDArray[np.int8]

# Sentences with nothing in common. How near a query is to them shows what "unrelated" looks
# like to a model, and the first is sent with every request, to notice a model that was swapped.
BACKGROUND = (
    "The ferry leaves the harbour at a quarter past six.",
    "We moved the retry logic into its own module.",
    "Simmer the lentils until they are soft, then add lemon.",
    "The linter complains about an unused import in the parser.",
    "My grandmother kept bees behind the orchard.",
    "Thanks, that looks right to me. Go ahead.",
    "The dashboard shows a blank chart when the list is empty.",
    "Glaciers carve deep valleys over thousands of years.",
    "Can you explain how this function handles its arguments?",
    "The committee postponed its vote on the new bridge.",
    "Bump the compiler to the next minor release.",
    "She scored twice in the second half of the final.",
    "The nightly job writes its report to a shared folder.",
    "A violin has four strings, tuned in fifths.",
    "I prefer short names for local variables.",
    "Rent is due on the first day of each month.",
)
_SAME_MODEL = 0.97


class Embedder:
    """A profile's model. `patient` work may wait for an endpoint; `idly` leaves the CPU free."""

    def __init__(
        self, ctx: Context, profile: Profile, *, patient: bool, idly: bool = False, key: str = ""
    ) -> None:
        self.profile = profile
        self.idly = idly
        self.model: Any
        if profile.url:
            from quoth.recall.models.endpoint import Endpoint, saved_key

            key = key or saved_key(ctx.home, profile.name, profile.url)

            endpoint = Endpoint
            self.model = endpoint(profile.url, profile.model, key, patient=patient)
        else:
            from quoth.recall.models.local import load_model

            self.model = load_model(ctx.config, profile.model)

    def new_background(self) -> bytes:
        texts = [self.profile.passage_prefix + text for text in BACKGROUND]
        return quantised(self._embed(texts)).tobytes()

    def passages(self, space: Space, texts: Sequence[str]) -> Bytes:
        return quantised(self._checked(space, [self.profile.passage_prefix + t for t in texts]))

    def query(self, space: Space, text: str) -> Floats:
        vector: Floats = self._checked(space, [self.profile.query_prefix + text])[0]
        return vector

    def _checked(self, space: Space, texts: list[str]) -> Floats:
        vectors = self._embed([self.profile.passage_prefix + BACKGROUND[0], *texts])
        known = background(space)[0]
        if len(known) != vectors.shape[1] or known @ vectors[0] < _SAME_MODEL:
            name = self.profile.name.removesuffix("+")
            raise Unavailable(
                f"The model behind the profile {name} is not the one that made its vectors."
                f" Bring that one back, or start over with `quoth profile backfill {name} --anew`."
            )
        return vectors[1:]

    def _embed(self, texts: list[str]) -> Floats:
        vectors = self.model.embed(texts, idly=self.idly)
        if (wanted := self.profile.dimensions) > vectors.shape[1]:
            raise Invalid(f"{self.profile.model} has only {vectors.shape[1]} dimensions.")
        return unit(vectors[:, : wanted or None])


def space_of(ctx: Context, embedder: Embedder) -> Space:
    """The profile's space, made on first use."""
    profile = embedder.profile
    if not profile.space:
        vectors = embedder.new_background()
        with ctx.db:
            made_meanwhile = profile.find_space(vector_spaces.every(ctx.db))
            profile.space = made_meanwhile or vector_spaces.create(
                ctx.db, profile.name, profile.definition(), vectors
            )
    return profile.space


def background(space: Space) -> Floats:
    vectors = np.frombuffer(space.background, np.int8).reshape(len(BACKGROUND), -1)
    return unit(vectors)


def quantised(vectors: Floats) -> Bytes:
    scale = 127 / np.abs(vectors).max(axis=-1, keepdims=True).clip(1e-12)
    return np.asarray(np.rint(vectors * scale), np.int8)


def unit(vectors: Floats | Bytes) -> Floats:
    """One vector, or each of several, at length 1."""
    floats = np.asarray(vectors, np.float32)
    return np.asarray(floats / np.linalg.norm(floats, axis=-1, keepdims=True).clip(1e-12))

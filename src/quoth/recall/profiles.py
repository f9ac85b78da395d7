"""Embedding profiles: a name for one model and the way it is used."""

from __future__ import annotations

from quoth.model.errors import NotFound
from quoth.store import spaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context
    from quoth.store.spaces import Space

OFF = "off"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_BUILT_IN: dict[str, dict[str, Any]] = {
    "default": {"model": "sentence-transformers/all-MiniLM-L6-v2", "english": True},
    "multilingual": {"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"},
}
BUILT_IN = tuple(_BUILT_IN)
# MiniLM knows a paraphrase and what is unrelated; e5 knows which turn answers a question.
_SECOND_MODELS: dict[str, dict[str, Any]] = {
    "default": {
        "model": "intfloat/e5-small-v2",
        "query_prefix": "query: ",
        "passage_prefix": "passage: ",
    },
}


class Profile:
    """`model` is a name on Hugging Face or a folder, or with `url`, a name at that endpoint.

    `dimensions` cuts a Matryoshka model's vectors short. An `english` profile is helped by the
    reranker, which reads no other language. `space` is None until something is embedded.
    A `second` model has a space of its own; only the two models' scores are ever combined.
    """

    def __init__(
        self,
        name: str,
        model: str,
        *,
        url: str = "",
        dimensions: int = 0,
        query_prefix: str = "",
        passage_prefix: str = "",
        english: bool = False,
    ) -> None:
        self.name = name
        self.model = model
        self.url = url
        self.dimensions = dimensions
        self.query_prefix = query_prefix
        self.passage_prefix = passage_prefix
        self.english = english
        self.space: Space | None = None
        self.second: Profile | None = None

    @property
    def members(self) -> list[Profile]:
        return [self, self.second] if self.second else [self]

    def definition(self) -> dict[str, Any]:
        derived = ("name", "space", "second")
        return {name: value for name, value in vars(self).items() if name not in derived}

    def find_space(self, stored: dict[str, Space]) -> Space | None:
        """One made under another definition, by an earlier quoth, is not this profile's."""
        space = stored.get(self.name)
        return space if space and space.profile == self.definition() else None


def profiles(ctx: Context) -> dict[str, Profile]:
    stored = spaces.every(ctx.db)
    definitions = {name: space.profile for name, space in stored.items() if "+" not in name}
    found = {}
    for name, definition in (_BUILT_IN | definitions | _BUILT_IN).items():
        profile = found[name] = Profile(name, **definition)
        if name in _SECOND_MODELS:
            profile.second = Profile(f"{name}+", **_SECOND_MODELS[name])
        for member in profile.members:
            member.space = member.find_space(stored)
    return found


def chosen(ctx: Context, name: str | None = None) -> Profile | None:
    """The named profile, else the one in use. None when search is by keyword only."""
    name = (name or ctx.config["recall.profile"]).strip().lower()
    if name == OFF:
        return None
    known = profiles(ctx)
    if name not in known:
        raise NotFound(
            f"There is no profile {name!r}. Choose one with `quoth profile use`:"
            f" {', '.join([*known, OFF])}."
        )
    return known[name]


def local_models(ctx: Context, profile: Profile) -> list[str]:
    """The models that must be on this machine for a search with this profile."""
    embedders = [member.model for member in profile.members if not member.url]
    return embedders + [RERANKER] * (profile.english and ctx.config["recall.rerank"])

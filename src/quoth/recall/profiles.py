"""Embedding profiles, each a name for one model and its use, and how far each has got."""

from __future__ import annotations

from functools import cache

from quoth.errors import NotFound
from quoth.hosts import HOSTS
from quoth.ledger.store import entries, vector_spaces
from quoth.recall.models import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.ledger.store.vector_spaces import Definition, Space

    class IndexState(TypedDict):
        profile: str
        model: str | None
        ready: bool
        embedded: int | None
        waiting: int
        note: str | None  # a sentence for the user


OFF = "off"
RERANKER = "cross-encoder/ms-marco-TinyBERT-L2-v2"
_LARGER_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_BUILT_IN: dict[str, Definition] = {
    "default": {"model": "sentence-transformers/all-MiniLM-L6-v2", "english": True},
    "multilingual": {"model": files.MULTILINGUAL},
}
BUILT_IN = tuple(_BUILT_IN)
# MiniLM knows a paraphrase and what is unrelated; e5 knows which message answers a question.
# It takes twice as long, and in agents' sessions it adds too little to be worth that.
_SECOND_MODELS: dict[str, Definition] = {
    "default": {
        "model": "intfloat/e5-small-v2",
        "query_prefix": "query: ",
        "passage_prefix": "passage: ",
    },
}

FAILURE = "embed_some"  # the name of the routine, and so of its failure
_MOST_COUNTED = 2000
# The install leaves these out where they have no wheel.
_ALL_NEED = ("simsimd",)
_LOCAL_NEED = ("onnxruntime", *_ALL_NEED)


class Profile:
    """`model` is a name on Hugging Face or a folder, or with `url`, a name at that endpoint.

    `dimensions` cuts a Matryoshka model's vectors short. An `english` profile is helped by the
    reranker, which reads no other language. `space` is None until something is embedded.
    A `second` model, for chats and documents, has a space of its own; only the two models'
    scores are ever combined. It does not embed the turns of its `skipped_hosts`.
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
        self.skipped_hosts: Sequence[str] = ()

    def definition(self) -> Definition:
        return {
            "model": self.model,
            "url": self.url,
            "dimensions": self.dimensions,
            "query_prefix": self.query_prefix,
            "passage_prefix": self.passage_prefix,
            "english": self.english,
        }

    def find_space(self, stored: dict[str, Space]) -> Space | None:
        """One made under another definition, by an earlier quoth, is not this profile's."""
        space = stored.get(self.name)
        return space if space and space.profile == self.definition() else None


def profiles(ctx: Context) -> dict[str, Profile]:
    stored = vector_spaces.every(ctx.db)
    definitions = {name: space.profile for name, space in stored.items() if "+" not in name}
    found = {}
    for name, definition in (_BUILT_IN | definitions | _BUILT_IN).items():
        profile = found[name] = Profile(name, **definition)
        if name in _SECOND_MODELS:
            profile.second = Profile(f"{name}+", **_SECOND_MODELS[name])
            profile.second.space = profile.second.find_space(stored)
            profile.second.skipped_hosts = tuple(HOSTS)
        profile.space = profile.find_space(stored)
    return found


def chosen(ctx: Context, name: str | None = None) -> Profile | None:
    """The named profile, else the one in use. None when search is by keyword only."""
    profile = named(ctx, name)
    return None if why_unusable(profile) else profile


def why_unusable(profile: Profile | None) -> str | None:
    """A sentence for the user, if the libraries that it needs are not installed."""
    if not profile or not (absent := _absent(_ALL_NEED if profile.url else _LOCAL_NEED)):
        return None
    return (
        f"Search is by keyword only, since this install lacks {' and '.join(absent)}."
        " For search by meaning, install quoth with Python 3.11 to 3.13, and not on Alpine."
    )


@cache
def _absent(libraries: tuple[str, ...]) -> list[str]:
    from importlib.util import find_spec

    return [name for name in libraries if not find_spec(name)]


def named(ctx: Context, name: str | None = None) -> Profile | None:
    """As `chosen`, even if it cannot be used here."""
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


def members(ctx: Context, profile: Profile, circles: Sequence[int] | None = None) -> list[Profile]:
    """The profile, and its second if these circles hold only chats, or any in the store does."""
    if not profile.second:
        return [profile]
    are_chats = [
        not any(turn.meta.get("host") in HOSTS for turn in ends)
        for ends in entries.first_and_last_turns(ctx.db, circles)
    ]
    is_needed = any(are_chats) and (circles is None or all(are_chats))
    return [profile, profile.second] if is_needed else [profile]


def reranker(ctx: Context, profile: Profile) -> str | None:
    """A user's own folder of models may hold the larger one in place of the usual."""
    if not profile.english or not ctx.config["recall.rerank"]:
        return None
    held = (name for name in (RERANKER, _LARGER_RERANKER) if files.is_own(ctx.config, name))
    return next(held, RERANKER)


def local_models(ctx: Context, profile: Profile) -> list[str]:
    """The models that this profile needs on this machine, for what the store holds."""
    embedders = [member.model for member in members(ctx, profile) if not member.url]
    return list(filter(None, [*embedders, reranker(ctx, profile)]))


def index_state(
    ctx: Context, profile: str | None = None, *, whole: bool = False, quick: bool = False
) -> IndexState:
    """How far search by meaning has got, for what the caller sees.

    `whole` counts the whole store, for its operator.
    `quick` leaves `embedded` as None where counting it would mean a walk over the whole index,
    and stops counting what waits a little past `_MOST_COUNTED`.
    """
    state: IndexState = {
        "profile": OFF,
        "model": None,
        "ready": False,
        "embedded": 0,
        "waiting": 0,
        "note": None,
    }
    try:
        in_use = named(ctx, profile)
    except NotFound as error:
        return {**state, "note": str(error)}
    if (note := why_unusable(in_use)) or not in_use:
        return {**state, "note": note}
    circles = None if whole else ctx.searchable
    most = _MOST_COUNTED + 1 if quick else None
    used = members(ctx, in_use, circles)
    counts = [
        vector_spaces.count_waiting(ctx.db, member.space.id, circles, most, member.skipped_hosts)
        for member in used
        if member.space
    ]
    if len(counts) == len(used):
        waiting = max(counts)
        embedded = None if quick else max(vector_spaces.count_wanted(ctx.db, circles) - waiting, 0)
    else:
        waiting, embedded = vector_spaces.count_wanted(ctx.db, circles, most), 0
    ready = bool(in_use.url) or files.is_ready(ctx.config, in_use.model)
    if not ready:
        note = "The models are not downloaded yet, so search uses keywords. Run `quoth index`."
    elif waiting:
        count = f"Over {_MOST_COUNTED:,}" if most and waiting >= most else f"{waiting:,}"
        note = f"{count} records wait to be embedded. `quoth index` does it now."
    return {
        "profile": in_use.name,
        "model": " + ".join(member.model for member in used),
        "ready": ready,
        "embedded": embedded,
        "waiting": waiting,
        "note": note,
    }

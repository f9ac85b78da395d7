"""Vectors for sentences and prompts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from quoth.access.context import Context
from quoth.ledger.store import sessions as stored_sessions
from quoth.recall import language, profiles
from quoth.recall.embedding import Floats, unit
from quoth.recall.models import files
from quoth.recall.profiles import Profile


class Embedder(NamedTuple):
    embed: Callable[[list[str]], Floats]
    is_multilingual: bool


def profile_for(ctx: Context, view: Sequence[int] | None) -> Profile | None:
    """The one that hints in these circles use now, or none, so that they go by keyword.

    Only a built-in profile will do. The weights were fitted to its cosines, and an endpoint would
    be sent every prompt. The English model is not used for another language.
    """
    if not (profile := profiles.chosen(ctx)) or profile.name not in profiles.BUILT_IN:
        return None
    profile = language.needed_beside(ctx, profile, view) or profile
    return profile if files.is_ready(ctx.config, profile.model) else None


def model_for(ctx: Context, view: Sequence[int] | None) -> str:
    return model_of(profile_for(ctx, view))


def model_of(profile: Profile | None) -> str:
    return profile.model if profile else ""


def models_in_use(ctx: Context) -> str:
    """A text that changes whenever `model_for` does, for any circle."""
    usual, other = model_for(ctx, []), model_for(ctx, None)
    circles = stored_sessions.every_circle(ctx.db) if other != usual else []
    return f"{usual} {other} {sorted(one for one in circles if model_for(ctx, [one]) != usual)}"


def sentence_embedder(ctx: Context, profile: Profile | None, idly: bool = False) -> Embedder | None:
    if not profile:
        return None
    from quoth.recall.models.local import load_model

    model = load_model(ctx.config, profile.model)
    return Embedder(lambda texts: unit(model.embed(texts, idly=idly)), profile.name != "default")

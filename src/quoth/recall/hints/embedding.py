"""Vectors for sentences and prompts."""

from collections.abc import Callable

from quoth.access.context import Context
from quoth.recall import profiles
from quoth.recall.embedding import Floats, unit
from quoth.recall.models import files
from quoth.recall.profiles import Profile

Embed = Callable[[list[str]], Floats]


def usable_model(ctx: Context, profile: Profile | None) -> str:
    """The name of the model that hints use now, or none, so that they go by keyword.

    Only a built-in profile's will do. The weights were fitted to cosines like theirs, and an
    endpoint would be sent every prompt.
    """
    if not profile or profile.name not in profiles.BUILT_IN:
        return ""
    return profile.model if files.is_ready(ctx.config, profile.model) else ""


def sentence_embedder(ctx: Context, profile: Profile | None, idly: bool = False) -> Embed | None:
    if not (name := usable_model(ctx, profile)):
        return None
    from quoth.recall.models.local import load_model

    model = load_model(ctx.config, name)
    return lambda texts: unit(model.embed(texts, idly=idly))

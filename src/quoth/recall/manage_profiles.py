"""Adding, switching, filling and dropping profiles."""

import os
import re
from typing import Any

from quoth.access.context import Context
from quoth.access.gate import refuse_agent
from quoth.errors import Invalid, Unavailable
from quoth.ledger.store import vector_spaces
from quoth.recall import profiles
from quoth.recall.embed_backlog import Progress, fetch_models, index
from quoth.recall.embedding import Embedder
from quoth.recall.models.endpoint import save_key
from quoth.recall.profiles import BUILT_IN, OFF, Profile
from quoth.system.settings import set_config


def add_profile(ctx: Context, name: str, model: str, *, key: str = "", **options: Any) -> Profile:
    """Try a model, and keep it under a name. `options` are those of `Profile`."""
    _not_an_agent(ctx)
    name = name.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", name) or name in (*BUILT_IN, OFF):
        raise Invalid(
            f"A profile's name has up to 40 letters, digits and dashes, and is none of"
            f" {', '.join((*BUILT_IN, OFF))}."
        )
    profile = Profile(name, model.strip(), **options)
    if profile.dimensions < 0:
        raise Invalid("The number of dimensions cannot be negative.")
    if profile.url and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", profile.url):
        raise Invalid(
            "Write the endpoint like http://localhost:11434/v1, with no key or password in it."
        )
    if not profile.url and os.path.isdir(folder := os.path.expanduser(profile.model)):
        profile.model = os.path.abspath(folder)
    taken = profiles.profiles(ctx).get(name)
    if taken and taken.definition() != profile.definition():
        raise Invalid(f"{name} is another model's. Choose another name, or drop that one first.")
    _require_usable(profile)
    fetch_models(ctx, profile)
    background = Embedder(ctx, profile, patient=True, key=key).new_background()
    if key:
        save_key(ctx.home, name, profile.url, key)
    if not taken:
        vector_spaces.create(ctx.db, name, profile.definition(), background)
    return profile


def use_profile(ctx: Context, name: str) -> str:
    """Search with this profile from now on. What it lacks is embedded in the background."""
    _not_an_agent(ctx)
    profile = profiles.named(ctx, name)
    set_config(ctx.home, "recall.profile", name := profile.name if profile else OFF)
    ctx.wake_worker()
    return name


def backfill(
    ctx: Context, name: str, *, anew: bool = False, progress: Progress | None = None
) -> int:
    """Embed what a profile lacks, or with `anew` everything. Returns how many records."""
    profile = _named(ctx, name)
    _require_usable(profile)
    if anew:
        _not_an_agent(ctx)
        fetch_models(ctx, profile)
        if profile.second:
            vector_spaces.drop(ctx.db, profile.second.name)
        for member in profiles.members(ctx, profile):
            background = Embedder(ctx, member, patient=True).new_background()
            vector_spaces.create(ctx.db, member.name, member.definition(), background)
    return index(ctx, profile.name, progress)


def drop_profile(ctx: Context, name: str) -> None:
    """Delete a profile's vectors and key. A built-in one stays on the list, empty."""
    _not_an_agent(ctx)
    profile = _named(ctx, name)
    if profile.name == ctx.config["recall.profile"].strip().lower():
        raise Invalid(f"{profile.name} is in use. Switch first, with `quoth profile use`.")
    for member in filter(None, (profile, profile.second)):
        vector_spaces.drop(ctx.db, member.name)
    save_key(ctx.home, profile.name, profile.url, "")


def _named(ctx: Context, name: str) -> Profile:
    if not name.strip() or not (profile := profiles.named(ctx, name)):
        raise Invalid("Name a profile that has a model; `quoth profile list` shows them.")
    return profile


def _require_usable(profile: Profile) -> None:
    if reason := profiles.why_unusable(profile):
        raise Unavailable(reason)


def _not_an_agent(ctx: Context) -> None:
    """Or an injected instruction could send the store to any address."""
    refuse_agent(ctx.role, "change profiles")

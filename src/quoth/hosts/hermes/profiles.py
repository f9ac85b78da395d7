"""Hermes's profiles, found as Hermes finds them. Each keeps a store of its own."""

import os
from contextlib import suppress

from quoth.system import settings
from quoth.system.home import data_folder


def active_profile() -> str:
    """The folder of the profile that `hermes` would start in."""
    given = _given()
    if os.path.basename(os.path.dirname(given)) == "profiles":
        return given
    name = ""
    with suppress(OSError, ValueError), open(f"{_root()}/active_profile", encoding="utf-8") as file:
        name = file.read().strip()
    return given if name in ("", "default") else os.path.join(_root(), "profiles", name)


def profiles() -> list[str]:
    named = os.path.join(_root(), "profiles")
    names = sorted(os.listdir(named)) if os.path.isdir(named) else []
    return [_root(), *(os.path.join(named, name) for name in names)]


def store_of(profile: str) -> str:
    return os.path.join(profile, "quoth")


def profile_of(home: str) -> str | None:
    """The profile whose store this is, if it is one's."""
    profile = os.path.dirname(home)
    is_its = home == store_of(profile) and os.path.exists(os.path.join(profile, "config.yaml"))
    return profile if is_its else None


def prepare_store(profile: str) -> str:
    """Many people may talk to one profile, so all that a model words is reviewed by default."""
    home = store_of(profile)
    if "review" not in settings.chosen_settings(home):
        settings.set_config(home, "review", "all")
    return home


def _given() -> str:
    usual = os.path.join(data_folder(), "hermes") if os.name == "nt" else "~/.hermes"
    return os.path.abspath(os.path.expanduser(os.environ.get("HERMES_HOME", "").strip() or usual))


def _root() -> str:
    parent = os.path.dirname(_given())
    return os.path.dirname(parent) if os.path.basename(parent) == "profiles" else _given()

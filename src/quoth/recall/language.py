"""Choosing the multilingual profile for a project whose user does not write in English."""

import re
from collections.abc import Sequence

from quoth.access.context import Context
from quoth.ledger.store import entries, local
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.text import STOP_WORDS
from quoth.recall import profiles
from quoth.recall.models import files
from quoth.recall.profiles import Profile
from quoth.system.settings import chosen_settings

_MULTILINGUAL = "multilingual"
_FETCHES = "downloads its multilingual model (about 130 MB) and searches with it"
_DECLINE = "`quoth profile use default` stops that."
_PROMPTS, _FEWEST = 100, 3
_READ = 300  # characters of each; what follows is more often pasted
_STALE = 1.05  # how much the store grows before a project's prompts are read again
# The commonest words of the larger languages that are written in Latin letters.
_OTHER_WORDS = frozenset(
    """der die das und ist nicht ich wir ein eine bitte mit auf den dem warum wie auch noch kannst
    le la les des est et pas je une pour dans que qui avec sur il ne du ce pourquoi peux
    el los las una por para con es se del pero como esta este lo al de en un
    um uma os da em com isso che di non della sono questo het een niet van ik dat voor
    och att det inte som jag og ikke er nie jest czy na ale jak bir ve bu ama yang dan ini itu
    tidak untuk saya ja ei""".split()  # noqa: SIM905
)
_known: dict[tuple[str, str, int], tuple[int, bool]] = {}


def mostly_latin(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return sum(letter < "\u0250" for letter in letters) * 2 >= len(letters)


def needed_beside(ctx: Context, profile: Profile, view: Sequence[int] | None) -> Profile | None:
    """The multilingual profile, if a project in `view`, or in the whole store, needs it.

    A person who has chosen a profile keeps it.
    """
    if profile.name != "default" or "recall.profile" in chosen_settings(ctx.home):
        return None
    return None if is_english(ctx, view) else profiles.chosen(ctx, _MULTILINGUAL)


def is_english(ctx: Context, view: Sequence[int] | None) -> bool:
    """False if the user writes another language in any of these circles, or of the store's."""
    newest = entries.newest(ctx.db)[0]
    every = stored_sessions.every_circle(ctx.db) if view is None else view
    circles = entries.holding(ctx.db, every, "turn")
    return not any(_is_in_another_language(ctx, circle, newest) for circle in circles)


def for_search(ctx: Context, profile: Profile, view: Sequence[int]) -> Profile:
    """Until the other model has been downloaded, the usual one serves."""
    other = needed_beside(ctx, profile, view)
    return other if other and files.is_ready(ctx.config, other.model) else profile


def announce(ctx: Context, profile: Profile) -> None:
    """Have the next session tell the user of a download that they did not ask for, once."""
    is_told = local.get(ctx.db, local.MODEL_NOTICE) is not None
    if not is_told and not files.is_ready(ctx.config, profile.model):
        text = f"quoth: One of your projects is not in English, so quoth {_FETCHES}. {_DECLINE}"
        local.put(ctx.db, local.MODEL_NOTICE, text)


def notice(ctx: Context, view: Sequence[int], *, only_of_download: bool = False) -> str | None:
    """For a project that gets the multilingual model unasked: why, its size, and how to decline."""
    profile = None if "recall.profile" in chosen_settings(ctx.home) else profiles.chosen(ctx)
    if not profile or not (other := needed_beside(ctx, profile, view)):
        return None
    is_ready = files.is_ready(ctx.config, other.model)
    if is_ready and only_of_download:
        return None
    does = "search uses the multilingual model" if is_ready else f"quoth {_FETCHES}"
    return f"This project is not in English, so {does}. {_DECLINE}"


def _is_in_another_language(ctx: Context, circle: int, newest: int) -> bool:
    key = (ctx.home, ctx.guild.machine, circle)
    if key not in _known or newest > _known[key][0] * _STALE:
        prompts = stored_sessions.latest_prompts(ctx.db, circle, _PROMPTS)
        votes = [_vote(prompt.text[:_READ]) for prompt in prompts]
        _known[key] = newest, votes.count(1) >= _FEWEST and sum(votes) > 0
    return _known[key][1]


def _vote(text: str) -> int:
    """1 for another language, -1 for English, and 0 for code or a word or two."""
    words = re.findall(r"(?<![\w./`-])[^\W\d_]+(?![\w/`(-]|\.\w)", text.lower())
    other = {word for word in words if word in _OTHER_WORDS or not word.isascii()}
    english = STOP_WORDS.intersection(words)
    if len(other) > max(len(english), 1) or (other and not mostly_latin("".join(words))):
        return 1
    return -1 if len(english) > 1 else 0

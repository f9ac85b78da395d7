"""Where a model's session began, so that `cd` does not change whose memory it is."""

from __future__ import annotations

import time

from quoth.access.identity import nameless_host
from quoth.access.projects import known_project
from quoth.access.recognition import Place, upwards
from quoth.errors import Forbidden
from quoth.ledger.store import local, session_state
from quoth.ledger.times import DAY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.entities import Guild
    from quoth.ledger.store.database import Database

# In `local`, by host: {folder: time} of sessions that began, or were about to run quoth.
_STARTS, _COMMANDS = "began:", "about-to-call:"
_LASTS = {_STARTS: DAY, _COMMANDS: 600}
_TOGETHER_SECONDS = 10  # two sessions may call at once


def note_session(db: Database, host: str, folder: str, *, calling: bool) -> None:
    """Note, for a host whose shell names no session, that one began or is `calling` quoth here."""
    kind = _COMMANDS if calling else _STARTS
    with db:
        local.put(db, kind + host, _recent(db, kind, host) | {folder: time.time()})


def place_of_model(db: Database, guild: Guild, session: str | None, cwd: str) -> Place:
    """Raises Forbidden in a project where the hooks have seen no session of its host."""
    if began := session_state.get(db, session, session_state.FOLDER):
        return Place(began)
    here, host = Place(cwd), nameless_host() or ""
    calls = _recent(db, _COMMANDS, host)
    folders = [f for f, at in calls.items() if at > max(calls.values()) - _TOGETHER_SECONDS]
    places = [Place(folder) for folder in folders or _recent(db, _STARTS, host)]
    if not places:
        return here
    project = known_project(db, guild, here)
    if project and any(known_project(db, guild, place) == project for place in places):
        return here
    for folder in upwards(here.folder):
        for place in places:
            if place.root == folder:
                return place
    raise Forbidden(
        "This session began in another folder, and quoth acts as that project's agent only. "
        "Run it there. To reach another, use `quoth send`, or ask the user."
    )


def _recent(db: Database, kind: str, host: str) -> dict[str, float]:
    noted: dict[str, float] = local.get(db, kind + host, {})
    return {folder: at for folder, at in noted.items() if time.time() - at < _LASTS[kind]}

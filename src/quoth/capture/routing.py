"""Which project a transcript goes to, and whether its user rows carry the user's authority."""

from __future__ import annotations

import os
from functools import cached_property
from hashlib import sha256

from quoth.access.gate import AGENT
from quoth.access.off import FOREVER, SWITCH, stretches
from quoth.access.projects import Place, agent_of, known_project, paths_of
from quoth.access.recognition import project_then
from quoth.capture import queue
from quoth.capture.read_files import format_of
from quoth.capture.store_turns import as_recorder, label
from quoth.errors import Invalid
from quoth.hosts import reader_of
from quoth.ledger.store import roster
from quoth.system.birth import birth
from quoth.system.home import SCRATCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.access.off import Stretch
    from quoth.hosts.transcripts.reader import Message, ReaderState


class Routing:
    """By default a file goes to the project it recorded, else to the caller's.

    With `fixed`, everything goes to the caller's. With `found`, nobody handed the file in, so
    one that names no project is left alone.
    """

    def __init__(self, ctx: Context, *, fixed: bool = False, found: bool = False) -> None:
        self.from_model = ctx.role == AGENT
        self.ctx = as_recorder(ctx)
        self.fixed = fixed
        self.found = found
        self._places: dict[tuple[str, str | None], Context] = {}
        self._former: dict[str, Context] = {}
        self._off: dict[tuple[str | None, ...], list[Stretch]] = {}

    @cached_property
    def host_folders(self) -> dict[str, list[str]]:
        return queue.host_folders(self.ctx)

    def trusts(self, path: str) -> bool:
        return not self.from_model or queue.is_inside(path, self.host_folders)

    def context_for(self, path: str, state: ReaderState) -> Context | None:
        # A model can neither plant a file in another project nor pull one out of it.
        if not self.trusts(path) or (self.fixed and not self.from_model):
            return self.ctx
        if not (folder := self.folder_of(state)):
            unplaced = self.found or (self.from_model and "folder_hash" in state)
            return None if unplaced else self.ctx
        if (folder + os.sep).startswith(os.path.join(self.ctx.home, SCRATCH, "")):
            return None  # quoth itself ran the host there, to distil
        key = (folder, state.get("origin") and label(state["origin"]))
        if key not in self._places:
            self._places[key] = self._at(Place(*key))
        ctx = self._places[key]
        if not ctx.place or not (former := self.former_project(ctx.place, path)):
            return ctx
        if former not in self._former:  # what is in the folder now is not its code
            agent = agent_of(ctx.db, ctx.guild, former)
            self._former[former] = ctx.replace(project=former, agent=agent, place=None)
        return ctx if former == ctx.project else self._former[former]

    def former_project(self, place: Place, path: str) -> str | None:
        """The project that had the folder when a transcript was written, if it has left since."""
        stat = queue.size_and_mtime(path)
        return project_then(self.ctx.db, self.ctx.guild, place, stat[1] / 1e9) if stat else None

    def off_stretches(
        self, ctx: Context, path: str, state: ReaderState, *, asked: bool
    ) -> list[Stretch]:
        """When memory was off where a session is stored, or where it says that it ran."""
        db, guild, folder = ctx.db, ctx.guild, self.folder_of(state)
        if not roster.having(db, SWITCH):
            return []
        place = Place(folder) if folder else ctx.place
        former = self.former_project(place, path) if folder and place else None
        if (key := (ctx.project, folder, former)) not in self._off:
            self._off[key] = stretches(db, guild, ctx.project, ctx.place or place)
            if folder and place:
                there = former or known_project(db, guild, place)
                self._off[key] += stretches(db, guild, there, place)
        by_user = asked and not self.from_model and not self.found
        if not (off := self._off[key]) or by_user or not queue.is_inside(path, self.host_folders):
            return off
        # A session that began while off has nothing older of its own, whatever its rows say.
        # That is only inferred from the file, so it yields to a user who hands the file in.
        born, stat = birth(path), queue.size_and_mtime(path)
        began = born / 1e9 if born and stat and born <= stat[1] else FOREVER
        return [(-FOREVER if start <= began < end else start, end) for start, end in off]

    def _at(self, place: Place) -> Context:
        """A folder that is gone may be recorded with several origins, as its remote moved."""
        ctx, bare = self.ctx, Place(place.folder)
        if place.checkout or not place.url:
            return ctx.at(place)
        if not (there := known_project(ctx.db, ctx.guild, bare)):
            return ctx.at(place)
        project = known_project(ctx.db, ctx.guild, place)
        if project and project != there:
            return ctx.replace(
                project=project, agent=agent_of(ctx.db, ctx.guild, project), place=place
            )
        moved = not project and place.url.endswith(f"/{place.name.lower()}")
        return ctx.at(bare if moved else place)

    def folder_of(self, state: ReaderState) -> str | None:
        folder = state.get("folder") or self._unhashed(state.get("folder_hash"))
        return folder if isinstance(folder, str) and folder == label(folder) else None

    def _unhashed(self, hash: str | None) -> str | None:
        return self._hashed.get(hash) if hash else None

    @cached_property
    def _hashed(self) -> dict[str, str]:
        """Gemini CLI records only a hash of the folder, which a known folder may match."""
        ctx = self.ctx
        projects = roster.having(ctx.db, "type", ["project"])
        known = [path for project in projects for path in paths_of(ctx.db, ctx.guild, project)]
        known += [ctx.place.folder, ctx.place.root] if ctx.place else []
        return {sha256(os.fsencode(path)).hexdigest(): path for path in known}


# Which messages a host's transcript confirms that a human typed, in an interactive session.


def user_messages(transcript: str, session: str) -> list[Message]:
    """The user's messages in order, not yet redacted, with `typed` set on the confirmed ones.

    A file that is missing, unreadable or another session's has none.
    """
    try:
        name = format_of(transcript)
        if not name:
            return []
        reader = reader_of(name)(transcript, {})
        said = [message for message in reader.messages() if message.speaker == "user"]
        if session != reader.state["session"] and session not in os.path.basename(transcript):
            return []
        reader.confirm_typed(said)
        return said
    except (OSError, ValueError, KeyError, TypeError, Invalid):
        return []

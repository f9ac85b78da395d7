"""Which project a transcript goes to, and whether its user rows carry the user's authority."""

from __future__ import annotations

import os
from functools import cached_property
from hashlib import sha256

from quoth.access.gate import AGENT
from quoth.access.projects import Place, agent_of, known_project, paths_of
from quoth.capture import queue
from quoth.capture.store_turns import as_recorder, label
from quoth.ledger.store import roster, writes
from quoth.system.home import SCRATCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.transcripts.reader import ReaderState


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
        return self._places[key]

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


def switched_on_at(ctx: Context) -> float:
    """When the project was last switched on. What was said while it was off stays unread."""
    events = writes.events_on(ctx.db, ctx.project) if ctx.project else []
    switches = [event.time for event in events if event.meta.get("target") == "remember"]
    return max(switches, default=float("-inf"))

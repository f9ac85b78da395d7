"""A context: one caller, working as or beside one agent, on one open store.

Every operation takes one. Doors get theirs from `open_context`.
"""

from __future__ import annotations

import os

from quoth.access import entities
from quoth.access.entities import estates_of, local_guild
from quoth.access.gate import AGENT, PERSON, load_caller, merged_facts, readable_circles
from quoth.access.identity import host_session, identify, inside_host
from quoth.access.off import SWITCH, is_off
from quoth.access.projects import Place, agent_of, known_project, project_at
from quoth.access.recognition import step_out_of_checkout
from quoth.errors import Forbidden, Invalid
from quoth.ledger.records import PUBLIC, pair, unpair
from quoth.ledger.store import local, roster
from quoth.ledger.store.sqlite import WAIT_SECONDS, open_store
from quoth.system import worker_client
from quoth.system.home import find_home
from quoth.system.settings import load_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from functools import cached_property
    from typing import Any

    from quoth.access.entities import Guild
    from quoth.access.gate import Caller
    from quoth.ledger.store.database import Database
    from quoth.ledger.store.jobs import JobArguments
    from quoth.system.settings import Config

    Path = str | os.PathLike[str]
else:

    class cached_property:
        """Python 3.11's has one lock for all instances, so a server's requests would queue."""

        def __init__(self, compute):
            self.compute = compute

        def __get__(self, instance, owner):
            if instance is None:
                return self
            value = vars(instance)[self.compute.__name__] = self.compute(instance)
            return value


JOINED = "sync:joined"  # in `store.local`: when a sandbox settled whose it is


class Context:
    """Rights are read once, so make a new context (`replace`) for each request.

    `agent` is whose estate is written to, and is None only for a person looking at everything.
    `person` is whom the agent is talking to, which in a chat with the fact `group` is no one.
    """

    def __init__(
        self,
        db: Database,
        home: str,
        config: Config,
        guild: Guild,
        *,
        role: str,
        agent: str | None,
        person: str | None,
        project: str | None = None,
        place: Place | None = None,
        chat: str | None = None,
        session: str | None = None,
        read_only: bool = False,
    ) -> None:
        self.db = db
        self.home = home
        self.config = config
        self.guild = guild
        self.role = role
        self.agent = agent
        self.person = None if chat and "group" in roster.facts(db, chat) else person
        self.project = project
        self.place = place
        if place:
            step_out_of_checkout(db, guild, place)
        self.chat = chat
        self.session = session
        self.read_only = read_only  # then reading must leave no mark either

    @cached_property
    def caller(self) -> Caller:
        if self.role == PERSON:
            return load_caller(self.db, PERSON, self.person or self.guild.person)
        lent = [key for key in (self.person, self.chat) if key]
        caller = load_caller(self.db, self.role, self.estate, lent)
        if self._guest_key:  # its estate and its other keys stay out of other people's hearing
            caller.keys &= roster.aliases(self.db, [*lent, self.guild.id])
        return caller

    @cached_property
    def agent_facts(self) -> dict[str, str]:
        return merged_facts(self.db, self.selves) if self.agent else {}

    @cached_property
    def selves(self) -> set[str]:
        """Every id of the agent, or of the person when there is none."""
        return roster.aliases(self.db, [self.estate])

    @cached_property
    def in_chat(self) -> bool:
        """Whether anyone but the guild's own person may be listening."""
        if self.chat or self.person in (None, self.guild.person):
            return bool(self.chat)
        return self.person not in roster.aliases(self.db, [self.guild.person])

    @property
    def _guest_key(self) -> str | None:
        """Whose key an agent writes under in a chat. One with a `seat` serves that chat alone."""
        if self.role == PERSON or not self.in_chat or "seat" in self.agent_facts:
            return None
        return self.person or self.chat

    @property
    def readable(self) -> list[int]:
        """The circles the caller may read. For anything asked for by id."""
        return readable_circles(self.db, self.caller)

    @property
    def searchable(self) -> list[int]:
        """The circles that lists and searches cover: for a person, what the agent here sees."""
        if self.role != PERSON or not self.agent:
            return self.readable
        lent = [key for key in (self.person, self.chat) if key]
        agent = load_caller(self.db, AGENT, self.agent, lent)
        if "retired" in self.agent_facts:  # it sees nothing now: show what it left
            agent.keys, agent.compartments = self.selves, self.caller.compartments
        agent.keys &= self.caller.keys
        agent.compartments &= self.caller.compartments
        return readable_circles(self.db, agent)

    @property
    def estate(self) -> str:
        """The key under which private memories are kept."""
        return self.agent or self.person or self.guild.person

    @property
    def private(self) -> str:
        return pair(self._guest_key or self.estate, self.project or PUBLIC)

    def owns(self, audience: Iterable[str]) -> bool:
        """Whether an audience is no wider than the caller's estate and those handed to it."""
        others = {unpair(pair)[0] for pair in audience if pair != self.private}
        if not others or self._guest_key:
            return not others
        return others <= estates_of(self.db, self.selves)

    @property
    def branch(self) -> str | None:
        return self.place.checkout.branch if self.place and self.place.checkout else None

    @cached_property
    def remembering(self) -> bool:
        """False in a project that must not be remembered."""
        if not self.project:
            return True
        if is_off(self.db, self.guild, self.project, self.place):
            return False
        if not self.config["registered_only"]:
            return True
        return SWITCH in merged_facts(self.db, roster.aliases(self.db, [self.project]))

    def forgot(self, session: str | None) -> bool:
        """Whether the person has forgotten this session of the project, so none of it is kept."""
        marked = roster.having(self.db, f"{roster.FORGOT}{session}")
        return bool(marked) and self.project in roster.aliases(self.db, marked)

    def concerns(self, project: str | None) -> bool:
        """Whether the caller may hear how quoth is doing there. An agent: in its own project."""
        if not project or self.role != AGENT:
            return True
        return project in roster.aliases(self.db, [self.project or ""])

    def replace(self, **changes: Any) -> Context:
        """The same context with rights read afresh, and any of its fields changed."""
        names = ("role", "agent", "person", "project", "place", "chat", "session", "read_only")
        fields = {name: getattr(self, name) for name in names} | changes
        return Context(self.db, self.home, self.config, self.guild, **fields)

    def at(self, place: Place) -> Context:
        """The same role in a place's project. The caller has checked that it may go there."""
        project = project_at(self.db, self.guild, place)
        return self.replace(
            project=project, agent=agent_of(self.db, self.guild, project), place=place
        )

    def job_arguments(self) -> JobArguments:
        """What a job needs in order to store where this context would."""
        folder = self.place.folder if self.place else None
        return {"project": self.project, "agent": self.agent, "folder": folder}

    def wake_worker(self) -> None:
        if self.config["worker.enabled"]:
            worker_client.wake(self.home)

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the store, and have whatever was written sent on."""
        self.db.close()
        if self.db.grew and self.config["sync.url"]:
            self.wake_worker()


def open_context(
    door: str,
    *,
    home: Path | None = None,
    project: Path | None = None,
    agent: str | None = None,
    as_person: bool = False,
    session: str | None = None,
    wait: float = WAIT_SECONDS,
) -> Context:
    """Open the store for whoever is calling through a local door. Close it with `with`.

    For the `hook` and `mcp` doors, `project` is the folder that the host reported.
    """
    role = identify(door, as_person=as_person)
    base = open_home(home, role=role, wait=wait)
    try:
        return enter(base.replace(session=session or host_session()), door, project, agent)
    except BaseException:
        base.db.close()
        raise


def open_home(home: Path | None, *, role: str, wait: float = WAIT_SECONDS) -> Context:
    """A context in no project, with a role that is already settled: for quoth's own processes."""
    folder = find_home(home)
    config = load_config(folder)
    db = open_store(folder, wait)
    guild = local_guild(db)
    return Context(db, folder, config, guild, role=role, agent=None, person=guild.person)


def join_sandbox(base: Context, door: str) -> None:
    """With QUOTH_URL, a new store's first use by any door makes it a copy of the server's."""
    if os.environ.get("QUOTH_URL"):
        if not local.get(base.db, JOINED):
            from quoth.sharing.sync.sandbox import join

            join(base, door)
        base.config, base.guild = load_config(base.home), local_guild(base.db)
        base.person = base.guild.person


def enter(base: Context, door: str, project: Path | None, agent: str | None) -> Context:
    """Choose the project and agent. A model's arguments never lead to another one."""
    join_sandbox(base, door)
    from_model = base.role == AGENT and door not in ("hook", "mcp")
    if from_model:
        from quoth.access.began import place_of_model

        here = place_of_model(base.db, base.guild, base.session, os.getcwd())
    else:
        here = Place(project or os.getcwd())
    if door == "cli" and project and not from_model:
        require_folder(base, here)
    name = agent or os.environ.get("QUOTH_AGENT")
    if not name and not (from_model and project):
        return base.at(here)
    chosen = _named_agent(base, name) if name else _asked_folder(base, here, project)
    # A host with no project is given a named agent by the person who configured it.
    if name and door == "mcp" and not chosen.project and not inside_host():
        return chosen
    if base.role == AGENT:
        return _only_own(base.at(here), chosen)
    # The named agent works in this folder's project if it is cleared to.
    there = (project or chosen.project) and known_project(base.db, base.guild, here)
    if there in load_caller(base.db, AGENT, chosen.estate).compartments:
        return chosen.replace(project=there, place=here)
    return chosen


def _named_agent(base: Context, name: str) -> Context:
    id = entities.find(base.db, "agent", name, roster.aliases(base.db, [base.guild.person]))
    chosen = base.replace(agent=id, project=roster.facts(base.db, id).get("project"))
    if "retired" in chosen.agent_facts and base.role != PERSON:
        raise Forbidden(f"The agent {name!r} is retired. `quoth agent list` names the others.")
    return chosen


def _asked_folder(base: Context, here: Place, folder: Path | None) -> Context:
    """A model's asking for a folder must not make it a project."""
    wanted = Place(folder) if folder else here
    is_project = wanted.path == here.path or known_project(base.db, base.guild, wanted)
    return base.at(wanted) if is_project else base


def _only_own(own: Context, chosen: Context) -> Context:
    """Whatever a model names, it acts as its own project's agent."""
    if chosen.agent not in own.selves:
        raise Forbidden(
            "Inside an agent host, quoth acts as this project's agent only. "
            "To reach another, use `quoth send`, or ask the user to run this in their terminal."
        )
    return own


def require_folder(base: Context, place: Place) -> None:
    """A slip of the hand must not found a project. One whose folder is gone keeps its path."""
    is_known = place.root == place.folder and known_project(base.db, base.guild, place)
    if not is_known and not os.path.isdir(place.folder):
        raise Invalid(
            f"There is no folder {place.folder}. --project takes a folder, and --agent a name."
        )


def open_guild(door: str, *, project: Path | None = None, agent: str | None = None) -> Context:
    """A context for work on the whole guild. A person's folder does not become a project by it."""
    if identify(door) != PERSON or project or agent:
        return open_context(door, project=project, agent=agent)
    base, here = open_home(None, role=PERSON), Place(os.getcwd())
    join_sandbox(base, door)
    return base.replace(project=known_project(base.db, base.guild, here), place=here)

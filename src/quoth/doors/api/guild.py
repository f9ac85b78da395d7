"""The roster's part of the Python door, reached as `Client.guild`."""

from __future__ import annotations

from typing import Any

from quoth.access.context import Context
from quoth.access.roster import agents as roster_agents
from quoth.access.roster import projects as roster_projects
from quoth.access.roster import rights
from quoth.capture import ingest, split_project
from quoth.doors.api.arguments import Several, listed
from quoth.ledger.times import start_of
from quoth.memories.read import get_record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.roster.agents import AgentInfo
    from quoth.access.roster.projects import ProjectInfo
    from quoth.capture.ingest import Discovered
    from quoth.ledger.times import When


class GuildClient:
    """Agents and projects are given by name or id. Rights are changed only as the person."""

    def __init__(self, ctx: Context) -> None:
        self._fresh_context = ctx.replace

    def whoami(self) -> dict[str, Any]:
        """The caller, its agent and project, and that agent's rights."""
        return roster_agents.whoami(self._fresh_context())

    def agents(self) -> list[AgentInfo]:
        """The guild's agents."""
        return roster_agents.list_agents(self._fresh_context())

    def add_agent(self, name: str, about: str = "") -> AgentInfo:
        """Add an agent that has no project."""
        return roster_agents.create_agent(self._fresh_context(), name, about)

    def rename_agent(self, agent: str, name: str) -> AgentInfo:
        """Give an agent another name."""
        return roster_agents.rename_agent(self._fresh_context(), agent, name)

    def retire_agent(self, agent: str) -> AgentInfo:
        """Stop an agent from reading and writing."""
        return roster_agents.retire_agent(self._fresh_context(), agent)

    def transfer(self, agent: str, successor: str) -> AgentInfo:
        """Retire an agent and hand its whole estate to another."""
        return rights.transfer(self._fresh_context(), agent, successor)

    def grant(self, agent: str, *, keys: Several = (), clearances: Several = ()) -> AgentInfo:
        """Give an agent keys (agents, or `guild`) and clearances (projects)."""
        return rights.grant(
            self._fresh_context(), agent, keys=listed(keys), clearances=listed(clearances)
        )

    def revoke(self, agent: str, *, keys: Several = (), clearances: Several = ()) -> AgentInfo:
        """Take keys and clearances back."""
        return rights.revoke(
            self._fresh_context(), agent, keys=listed(keys), clearances=listed(clearances)
        )

    def projects(self) -> list[ProjectInfo]:
        """The guild's projects."""
        return roster_projects.list_projects(self._fresh_context())

    def discover_projects(self) -> list[Discovered]:
        """The projects in which the hosts' transcripts say they ran."""
        return ingest.discover(self._fresh_context())

    def switch_project(self, project: str | None = None, *, on: bool) -> ProjectInfo:
        """Remember a project, or stop. By default it is the one that was opened."""
        return roster_projects.switch(self._fresh_context(), project, on=on)

    def link_projects(self, one: str, other: str | None = None) -> ProjectInfo:
        """Make two projects one."""
        return roster_projects.link(self._fresh_context(), one, other)

    def split_project(self, folder: str, *, also: Several = (), since: When = None) -> ProjectInfo:
        """Make a folder a project of its own again, with the sessions that ran in it."""
        ctx = self._fresh_context()
        plan = split_project.plan_split(ctx, folder, also=listed(also), since=start_of(since))
        return split_project.split(ctx, plan)

    def access(self, id: str) -> rights.Readers:
        """Who can read a memory, and why."""
        ctx = self._fresh_context()
        return rights.readers_of(ctx, get_record(ctx, id))

    def log(self, limit: int = 50) -> list[dict[str, Any]]:
        """The audit trail, newest first."""
        return rights.log(self._fresh_context(), limit=limit)

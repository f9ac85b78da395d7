"""The roster's part of the Python door, reached as `Client.guild`."""

from typing import Any

from quoth.access import agents, audit, registry, rights
from quoth.access.context import Context
from quoth.api.base import Several, listed
from quoth.capture import discovery
from quoth.memories.read import get_record

Json = dict[str, Any]


class GuildClient:
    """Agents and projects are given by name or id. Rights are changed only as the person."""

    def __init__(self, ctx: Context) -> None:
        self._again = ctx.again

    def whoami(self) -> Json:
        """The caller, its agent and project, and that agent's rights."""
        return agents.whoami(self._again())

    def agents(self) -> list[Json]:
        """The guild's agents."""
        return agents.list_agents(self._again())

    def add_agent(self, name: str, about: str = "") -> Json:
        """Add an agent that has no project."""
        return agents.create_agent(self._again(), name, about)

    def rename_agent(self, agent: str, name: str) -> Json:
        """Give an agent another name."""
        return agents.rename_agent(self._again(), agent, name)

    def retire_agent(self, agent: str) -> Json:
        """Stop an agent from reading and writing."""
        return agents.retire_agent(self._again(), agent)

    def transfer(self, agent: str, successor: str) -> Json:
        """Retire an agent and hand its whole estate to another."""
        return rights.transfer(self._again(), agent, successor)

    def grant(self, agent: str, *, keys: Several = (), clearances: Several = ()) -> Json:
        """Give an agent keys (agents, or `guild`) and clearances (projects)."""
        return rights.grant(self._again(), agent, keys=listed(keys), clearances=listed(clearances))

    def revoke(self, agent: str, *, keys: Several = (), clearances: Several = ()) -> Json:
        """Take keys and clearances back."""
        return rights.revoke(self._again(), agent, keys=listed(keys), clearances=listed(clearances))

    def projects(self) -> list[Json]:
        """The guild's projects."""
        return registry.list_projects(self._again())

    def discover_projects(self) -> list[Json]:
        """The projects in which the hosts' transcripts say they ran."""
        return discovery.discover(self._again())

    def switch_project(self, project: str | None = None, *, on: bool) -> Json:
        """Remember a project, or stop. By default it is the one that was opened."""
        return registry.switch(self._again(), project, on=on)

    def link_projects(self, one: str, other: str | None = None) -> Json:
        """Make two projects one, for good."""
        return registry.link(self._again(), one, other)

    def access(self, id: str) -> Json:
        """Who can read a memory, and why."""
        ctx = self._again()
        return audit.readers_of(ctx, get_record(ctx, id))

    def log(self, limit: int = 50) -> list[Json]:
        """The audit trail, newest first."""
        return audit.log(self._again(), limit=limit)

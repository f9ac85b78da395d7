"""OpenCode."""

from quoth.hosts import Host


class OpenCode(Host):
    resume_command = "opencode --session {}"
    subagents_are_sessions = True
    readers = (("opencode", "OpenCode"),)

    def stubs(self, home: str, database: str | None, since: float) -> list[str]:
        from quoth.hosts.opencode import sessions

        return sessions.stubs_of(home, database or sessions.usual_database(), since)


HOST = OpenCode()

"""The hosts, each in a folder of its own.

A folder's `__init__` has the host's facts. Beside it, `hook` reads its events, `reader` its
transcripts, and `setup` edits its settings.
"""

from __future__ import annotations

from functools import cache

from quoth.errors import Invalid
from quoth.system.registry import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable

    from quoth.hosts.dialect import Dialect, Payload
    from quoth.hosts.transcripts.reader import Reader
    from quoth.hosts.wiring import Wiring

# name: its folder
HOSTS = {
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini-cli": "gemini_cli",
    "opencode": "opencode",
    "copilot": "copilot",
    "pi": "pi",
    "cursor": "cursor",
    "windsurf": "windsurf",
    "devin": "devin",
    "hermes": "hermes",
    "claude-desktop": "claude_desktop",
}

# The formats that belong to no host. They are tried last.
_COMMON_READERS = {
    "chat": "quoth.hosts.transcripts.formats:Chat",
    "text": "quoth.hosts.transcripts.formats:Text",
}


class Host:
    """What is known of a host without its settings. Hooks load this, so it imports little."""

    other_names: tuple[str, ...] = ()  # that `setup --host` takes
    has_hooks = True
    # A format's name, and its class in `reader`, or as `module:Class` in another of its modules.
    readers: tuple[tuple[str, str], ...] = ()
    # The variable that moves its home, that home by default, and its transcripts below it.
    # Files there carry the user's authority, and the sweep looks for them.
    transcripts: tuple[str, str, str] | None = None
    archive = ""  # a folder beside that one, to which it moves old transcripts
    other_files = ""  # a pattern for the paths in there that are known to be no transcripts
    scratch_folders: tuple[str, ...] = ()  # parts of paths where it keeps files of its own
    instruction_files: tuple[str, ...] = ("AGENTS.md",)  # in a project; the usual one first
    user_instruction_file = ""
    resume_command = ""  # reopens the session whose id fills the `{}`
    subagents_are_sessions = False  # each has a session id of its own in the host

    def recent_folders(
        self, root: str, project_folders: Collection[str], since: float
    ) -> Iterable[tuple[str, bool]]:
        """Where below `root` a project's transcripts since that time may be, without a walk.

        Each folder comes with whether to look in its subfolders too.
        """
        return ()

    def stubs(self, home: str, database: str | None, since: float) -> list[str]:
        """A file for each session outside `transcripts`, as in a database, that changed since then.

        `database` is a file that may be anything, or None for the host's usual one.
        """
        return []

    def sent(self, payload: Payload) -> bool:
        """For a host that also runs Claude Code's hooks: whether this call of one is its own."""
        return False

    def instructions(self, read: Callable[[str], str]) -> str:
        """What its model is told by a project's files. `read` gives a file's text, by name."""
        return "\n".join(filter(None, map(read, self.instruction_files)))


def host_of(name: str) -> Host:
    """A name that is not in the table gets the usual facts."""
    host: Host = load(f"{__name__}.{HOSTS[name]}:HOST") if name in HOSTS else Host()
    return host


def all_hosts() -> dict[str, Host]:
    return {name: host_of(name) for name in HOSTS}


def stubs_of(home: str, database: str | None = None, since: float = 0) -> list[str]:
    """The files that stand for the sessions in one database, or in every host's usual one."""
    return [stub for host in all_hosts().values() for stub in host.stubs(home, database, since)]


def has_hooks(name: str) -> bool:
    return name in HOSTS and host_of(name).has_hooks


def dialect_of(name: str) -> Dialect:
    if not has_hooks(name):
        raise Invalid(f"There is no host {name!r}. Hosts: {', '.join(filter(has_hooks, HOSTS))}.")
    dialect: Dialect = load(f"{__name__}.{HOSTS[name]}.hook:DIALECT")
    return dialect


def host_named(given: str) -> str:
    """The name in `HOSTS` for one that a person typed. Any other, such as `chat`, is kept."""
    typed = given.strip().lower().replace("_", "-").replace(" ", "-")
    return next((name for name, host in all_hosts().items() if typed in host.other_names), typed)


def wiring_of(given: str) -> Wiring:
    """`given` is a host's name as a person typed it."""
    if (name := host_named(given)) not in HOSTS:
        raise Invalid(f"There is no host {given!r}. Hosts: {', '.join(HOSTS)}.")
    wiring: Wiring = load(f"{__name__}.{HOSTS[name]}.setup:WIRING")
    return wiring


def reader_formats() -> dict[str, str]:
    """Each transcript format, and where its reader is. The first that knows a file reads it."""
    own = {
        format: f"{__name__}.{HOSTS[name]}.{reader if ':' in reader else f'reader:{reader}'}"
        for name, host in all_hosts().items()
        for format, reader in host.readers
    }
    return own | _COMMON_READERS


@cache
def reader_of(format: str) -> type[Reader]:
    reader: type[Reader] = load(reader_formats()[format])
    return reader

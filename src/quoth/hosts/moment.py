"""A moment: one hook event, in words that are the same for every host."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

START = "start"
PROMPT = "prompt"
BEFORE_TOOL = "before_tool"
AFTER_TOOL = "after_tool"  # a failure too: see `Moment.failed`
TURN_END = "turn_end"
COMPACTION = "compaction"  # just before it; the start that follows has source `compact`
SESSION_END = "session_end"
SUBAGENT_START = "subagent_start"
SUBAGENT_END = "subagent_end"


class Moment:
    """What a host does not tell keeps the default below. No text here is redacted yet."""

    transcript: str | None = None  # may lag behind, or not exist yet
    only_record = False  # the host keeps no transcript that can be read: this is all there is
    compaction_mark = b""  # what the transcript gains at a compaction that fires no event
    source = ""  # at a start: startup, resume, clear, compact or fork
    subagent = False  # a subagent is acting; `session` is still its parent's
    attended: bool | None = None  # False when the host says that no person is there

    # At a prompt, without any context of ours. It is no proof that a person typed it.
    prompt = ""
    last_message = ""  # the agent's, at the end of a turn

    tool = ""  # the host's own name for it
    action = ""  # shell, read, edit or other
    command = ""  # of a shell tool
    paths: Sequence[str] = ()  # the files it reads or edits, absolute
    output = ""
    failed: bool | None = None  # None when the host does not say

    def __init__(self, kind: str, host: str, event: str, session: str, folder: str) -> None:
        self.kind = kind
        self.host = host
        self.event = event  # the host's own name for the moment
        self.session = session
        self.folder = folder  # the host's working folder, which may have left the project

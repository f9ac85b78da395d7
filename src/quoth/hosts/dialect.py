"""A hook's event and reply in terms that every host shares, and the usual way to read them."""

from __future__ import annotations

import os

from quoth.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    Payload = dict[str, Any]
    Answer = Payload | list[Payload] | str


START = "start"
PROMPT = "prompt"
BEFORE_TOOL = "before_tool"
AFTER_TOOL = "after_tool"  # a failure too: see `HookEvent.failed`
TURN_END = "turn_end"
COMPACTION = "compaction"  # just before it; the start that follows has source `compact`
SESSION_END = "session_end"
SUBAGENT_START = "subagent_start"
SUBAGENT_END = "subagent_end"

_TOPICS = (
    *("description", "pattern"),
    *("old_string", "new_string", "oldString", "newString", "old_str", "new_str"),
)
_GAP = "\n\n"


def text_at(payload: object, *names: str) -> str:
    """The first of these fields that holds text."""
    found = map(payload.get, names) if isinstance(payload, dict) else ()
    return next((value for value in found if value and isinstance(value, str)), "")


class Dialect:
    host = ""
    events: Mapping[str, str] = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE_TOOL,
        "PostToolUse": AFTER_TOOL,
        "Stop": TURN_END,
        "PreCompact": COMPACTION,
        "SessionEnd": SESSION_END,
        "SubagentStart": SUBAGENT_START,
        "SubagentStop": SUBAGENT_END,
    }
    actions: Mapping[str, str] = {}  # the host's tools that run, read or edit something
    injects: tuple[str, ...] = (
        START,
        PROMPT,
        BEFORE_TOOL,
        AFTER_TOOL,
        SUBAGENT_START,
    )
    cap = 10_000
    in_bytes = False
    event_field = "hook_event_name"
    session_fields: tuple[str, ...] = ("session_id",)

    def matchers(self) -> dict[str, str]:
        """The events to ask the host for, each with the pattern of tools that matter at it."""
        every = ("shell", "edit", "read", "search")
        wanted: dict[str, tuple[str, ...]] = {BEFORE_TOOL: every, AFTER_TOOL: ("shell",)}
        if BEFORE_TOOL not in self.injects:  # rules still come before a call, and hints after it
            wanted = {BEFORE_TOOL: ("shell", "edit"), AFTER_TOOL: every}
        return {
            event: "|".join(
                tool for tool, does in self.actions.items() if does in wanted.get(kind, ())
            )
            for event, kind in self.events.items()
        }

    def actual_host(self, payload: Payload) -> str:
        """The host that sent this, since some run the hooks that were written for another."""
        return self.host

    def read(self, payload: Payload) -> HookEvent | None:
        """None for an event that quoth has no use for."""
        name = text_at(payload, self.event_field)
        if not name:
            raise Invalid(f"Its input has no {self.event_field}.")
        if not (kind := self.kind_of(name)):
            return None
        session = text_at(payload, *self.session_fields)
        event = HookEvent(kind, self.host, name, session, self.folder(payload))
        event.transcript = text_at(payload, "agent_transcript_path", "transcript_path") or None
        event.source = text_at(payload, "source")
        event.subagent = bool(payload.get("agent_id"))
        event.prompt = text_at(payload, "prompt")
        event.last_message = text_at(payload, "last_assistant_message")
        if event.kind in (BEFORE_TOOL, AFTER_TOOL):
            self._read_tool(event, payload)
        self.refine(event, payload)
        # A host that cuts text in UTF-16 can leave half a pair, which no index or model takes.
        event.prompt, event.topic, event.output, event.command = (
            text.encode("utf-8", "replace").decode()
            for text in (event.prompt, event.topic, event.output, event.command)
        )
        event.paths = [os.path.normpath(os.path.join(event.folder, p)) for p in event.paths]
        return event

    def kind_of(self, event: str) -> str | None:
        return self.events.get(event)

    def folder(self, payload: Payload) -> str:
        return text_at(payload, "cwd") or os.getcwd()

    def refine(self, event: HookEvent, payload: Payload) -> None:
        """Fill in what this host tells in a way of its own."""

    def find_transcript(self, home: str, event: HookEvent) -> str | None:
        return event.transcript

    def can_ask(self, event: HookEvent) -> bool:
        return False

    def reply_to(self, event: HookEvent) -> Reply:
        cap = self.cap if event.kind in self.injects else 0
        return Reply(cap, in_bytes=self.in_bytes, can_ask=self.can_ask(event))

    def render(self, event: HookEvent, reply: Reply) -> Answer:
        """The JSON to print, a line for each; or a reason, for a host that blocks by exit code."""
        answer: Payload = {"systemMessage": reply.notice} if reply.notice else {}
        if reply.verdict:
            return answer | self.render_verdict(event, reply)
        if reply.context:
            specific = {"hookEventName": event.name, "additionalContext": reply.context}
            answer["hookSpecificOutput"] = specific
        return answer

    def render_verdict(self, event: HookEvent, reply: Reply) -> Payload:
        if reply.verdict == "block":
            return {"decision": "block", "reason": reply.reason}
        decision = {"permissionDecision": reply.verdict, "permissionDecisionReason": reply.reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}

    def _read_tool(self, event: HookEvent, payload: Payload) -> None:
        given, response = payload.get("tool_input"), payload.get("tool_response")
        event.tool = text_at(payload, "tool_name")
        event.action = self.actions.get(event.tool, "other")
        if event.action == "shell":
            event.command = text_at(given, "command", "cmd")
        elif path := text_at(given, "file_path", "notebook_path", "filePath", "path"):
            event.paths = [path] if event.action in ("read", "edit") else []
        event.topic = "\n".join(filter(None, (text_at(given, name)[:600] for name in _TOPICS)))
        streams = [text_at(response, name) for name in ("stdout", "stderr", "output")]
        event.output = text_at(payload, "error", "tool_response") or "\n".join(
            filter(None, streams)
        )


class HookEvent:
    """What a host does not tell keeps the default below. No text here is redacted yet."""

    transcript: str | None = None  # may lag behind, or not exist yet
    transcript_due = False  # the host may first write it after this hook, so none is no fault
    only_record = False  # the host keeps no transcript that can be read: this is all there is
    compaction_mark = b""  # what the transcript gains at a compaction that fires no event
    source = ""  # at a start: startup, resume, clear, compact or fork
    subagent = False  # a subagent is acting; `session` is still its parent's
    process = ""  # the host's process id, where it tells
    attended: bool | None = None  # False when the host says that no person is there

    # At a prompt, without any context of ours. It is no proof that a person typed it.
    prompt = ""
    last_message = ""  # the agent's, at the end of a turn, or its summary at a compaction

    tool = ""  # the host's own name for it
    action = ""  # shell, read, edit, search or other
    topic = ""  # what else the call says of its subject: a description, a pattern, the code edited
    command = ""  # of a shell tool
    paths: Sequence[str] = ()  # the files it reads or edits, absolute
    output = ""
    failed: bool | None = None  # None when the host does not say
    denied = False  # it never ran
    call = ""  # the host's id for it
    sole_result = False  # the transcript will have the command, but not how it ended

    def __init__(self, kind: str, host: str, name: str, session: str, folder: str) -> None:
        self.kind = kind
        self.host = host
        self.name = name  # the host's own
        self.session = session
        self.folder = folder  # the host's working folder, which may have left the project


class Reply:
    """`cap` is 0 at an event when the host takes no context."""

    def __init__(self, cap: int = 0, *, in_bytes: bool = False, can_ask: bool = False) -> None:
        self.cap = cap
        self.in_bytes = in_bytes
        self.can_ask = can_ask
        self.context = ""
        self.notice = ""
        self.verdict = ""  # deny, ask or block
        self.reason = ""
        self._deliveries: list[Callable[[], object]] = []
        self.afterwards: list[Callable[[], object]] = []  # work that no later hook depends on

    def size(self, text: str) -> int:
        """As the host counts it: in bytes, or in the UTF-16 units of a JavaScript string."""
        if self.in_bytes:
            return len(text.encode("utf-8", "replace"))
        return len(text.encode("utf-16-le", "replace")) // 2

    @property
    def room(self) -> int:
        """The size of the largest text that `add` would take now."""
        return max(self.cap - self.size(self.context and self.context + _GAP), 0)

    def add(self, text: str, delivered: Callable[[], object] | None = None) -> bool:
        """Give the model `text`, whole or not at all.

        `delivered` runs once the host has it, with the store still open. It never runs if the
        text did not fit or the reply ends in a verdict, since the model then does not see it.
        """
        if not text or self.size(text) > self.room:
            return False
        self.context = self.context + _GAP + text if self.context else text
        if delivered:
            self._deliveries.append(delivered)
        return True

    def notify(self, line: str) -> None:
        """Show the user a line that the model does not see."""
        self.notice = f"{self.notice}\n{line}" if self.notice else line

    def deny(self, reason: str) -> None:
        """Before a tool: it does not run, and the model is told why."""
        self.verdict, self.reason = "deny", reason

    def ask(self, reason: str) -> None:
        """Before a tool: the user decides. Where the host cannot ask them, it is denied."""
        if self.verdict != "deny":
            self.verdict, self.reason = "ask" if self.can_ask else "deny", reason

    def block(self, reason: str) -> None:
        """At a prompt: it never reaches the model, the user sees why, and no later step runs."""
        self.verdict, self.reason = "block", reason

    @property
    def deliveries(self) -> list[Callable[[], object]]:
        return [] if self.verdict else self._deliveries

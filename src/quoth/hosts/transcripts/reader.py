"""What a reader is: it turns one file into messages, and can go on where it stopped."""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import contextmanager

from quoth.errors import Invalid
from quoth.ledger.records import derive_id
from quoth.ledger.times import from_iso

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, BinaryIO, TypedDict

    from quoth.ledger.payloads import Data

    Row = dict[str, Any]

    class ReaderState(TypedDict, total=False):
        """What is kept between two reads of a file. It must hold nothing that was said."""

        # These describe each message as it is yielded.
        session: str
        folder: str | None  # where the session began
        folder_hash: str | None  # for a host that records only that
        origin: str | None  # its git remote
        branch: str | None
        automated: bool  # a program ran it
        attended: bool  # a person took part
        subagent: str | None
        time: float | None
        unread: dict[str, int]  # how many rows or parts of each kind were passed over
        prompts: dict[str, float]  # the latest places that a rewind can go back to, and their times
        beside: dict[str, str]  # rows that branch off at one of those places
        queued: dict[str, str | None]  # messages typed mid-turn that have no row yet
        dequeued: bool  # the next prompt comes out of the host's queue
        # Where `JsonLines` stands.
        offset: int
        line: int
        seal: str | None
        waiting: dict[str, int]
        spoke: bool
        unknown: bool

    class Position(TypedDict):
        """The arguments that place a `Message`."""

        id: str | None
        time: float | None


MAX_LINE = 64 << 20
MAX_WHOLE = 256 << 20
MAX_PROMPTS = 200  # how far back a rewind is followed
_MAX_WAITING = 64
_MAX_UNREAD_KINDS = 40
# What a row of an unexpected shape raises in a reader.
MISSHAPEN = (KeyError, TypeError, AttributeError, ValueError, IndexError, RecursionError, Invalid)

_WRAPPER = re.compile(
    r"\s*<((?:ide|local|bash|command|system|hook|subagent|teammate|turn|environment|permissions)"
    r"[-_][a-z_-]{1,40}|user[-_](?:prompt-submit-hook|instructions|shell_command|action)"
    r"|task-notification|skill)(?:\s[^<>]{0,500})?>"
)
_ANYWHERE = ("system-reminder", "hook_context", "session_context")
_HOSTS_WORDING = (
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Implement the following plan:\n",
    "Stop hook feedback:",
    "Operation stopped by hook",
    "UserPromptSubmit operation blocked by hook",
    "Unknown slash command:",
    "Unknown skill:",
    "Continue from where you left off.",
    "Tool loaded.",
    "[Image: ",
    "<task-notification>",
    "<teammate-message",
    "The user wants to clarify these questions.",
    # Codex's /init, /review and compaction
    "Generate a file named AGENTS.md that serves as",
    "Review the current code changes (staged,",
    "Review the code changes against the base branch '",
    "Review the code changes introduced by commit ",
    "Read the approved plan at ",
    "Continue working toward the active thread goal.",
    "<heartbeat>",
    "Another language model started to solve this problem",
)


class Message:
    """One thing said or done. `speaker` is one of `records.SPEAKERS`.

    `id` is the one the transcript gave. `typed` means that the transcript confirms a human
    typed it in an interactive main session.
    """

    def __init__(
        self,
        speaker: str,
        text: str,
        *,
        id: str | None = None,
        time: float | None = None,
        data: Data | None = None,
        typed: bool = False,
    ) -> None:
        self.speaker = speaker
        self.text = text
        self.id = id
        self.time = time
        self.data: Data = data or {}
        self.typed = typed
        self.position = ""  # stands in for a missing id
        self.rewinds: tuple[float, float] | None = None  # see `messages.rewind`
        self.restores = False  # the stretch in `rewinds` stands again


class Reader:
    """Reads one file. Subclass this, or `JsonLines`, and name it in its host's `readers`.

    Each row and part is read, or is on the reader's list of bookkeeping, or is given to `unread`.
    """

    host = ""
    version = 0  # raise it when the reader improves, and what it has read is read again
    lasting_ids = True  # whether a long id names the same message in every file
    has_twin = False  # whether its host may keep the same session in another format too

    def __init__(self, path: str, state: ReaderState) -> None:
        self.path = path
        self.state = state
        self.problem = ""  # why some of the conversation could not be read
        state.setdefault("session", os.path.splitext(os.path.basename(path))[0])

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        """Whether the file is in this format. `rows` are its first JSON lines, if it has any."""
        raise NotImplementedError

    def messages(self) -> Iterator[Message]:
        """The messages not yet read. Giving one again is harmless."""
        raise NotImplementedError

    def bookmark(self) -> ReaderState:
        """The state to keep, once every message yielded so far is stored."""
        return self.state.copy()

    def unread(self, kind: str) -> None:
        """Count something that is passed over. `kind` is the host's name for it, never its text."""
        counts = self.state.get("unread", {})
        is_name = re.fullmatch(r"[\w$./-]{1,50}(?: [\w$./-]{1,50}){0,3}", kind, re.ASCII)
        if not is_name or (kind not in counts and len(counts) >= _MAX_UNREAD_KINDS):
            kind = "other"
        self.state["unread"] = {**counts, kind: counts.get(kind, 0) + 1}

    def time_in_twin(self, message: Message) -> float | None:
        """Where the message just read belongs in the session's other record, if that lacks it."""
        return None

    def confirm_typed(self, said: list[Message]) -> None:
        """Set `typed` on the user's messages, for a host that proves it outside the transcript."""

    def whole_text(self) -> str:
        if os.path.getsize(self.path) > MAX_WHOLE:
            raise Invalid(f"A file in this format holds up to {MAX_WHOLE >> 20} MB. Split it.")
        try:
            with open(self.path, encoding="utf-8-sig") as file:
                return file.read()
        except UnicodeDecodeError as error:
            raise Invalid(f"It is not UTF-8 ({error.reason}). Save it as UTF-8 text.") from None


class JsonLines(Reader):
    """Streams a file that grows a row at a time. Subclasses write `read`.

    A tool's call and its result are different rows. `wait` keeps the call until `waited` takes
    it; between reads only its place in the file is kept, and that row is read again.
    """

    strict = False  # whether one line that is not JSON is worth reporting

    def __init__(self, path: str, state: ReaderState) -> None:
        super().__init__(path, state)
        self.offset = 0  # where the row being read starts
        self._waiting: dict[str, tuple[int, Any]] = {}
        self._torn = ""

    def read(self, row: Row) -> Iterable[Message]:
        """A row's messages. Raising, on a row of the wrong shape, reports it and goes on."""
        raise NotImplementedError

    def finish(self) -> Iterable[Message]:
        """Whatever was held back for a look at the next row."""
        return ()

    def unknown(self, row: Row) -> None:
        """Count a row of a type that this reader has never heard of."""
        self.unread(f"row {row.get('type')}")
        self.state["unknown"] = self.state.get("unknown") or _holds_words(row)

    def wait(self, key: str, call: Any) -> None:
        self._waiting[key] = (self.offset, call)
        if len(self._waiting) > _MAX_WAITING:
            del self._waiting[next(iter(self._waiting))]

    def abandoned(self) -> list[Any]:
        """Take every waiting call, once no result can come: it was run all the same."""
        keys = [key for key in self._waiting if key not in self.state.get("queued", ())]
        return [self.waited(key) for key in keys]

    def peek(self, key: str) -> Any:
        return self._waiting.get(key, (0, None))[1]

    def waited(self, key: str) -> Any:
        return self._waiting.pop(key, (0, None))[1]

    def messages(self) -> Iterator[Message]:
        with open_rows(self.path) as file:
            self._resume(file)
            state = self.state
            while line := file.readline(MAX_LINE):
                self.offset = state["offset"]
                found = self._read_line(file, line)
                if found is None:
                    break  # still being written
                for number, message in enumerate(found):
                    message.position = message.position or f"{state['line']}.{number}"
                    state["spoke"] = True
                    yield message
                state["offset"] = file.tell()
                state["line"] += 1
        for message in self.finish():
            state["spoke"] = True
            yield message
        if self._torn and (self.strict or not state.get("spoke")):
            self.problem = self.problem or self._torn
        if state.get("unknown") and not state.get("spoke"):
            self.problem = self.problem or "None of its rows is of a type that quoth knows."

    def bookmark(self) -> ReaderState:
        with open_rows(self.path) as file:
            seal = _seal(file, self.state.get("offset", 0))
        waiting = {key: offset for key, (offset, _) in self._waiting.items()}
        return {**self.state, "seal": seal, "waiting": waiting}

    def _read_line(self, file: BinaryIO, line: bytes) -> list[Message] | None:
        number = self.state["line"]
        if len(line) == MAX_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(MAX_LINE)
            self.unread("overlong line")
            self.problem = f"Line {number} is longer than {MAX_LINE >> 20} MB."
            return []
        try:
            rows = _rows_in(line)
        except (ValueError, RecursionError) as error:
            if line.strip(b"\xef\xbb\xbf \t\r\n") and (self.strict or line.endswith(b"\n")):
                cause = "UTF-8" if isinstance(error, UnicodeError) else "JSON"
                self._torn = self._torn or f"Line {number} is not {cause}."
                if line.endswith(b"\n"):
                    self.unread("damaged line")
            return [] if line.endswith(b"\n") else None
        try:
            return [message for row in rows for message in self.read(row)]
        except MISSHAPEN as error:
            self.unread("misshapen row")
            self.problem = self.problem or f"Line {number} {misshapen(error)}"
            return []

    def _resume(self, file: BinaryIO) -> None:
        state = self.state
        if state.pop("seal", None) != _seal(file, state.get("offset", 0)):  # new, or rewritten
            state.update({"offset": 0, "line": 1, "waiting": {}, "spoke": False, "unknown": False})
            state.update({"unread": {}, "prompts": {}, "beside": {}, "queued": {}})
        before, waiting = state.copy(), state["waiting"]
        for offset in sorted(set(waiting.values())):
            self.offset = file.seek(offset)
            self._read_line(file, file.readline(MAX_LINE))
        self._waiting = {key: call for key, call in self._waiting.items() if key in waiting}
        state.update(before)
        file.seek(state["offset"])


@contextmanager
def open_rows(path: str) -> Iterator[BinaryIO]:
    """A transcript's bytes, unpacked if its name ends in `.zst`, as Codex's older ones do."""
    if not path.endswith(".zst"):
        with open(path, "rb", buffering=1 << 18) as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as packed:
            yield packed  # type: ignore[misc]
    except (zstd.ZstdError, EOFError) as error:
        raise Invalid(f"It cannot be unpacked ({error}).") from None


def note_prompt(state: ReaderState, key: str, time: float) -> None:
    """Keep a place that the user may rewind to."""
    state["prompts"] = dict([*state.get("prompts", {}).items(), (key, time)][-MAX_PROMPTS:])


def _rows_in(line: bytes) -> list[Any]:
    """Usually one. A host that was killed before it ended a line goes on in the same line."""
    try:
        return [json.loads(line)]
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        text, rows, decoder = error.doc, [], json.JSONDecoder()
    while text := text.strip():
        row, end = decoder.raw_decode(text)
        rows.append(row)
        text = text[end:]
    return rows


def misshapen(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"has no {error}."
    return f"is wrong: {error}" if isinstance(error, Invalid) else "has a shape that is not known."


def time_of(value: object) -> float | None:
    """A host's timestamp. A row is worth having without one."""
    try:
        return from_iso(value) if isinstance(value, str) else None
    except Invalid:
        return None


def text_of(content: Any) -> str:
    """The text of a message's content: a string, or parts of which some have text."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = [content] if isinstance(content, dict) else content
    texts = (part if isinstance(part, str) else part.get("text") for part in parts)
    return "\n".join(text for text in texts if text)


def _holds_words(row: Row) -> bool:
    """Whether a row may be conversation, unlike bookkeeping with only ids, names and flags."""
    return any(isinstance(value, dict | list) or " " in str(value) for value in row.values()) or (
        not {"message", "content", "text", "role", "body"}.isdisjoint(row)
    )


def _seal(file: BinaryIO, offset: int) -> str:
    """Tells a file that only grew from one that was rewritten. Too short to guess text from."""
    file.seek(0)
    head = file.read(min(offset, 4096))
    file.seek(max(offset - 4096, 0))
    return derive_id((head + file.read(min(offset, 4096))).hex())[:4]


def is_from_host(text: str) -> bool:
    """Whether a prompt opens as one that the host writes itself."""
    return text.startswith(_HOSTS_WORDING)


def own_words(text: str) -> str:
    """A user row without the blocks that the host wrapped around the prompt."""
    for tag in _ANYWHERE:
        text = without(text, f"<{tag}>", f"</{tag}>")
    start = 0
    while opening := _WRAPPER.match(text, start):
        end = text.find(f"</{opening[1]}>", opening.end())
        if end < 0:
            break
        start = end + len(opening[1]) + 3
    return text[start:].strip()


def is_wrapped(text: str) -> bool:
    """Whether a row is one block with a tag like a host's. Unless it is known to be typed, it
    is kept as a program's, since hosts add new kinds of notice all the time."""
    opening = re.match(r"<([a-z]+(?:[-_][a-z]+)+)[ >]", text)
    return bool(opening and text.endswith(f"</{opening[1]}>"))


def without(text: str, opening: str, closing: str) -> str:
    """Text with every complete block from `opening` to `closing` taken out."""
    kept, start = [], 0
    while (first := text.find(opening, start)) >= 0 and (last := text.find(closing, first)) >= 0:
        kept.append(text[start:first])
        start = last + len(closing)
    return "".join(kept) + text[start:]


def interruption(**fields: Any) -> Message:
    return Message("program", "[interrupted]", data={"interrupted": True}, **fields)

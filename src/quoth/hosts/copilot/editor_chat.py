"""The chats that VS Code saves for each workspace, whether or not any hook ran.

Older versions save one JSON document. Newer ones save a log of changes to the same document.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from itertools import groupby, pairwise
from urllib.parse import unquote, urlsplit

from quoth.hosts.transcripts.messages import aside, question_and_answer, restore, rewind, suffixed
from quoth.hosts.transcripts.reader import MISSHAPEN, Message, Reader, interruption, misshapen
from quoth.hosts.transcripts.tool_steps import task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from quoth.hosts.transcripts.reader import Position, ReaderState, Row

    class _State(ReaderState, total=False):
        last: str  # the id of the last request that was read to its end
        undone: list[str]  # those of `prompts` that were taken back


_WHOLE, _SET, _PUSH, _DELETE = range(4)  # what a line of the log does
_PENDING, _COMPLETE, _CANCELLED, _FAILED, _NEEDS_INPUT = range(5)  # a request's `modelState`
_DENIED, _SKIPPED = 0, 5  # a call's `isConfirmed`
_NOT_TYPED = (
    *("isSystemInitiated", "origin", "confirmation"),
    *("hiddenFromTranscript", "requestHiddenFromTranscript"),
)
_IN_DIALOGS = {"question", "answer", "aside"}
_FEEDBACK = "said"  # ends the id of what the user said of a plan
_LOCAL = ("file",)  # a folder on another machine is no project here, whatever its path
_PROSE = (None, "markdownContent", "markdownVuln", "inlineReference")
_EDITS = ("textEditGroup", "notebookEditGroup", "externalEdit")
# Each only repeats the call that it serves.
_INNER_TOOLS = ("vscode_get_terminal_confirmation", "vscode_fetchWebPage_internal")
_BOOKKEEPING = """autoModeResolution clearToPreviousToolInvocation codeblockUri command confirmation
    disabledClaudeHooks elicitationSerialized extensions hook info mcpServersStarting multiDiffData
    prepareToolInvocation progressMessage progressTask progressTaskSerialized pullRequest
    systemNotification thinking treeData undoStop warning""".split()  # noqa: SIM905


class EditorChat(Reader):
    host = "copilot"
    has_twin = True
    state: _State
    _request: Row  # the one being read

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        if rows and rows[0].get("kind") == _WHOLE:
            return isinstance(rows[0].get("v"), dict) and "requests" in rows[0]["v"]
        if not path.lower().endswith(".json"):
            return False
        with open(path, "rb") as file:
            return b'"responderUsername"' in file.read(4096)

    def messages(self) -> Iterator[Message]:
        state, (chat, ever) = self.state, self._document()
        state["session"] = chat.get("sessionId") or state["session"]
        state["folder"] = _path(chat.get("workingDirectory"), _LOCAL) or self._workspace()
        # One that was undone stays in the file until the next is sent, and may be redone.
        requests = [r for r in chat["requests"] if not _is_undone(r)]
        yield from self._changes_of_mind(requests, ever)
        ids = [request.get("requestId") for request in requests]
        start = ids.index(state["last"]) + 1 if state.get("last", "") in ids else 0
        if not start:
            state["unread"] = {}
        for number, request in enumerate(requests[start:], start):
            self._request = request
            is_over = number + 1 < len(requests) or _is_over(request)
            id = request.get("requestId") or f"#{number}"
            time = _seconds(request.get("timestamp") or chat.get("creationDate"))
            try:
                yield _prompt(request, {"id": id, "time": time})
                if is_over:  # until then, its words may still change
                    yield from self._response(request, {"id": id, "time": time})
                elif _state_of(request) not in (None, _PENDING, _NEEDS_INPUT):
                    self.problem = self.problem or (
                        f"Request {number + 1} has a `modelState` that quoth does not know, "
                        "so its reply was not read."
                    )
            except MISSHAPEN as error:
                self.unread("misshapen request")
                self.problem = self.problem or f"Request {number + 1} {misshapen(error)}"
            if is_over:
                state["last"] = id

    def time_in_twin(self, message: Message) -> float | None:
        """The record for hooks has only prompts, replies and calls.

        A dialog has no time of its own. Midway through its request, it follows the prompt there.
        """
        if message.rewinds:
            return message.time
        if not ((message.id or "").endswith(_FEEDBACK) or message.data.keys() & _IN_DIALOGS):
            return None
        ended = _seconds((self._request.get("modelState") or {}).get("completedAt"))
        return (message.time + ended) / 2 if message.time and ended else message.time

    def _document(self) -> tuple[Row, dict[str, float]]:
        """The chat as it stands, and when each request that it is known to have held was sent."""
        text = self.whole_text()
        if self.path.lower().endswith(".json"):
            document: Row = json.loads(text)
            return document, _times(document["requests"])
        *lines, unfinished = text.split("\n")
        with suppress(ValueError):
            lines += [unfinished] if json.loads(unfinished) else []
        document = {"requests": []}
        ever: dict[str, float] = {}
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    document = _changed(document, change := json.loads(line))
                    if change.get("k") in (None, ["requests"]):
                        ever |= _times(document["requests"])
                    elif _adds_text_elsewhere(change):
                        self.problem = self.problem or (
                            f"Line {number} puts messages under a key that quoth does not know, "
                            "so they were not read."
                        )
            except MISSHAPEN:  # later changes may build on this one
                self.problem = f"Line {number} is damaged, and nothing after it was read."
                break
        return document, ever

    def _workspace(self) -> str | None:
        """The folder that was open, unless that was several or on another machine."""
        beside = os.path.join(os.path.dirname(os.path.dirname(self.path)), "workspace.json")
        with suppress(OSError, *MISSHAPEN), open(beside, encoding="utf-8") as file:
            return _path(json.load(file).get("folder"), _LOCAL)
        return None

    def _changes_of_mind(self, requests: list[Row], ever: dict[str, float]) -> Iterator[Message]:
        """A rewind for each request that has gone, and the reverse for one that is back."""
        if self.problem:
            return
        state, now = self.state, _times(requests)
        known, undone = state.get("prompts", {}) | ever | now, state.get("undone", [])
        state["prompts"], state["undone"] = known, [id for id in known if id not in now]
        starts = [*sorted(known.items(), key=lambda item: item[1]), ("", self._end(known))]
        for (id, since), (_, until) in pairwise(starts):
            if id in now and id in undone:
                yield restore(since, until)
            elif id not in now and id not in undone:
                yield rewind(since, until)

    def _end(self, known: dict[str, float]) -> float:
        return max(os.path.getmtime(self.path), *known.values(), 0) + 0.001

    def _response(self, request: Row, asked: Position) -> Iterator[Message]:
        parts = [part for part in request.get("response") or () if not _is_bookkeeping(part)]
        groups = groupby(enumerate(parts), lambda item: item[1].get("kind") in _PROSE)
        latest = asked
        for is_prose, group in groups:
            numbered = list(group)
            if is_prose:
                text = _prose(part for _, part in numbered)
                yield Message("assistant", text, **suffixed(latest, str(numbered[0][0])))
                continue
            for number, part in numbered:
                ran = (part.get("toolSpecificData") or {}).get("terminalCommandState") or {}
                time = max(latest["time"] or 0, _seconds(ran.get("timestamp")) or 0)
                latest = {"id": asked["id"], "time": time or None}
                yield from self._part(part, suffixed(latest, str(number)))
        metadata = (request.get("result") or {}).get("metadata") or {}
        for number, summary in enumerate(metadata.get("summaries") or [metadata.get("summary")]):
            if summary:
                yield aside("summary", summary["text"], suffixed(latest, f"summary{number}"))
        if request.get("isCanceled") or _state_of(request) == _CANCELLED:
            yield interruption(**suffixed(latest, "stop"))

    def _part(self, part: Row, position: Position) -> Iterable[Message]:
        match part["kind"]:
            case "toolInvocationSerialized":
                return _step(part, position)
            case "questionCarousel":
                return _answers(part, position)
            case "planReview":
                verdict = part.get("data") or {}
                approved = "action" in verdict and not verdict["rejected"] if verdict else None
                said = verdict.get("feedbackOverall") or verdict.get("feedback") or ""
                plan = aside("plan", part["content"], position, approved=approved)
                return [plan, Message("user", said, **suffixed(position, _FEEDBACK))]
            case "workspaceEdit":
                return _edit(
                    [e.get("newResource") or e["oldResource"] for e in part["edits"]], position
                )
            case kind if kind in _EDITS:
                return _edit([part["uri"]], position)
        self.unread(f"part {part['kind']}")
        return ()


def _changed(document: Row, change: Row) -> Row:
    """The document after one line of the log."""
    if change["kind"] == _WHOLE:
        whole: Row = change["v"]
        return whole
    *way, key = change["k"]
    holder: Any = document
    for step in way:
        holder = holder[step]
    if change["kind"] == _PUSH:
        items = (holder.get(key) if isinstance(holder, dict) else holder[key]) or []
        holder[key] = items[: change.get("i")] + (change.get("v") or [])
    elif change["kind"] in (_SET, _DELETE):
        holder[key] = change.get("v")
    else:
        raise ValueError(change["kind"])
    return document


def _adds_text_elsewhere(change: Row) -> bool:
    """Whether a line adds requests, or parts of a reply, where neither is looked for."""
    way, added = change["k"], change.get("v") if change["kind"] == _PUSH else None
    items = [item for item in added or () if isinstance(item, dict)]
    is_beside_reply = len(way) == 3 and way[0] == "requests" and way[2] != "response"
    return any(
        item.keys() >= {"requestId", "message"}
        or (is_beside_reply and item.get("kind") in _PROSE and "value" in item)
        for item in items
    )


def _times(requests: list[Row]) -> dict[str, float]:
    return {r["requestId"]: _seconds(r["timestamp"]) or 0 for r in requests if "timestamp" in r}


def _is_undone(request: Row) -> bool:
    undo = request.get("shouldBeRemovedOnSend")
    return bool(request.get("isHidden") or (undo and not undo.get("afterUndoStop")))


def _is_over(request: Row) -> bool:
    return _state_of(request) in (None, _COMPLETE, _CANCELLED, _FAILED) and bool(
        _state_of(request) or request.get("result") or request.get("isCanceled")
    )


def _state_of(request: Row) -> int | None:
    state: int | None = (request.get("modelState") or {}).get("value")
    return state


def _is_bookkeeping(part: Row) -> bool:
    return part.get("kind") in _BOOKKEEPING or part.get("toolId") in _INNER_TOOLS


def _prompt(request: Row, position: Position) -> Message:
    """Its text is what the user saw. What a command or a prompt file expands to is not in it."""
    text = _text(request["message"], "text")
    if any(map(request.get, _NOT_TYPED)):
        return Message("program", text, **position)
    is_command = re.match(r"(?:@[\w.-]+ )?/[\w.:-]+(?:\s|$)", text)
    return Message("user", text, data={"slash": True} if is_command else None, **position)


def _prose(parts: Iterable[Row]) -> str:
    pieces = []
    for part in parts:
        if named := part.get("inlineReference"):
            path = _path(named.get("uri") or named) or ""
            pieces.append(f"`{part.get('name') or named.get('name') or os.path.basename(path)}`")
        else:
            pieces.append(_text(part.get("content") or part, "value"))
    text = "".join(pieces)
    # An edit stands in a code block, which leaves a fence on each side of it.
    text = re.sub(r"(?m)^(`{3,})\w*\s*\1$", "", text)
    return re.sub(r"\A\s*`{3,}\s*\n|\n`{3,}\w*\s*\Z", "", text) if _has_loose_fence(text) else text


def _has_loose_fence(text: str) -> bool:
    return len(re.findall(r"(?m)^`{3,}", text)) % 2 == 1 or text.lstrip().startswith("```\n\n")


def _step(call: Row, position: Position) -> list[Message]:
    given, details = call.get("toolSpecificData") or {}, call.get("resultDetails")
    line, confirmed = given.get("commandLine") or {}, call.get("isConfirmed")
    command = line.get("userEdited") or line.get("original") or given.get("command")
    code = (given.get("terminalCommandState") or {}).get("exitCode")
    if confirmed is False or (
        isinstance(confirmed, dict) and confirmed["type"] in (_DENIED, _SKIPPED)
    ):
        outcome = "denied"
    elif code or (isinstance(details, dict) and details.get("isError")):
        outcome = "failed"
    else:
        outcome = "" if command and code is None else "ok"
    told = call.get("pastTenseMessage") or call.get("invocationMessage")
    files = list((told.get("uris") or {}).values()) if isinstance(told, dict) else []
    return tool_step(
        call.get("toolId", "tool").removeprefix("copilot_"),
        outcome=outcome,
        command=command,
        path=_path(files[0]) if len(files) == 1 else None,
        output=(given.get("terminalCommandOutput") or {}).get("text", ""),
        tasks=task_list(given.get("todoList"), "title"),
        **position,
    )


def _edit(uris: Iterable[object], position: Position) -> list[Message]:
    changed = list(filter(None, map(_path, uris)))
    return tool_step("edit", outcome="ok", changed=changed, **position)


def _answers(part: Row, position: Position) -> Iterator[Message]:
    speaker = "program" if part.get("autoReply") else "user"
    for number, question in enumerate(part["questions"]):
        labels = {str(option["value"]): option["label"] for option in question.get("options") or ()}
        answer = (part.get("data") or {}).get(question["id"])
        given: Row = answer if isinstance(answer, dict) else {"freeformValue": answer}
        values = [*given.get("selectedValues", ()), given.get("selectedValue")]
        answers = [labels.get(str(value), str(value)) for value in values if value is not None]
        answers += [str(given["freeformValue"])] if given.get("freeformValue") else []
        asked = {
            "question": _text(question.get("message") or question["title"], "value"),
            "options": [{"label": label} for label in labels.values()],
        }
        yield from question_and_answer(asked, answers, suffixed(position, f"q{number}"), speaker)


def _text(value: Any, field: str) -> str:
    text: str = value if isinstance(value, str) else value[field]
    return text


def _seconds(milliseconds: float | None) -> float | None:
    return milliseconds / 1000 if milliseconds else None


def _path(uri: Any, schemes: tuple[str, ...] = ("file", "vscode-remote")) -> str | None:
    """Of a file, given as text or in parts."""
    if isinstance(uri, str):
        parts = urlsplit(uri)
        uri = {"scheme": parts.scheme, "path": unquote(parts.path)}
    if not isinstance(uri, dict) or uri.get("scheme") not in schemes:
        return None
    path: str = uri["path"]
    return os.path.normpath(path[1:] if re.match(r"/[A-Za-z]:", path) else path)

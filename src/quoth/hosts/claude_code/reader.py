"""Claude Code: `~/.claude/projects/SLUG/SESSION.jsonl`, and its subagents' files."""

from __future__ import annotations

import re

from quoth.hosts.claude_code.mid_turn import MidTurn
from quoth.hosts.transcripts.messages import aside, question_and_answer, rewind, suffixed
from quoth.hosts.transcripts.reader import (
    MAX_PROMPTS,
    JsonLines,
    Message,
    interruption,
    is_from_host,
    is_wrapped,
    own_words,
    text_of,
    time_of,
)
from quoth.hosts.transcripts.tool_steps import task, task_list, tool_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypedDict

    from quoth.hosts.transcripts.reader import Position, ReaderState, Row
    from quoth.ledger.payloads import Data, TaskChange

    class _Subject(TypedDict):
        """What a call was given, as `tool_step` takes it."""

        command: str | None
        path: str | None
        arguments: Row


_EDITORS = ("claude-vscode", "claude-desktop")
_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_REFUSALS = ("The user doesn't want to", "Claude requested permissions", "Permission to use")
_OBJECTION = "To tell you how to proceed, the user said:\n"
_SUMMARY = "This session is being continued from a previous conversation"
_MEMORY_FILE = r"/(?:projects/\w?-[^/]*/memory|\.claude/agent-memory[^/]*)/"

# What Claude Code writes that holds nothing of the conversation. Anything else is unread.
_IGNORED_ROWS = frozenset(
    """agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    api-request-shape atis-latch attribution-snapshot bridge-session call-started
    content-replacement cost-state custom-title file-history-delta file-history-snapshot
    last-prompt mode permission-mode pr-link progress summary tag tools-used worktree-state
    """.split()  # noqa: SIM905
)
# Subtypes of `system` rows. Early versions gave none.
_IGNORED_NOTICES = frozenset(
    """None agents_killed api_error api_metrics bridge_status compact_boundary informational
    local_command memory_saved microcompact_boundary permission_retry scheduled_task_fire
    stop_hook_summary turn_duration""".split()  # noqa: SIM905
)
# Context that the host adds for the model: files, reminders, listings and hooks' output.
_IGNORED_ATTACHMENTS = frozenset(
    """agent_listing_delta agent_mention already_read_file async_hook_response auto_mode
    auto_mode_exit budget_usd command_permissions compact_file_reference companion_intro date
    date_change deferred_tools_delta diagnostics directory dynamic_skill edited_image_file
    edited_text_file environment file goal_status hook_additional_context hook_blocking_error
    hook_cancelled hook_error_during_execution hook_non_blocking_error hook_permission_decision
    hook_stopped_continuation hook_success hook_system_message instructions invoked_skills
    max_turns_reached mcp_instructions_delta mcp_resource model nested_memory opened_file_in_ide
    output_style pdf_reference plan_file_reference plan_mode plan_mode_exit plan_mode_reentry
    prompt_snapshot relevant_memories remote_session_change selected_lines_in_ide session_context
    skill_listing structured_output task_reminder task_status todo_reminder token_usage
    total_tokens_reminder ultra_effort_enter ultra_effort_exit ultrathink_effort
    workflow_keyword_request""".split()  # noqa: SIM905
)
# Blocks of a message: those that are read, and those that hold no words to keep.
_IGNORED_BLOCKS = frozenset(
    "text tool_use tool_result thinking redacted_thinking image document".split()  # noqa: SIM905
)

_MAX_BESIDE = 32


class ClaudeCode(JsonLines):
    host = "claude-code"
    version = 1

    def __init__(self, path: str, state: ReaderState) -> None:
        super().__init__(path, state)
        self._mid_turn = MidTurn(self)
        self._last_prompt: str | None = None  # its row's id

    @staticmethod
    def recognises(path: str, rows: list[Row]) -> bool:
        return any(
            str(row.get("type")) in {*_IGNORED_ROWS, "attachment", "queue-operation"}
            or ("type" in row and ("sessionId" in row or "parentUuid" in row))
            or (row.get("type") in ("user", "assistant") and "message" in row)
            for row in rows
        )

    def read(self, row: Row) -> Iterator[Message]:
        type = row.get("type")
        if type in ("user", "assistant"):
            self._note(row)
            yield from self._user(row) if type == "user" else self._assistant(row)
        elif type == "attachment":
            yield from self._attachment(row, row["attachment"])
        elif type == "queue-operation":
            self._mid_turn.note(row)
            self.state["dequeued"] = row["operation"] == "dequeue"
        elif type == "system":
            yield from self._system(row)
        elif type not in _IGNORED_ROWS:
            if isinstance(row.get("message"), dict) and "uuid" in row and "role" in row["message"]:
                raise ValueError("a message of an unknown type")
            self.unknown(row)
        if self.state.get("prompts") and row.get("uuid") != self._last_prompt:
            follow(self.state, row)

    def _attachment(self, row: Row, attachment: Row) -> Iterator[Message]:
        type = attachment.get("type")
        if type == "queued_command":
            if attachment.get("commandMode", "prompt") == "prompt":
                self._note(row)
                self._mid_turn.has_own_row(text := text_of(attachment["prompt"]))
                yield from self._prompt({**row, **attachment}, text)
        elif type not in _IGNORED_ATTACHMENTS:
            self.unread(f"attachment {type}")

    def _system(self, row: Row) -> Iterator[Message]:
        subtype = str(row.get("subtype"))
        if subtype == "away_summary":
            self._note(row)
            text = row["content"].removesuffix("(disable recaps in /config)")
            yield aside("recap", text, _position(row))
        elif subtype not in _IGNORED_NOTICES:
            self.unread(f"system {subtype}")

    def _note(self, row: Row) -> None:
        state = self.state
        state["session"] = str(row.get("sessionId") or state["session"])
        state["folder"] = state.get("folder") or row.get("cwd")
        state["branch"] = row.get("gitBranch") or state.get("branch")
        state["subagent"] = str(row.get("agentId", "")) or "1" if row.get("isSidechain") else None
        if entrypoint := row.get("entrypoint"):
            state["automated"] = entrypoint.startswith(("sdk", "mcp")) or "action" in entrypoint

    def _note_driver(self, row: Row) -> None:
        """Versions that name no entry point still show a headless run, by how its prompts arrive.

        At a terminal, only a message typed mid-turn comes out of the queue, so never the first.
        An editor's does, but as blocks, or inside its own tags.
        """
        state, content = self.state, row["message"]["content"]
        dequeued = state.pop("dequeued", False)
        is_bare = isinstance(content, str) and not content.lstrip().startswith("<")
        if row.get("entrypoint") or row.get("isSidechain") or not is_bare:
            return
        if not state.get("spoke"):
            state["automated"] = dequeued
        elif not dequeued and not is_from_host(content):  # a person has resumed it
            state["automated"] = False

    def _assistant(self, row: Row) -> Iterator[Message]:
        yield from self._handed_over(row)
        content = row["message"]["content"]
        for block in self._blocks(content):
            if block["type"] == "tool_use":
                self.wait(block["id"], {**block, "timestamp": row.get("timestamp")})
        if text := text_of(content):
            from_host = row["message"].get("model") == "<synthetic>" or row.get("isApiErrorMessage")
            yield Message("program" if from_host else "assistant", text, **_position(row))

    def _handed_over(self, row: Row) -> Iterator[Message]:
        if self.state.get("queued"):
            for queued, text in self._mid_turn.handed_before(time_of(row.get("timestamp"))):
                yield from self._prompt(queued, text)

    def _unanswered(self) -> Iterator[Message]:
        """The calls that still had no result when the user's next prompt came."""
        for call in self.abandoned():
            name, given = call["name"], call.get("input") or {}
            position = _position({"uuid": call["id"], "timestamp": call["timestamp"]})
            yield from tool_step(name, outcome="", **_subject(name, given), **position)
            if name == "AskUserQuestion":
                yield from self._questions({}, given, {}, position)
            elif name == "ExitPlanMode":
                yield _plan(given, {}, "", position)

    def _blocks(self, content: Any) -> list[Row]:
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
        for block in blocks:
            if block["type"] not in _IGNORED_BLOCKS:
                self.unread(f"block {block['type']}")
        return blocks

    def _user(self, row: Row) -> Iterator[Message]:
        blocks = self._blocks(row["message"]["content"])
        results = [block for block in blocks if block["type"] == "tool_result"]
        for number, result in enumerate(results):
            yield from self._result(row, result, f".{number}" if number else "")
        texts = [block["text"] for block in blocks if block["type"] == "text"]
        if any(text.startswith("[Request interrupted by user") for text in texts):
            yield interruption(**_position(row, ".stop"))
            texts = [text for text in texts if not text.startswith("[Request interrupted by")]
        if not texts or row.get("isMeta"):  # such as a skill's body
            return
        if results:  # the user can add some words when they allow a call
            if said := [text for text in texts if not is_from_host(text.lstrip())]:
                yield from self._prompt({**row, "promptSource": None}, *said, suffix=".with")
        else:
            for text in texts:
                self._mid_turn.has_own_row(text)
            self._note_driver(row)
            found = list(self._prompt(row, *texts))
            if found and found[0].speaker == "user":
                yield from self._handed_over(row)
                self._mid_turn.turn_starts()
                yield from self._unanswered()
                yield from note_prompt(self.state, row, found[0].time)
                self._last_prompt = row.get("uuid")
            yield from found

    def _prompt(self, row: Row, *texts: str, suffix: str = "") -> Iterator[Message]:
        position, by_human = _position(row, suffix), self._by_human(row)
        first = texts[0].lstrip()
        if first.startswith(("<command-name>", "<command-message>")):
            # A command's arguments are the user's; what it expands to is not.
            name, arguments = _inside(first, "command-name"), _inside(first, "command-args")
            if name:
                speaker = "user" if by_human else "program"
                yield Message(speaker, f"{name} {arguments}", data={"slash": True}, **position)
        elif first.startswith("<bash-input>"):
            yield from tool_step(
                "shell", command=_inside(first, "bash-input"), outcome="", **position
            )
        elif row.get("isCompactSummary") or first.startswith(_SUMMARY):
            text = "\n".join(texts).strip()
            yield aside(
                "summary", text.partition("\n")[2] or text, position
            )  # less the host's line
        elif is_from_host(first) or row.get("planContent"):
            data: Data = {"plan": True} if first.startswith("Implement the") else {"notice": True}
            yield Message("program", "\n".join(texts), data=data, **position)
        elif text := "\n".join(filter(None, map(own_words, texts))):
            typed = by_human and _confirmed(row)
            speaker = "user" if typed or (by_human and not is_wrapped(text)) else "program"
            yield Message(speaker, text, typed=typed, **position)

    def _by_human(self, row: Row) -> bool:
        origin = row.get("origin") or {}
        return not (
            self.state.get("automated")
            or row.get("isSidechain")
            or row.get("isMeta")
            or row.get("isCompactSummary")
            or row.get("isVisibleInTranscriptOnly")
            or origin.get("kind", "human") != "human"
            or row.get("promptSource") == "system"
            or (
                row.get("entrypoint") not in _EDITORS
                and (row.get("promptSource") == "sdk" or row.get("turnOrigin", "human") != "human")
            )
        )

    def _result(self, row: Row, result: Row, suffix: str) -> Iterator[Message]:
        call = self.waited(result.get("tool_use_id", ""))
        if not call:
            return
        name, given = call["name"], call.get("input") or {}
        output, failed = text_of(result.get("content")), result.get("is_error")
        refused = failed and (output.startswith(_REFUSALS) or "requires approval" in output[:200])
        subject = _subject(name, given)
        path = subject["path"]
        unfinished = given.get("run_in_background") and not failed
        yield from tool_step(
            name,
            **subject,
            output=output,
            outcome="denied" if refused else "failed" if failed else "" if unfinished else "ok",
            changed=[path] if name in _EDITS and path else (),
            tasks=_tasks(name, given, output),
            **_position(row, suffix),
        )
        position, details = _position(row, suffix), row.get("toolUseResult")
        details = details if isinstance(details, dict) else {}
        if name == "AskUserQuestion" and not failed and "answers" not in details:
            self.unread("answer to AskUserQuestion")
        if name == "AskUserQuestion" and (refused or not failed):
            yield from self._questions(row, given, details, position)
        elif name == "ExitPlanMode":
            yield _plan(given, details, output, position)
        elif name in _EDITS and not failed and re.search(_MEMORY_FILE, _slashed(path)):
            yield aside("memory", _written(given), suffixed(position, "memory"))
        if refused and _OBJECTION in output:
            said = output.partition(_OBJECTION)[2].partition("\n\nNote: The user's next")[0]
            yield from self._prompt({**row, "promptSource": None}, said, suffix=f"{suffix}.said")

    def _questions(
        self, row: Row, given: Row, details: Row, position: Position
    ) -> Iterator[Message]:
        speaker = "user" if self._by_human({**row, "promptSource": None}) else "program"
        answers, notes = details.get("answers") or {}, details.get("annotations") or {}
        for number, question in enumerate(given.get("questions") or ()):
            asked = question["question"]
            answer = answers.get(asked) or []
            said = [answer] if isinstance(answer, str) else list(answer)
            said.append(notes.get(asked, {}).get("notes") or "")
            yield from question_and_answer(
                question, said, suffixed(position, f"q{number}"), speaker
            )


def _subject(name: str, given: Row) -> _Subject:
    return {
        "command": given.get("command") if name in ("Bash", "PowerShell") else None,
        "path": given.get("file_path") or given.get("notebook_path") or given.get("path"),
        "arguments": given,
    }


def _plan(given: Row, details: Row, output: str, position: Position) -> Message:
    """A bare refusal says nothing: the host also writes one to start on the plan afresh."""
    approved = output.startswith("User has approved")
    return aside(
        "plan",
        str(details.get("plan") or given.get("plan") or ""),  # the user may have edited it
        suffixed(position, "plan"),
        approved=approved if approved or _OBJECTION in output else None,
    )


def _written(given: Row) -> str:
    edits = [given, *(given.get("edits") or ())]
    return "\n\n".join(filter(None, (e.get("content") or e.get("new_string") for e in edits)))


def _position(row: Row, suffix: str = "") -> Position:
    return {"id": row.get("uuid") and row["uuid"] + suffix, "time": time_of(row.get("timestamp"))}


def _slashed(path: object) -> str:
    return str(path).replace("\\", "/")


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _confirmed(row: Row) -> bool:
    """Older versions do not mark a prompt that the model scheduled, so they confirm nothing."""
    if row.get("entrypoint") in _EDITORS:
        return bool(row.get("promptSource") or row.get("origin"))
    return row.get("entrypoint") == "cli" and bool(
        row.get("promptSource") == "typed" or row.get("origin")
    )


def _tasks(name: str, given: Row, output: str) -> TaskChange | None:
    if name == "TodoWrite":
        return task_list(given.get("todos"), "content")
    if name == "TaskCreate" and (number := re.match(r"Task #(\w+)", output)):
        return task(number[1], given.get("subject"), "pending")
    if name == "TaskUpdate":
        return task(str(given.get("taskId")), given.get("subject"), given.get("status"))
    return None


# Finding rewinds. No row says so: the next prompt descends from where an earlier one did.


def follow(state: ReaderState, row: Row) -> None:
    """Note a row that branches off beside a prompt, as a notice between a rewind and a prompt."""
    if "parentUuid" in row and "uuid" in row and row.get("type") != "assistant":
        fork = _fork(state, row)
        if fork in state.get("prompts", ()):
            beside = [*state.get("beside", {}).items(), (_short(row["uuid"]), fork)]
            state["beside"] = dict(beside[-_MAX_BESIDE:])


def note_prompt(state: ReaderState, row: Row, time: float | None) -> list[Message]:
    """Note a prompt of the user's. Returns the rewind that it shows, if any."""
    if "parentUuid" not in row or not time:
        return []
    prompts, fork = state.get("prompts", {}), _fork(state, row)
    if time <= max(prompts.values(), default=0):  # a copy of an earlier row
        return []
    since = prompts.get(fork)
    standing = [(key, at) for key, at in prompts.items() if not since or at < since]
    state["prompts"] = dict([*standing, (fork, time)][-MAX_PROMPTS:])
    state["beside"] = {}
    return [rewind(since, time)] if since else []


def _fork(state: ReaderState, row: Row) -> str:
    parent = _short(row["parentUuid"])
    return state.get("beside", {}).get(parent, parent)


def _short(uuid: object) -> str:
    return str(uuid)[-12:]

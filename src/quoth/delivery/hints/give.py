"""Putting a hint together at a prompt or a tool call, for a hook. It imports nothing heavy."""

from __future__ import annotations

import os
import time

from quoth.delivery.hints.hint import Hint
from quoth.errors import Unavailable
from quoth.hosts.transcripts.reader import is_from_host, own_words
from quoth.ledger.kinds import LESSONS
from quoth.ledger.store import digests, hints
from quoth.recall import timely
from quoth.system import worker_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NotRequired, TypedDict

    from quoth.access.context import Context
    from quoth.hosts.dialect import HookEvent
    from quoth.ledger.store.jobs import JobArguments

    class Step(TypedDict):
        action: str
        text: str
        paths: list[str]
        output: str
        failed: bool

    class HintRequest(TypedDict):
        view: list[int]
        session: str
        branch: str | None
        room: int
        place: JobArguments
        transcript: str | None
        prompt: NotRequired[str]
        step: NotRequired[Step]
        anchored: NotRequired[list[str]]  # the ids of the lessons on the step's files

    class Quote(TypedDict):
        turn: str
        start: int
        end: int
        reason: str
        note: str  # a label for its line, such as that its file has changed

    class Choice(TypedDict):
        lessons: dict[str, str]  # id: why
        quotes: list[Quote]


ANCHORED = "its anchor"  # a reason
_NOTHING: Choice = {"lessons": {}, "quotes": []}
_READ = 6000  # characters of a prompt, and of each end of an output
_PRINTERS = ("cat", "sed", "nl", "head", "tail", "bat")
_MOST_PRINTED = 5
_PROMPT_SECONDS, _STEP_SECONDS = 2.5, 0.5  # for an answer; a new worker has its model to load
# A model takes longer than this over its first word, and a prompt after a pause needs hints most.
_START_SECONDS = 1.0


def at_prompt(ctx: Context, prompt: str, room: int, transcript: str | None = None) -> Hint:
    hint, said = Hint(ctx, "prompt", "", room), own_words(prompt)
    is_plan = said.startswith("Implement the following plan")
    if not ctx.session or not said or (is_from_host(said) and not is_plan):
        return hint
    if ctx.config["recall.prompts"]:
        # By the time its command runs, the agent has settled how it does a chore.
        if ctx.config["hints.chores"] and len(said) < 500:
            from quoth.learning.chores import chores_asked

            hint.add_chores(chores_asked(said), said)
        hint.add_choice(_choice(ctx, hint, transcript, prompt=said[:_READ]))
    elif any(ctx.config[f"hints.{occasion}"] for occasion in ("files", "commands", "errors")):
        hint.room = 0  # it only opens an exchange, for the hints at its tool calls
        _choice(ctx, hint, transcript, prompt=said[:_READ])
    return hint


def before_tool(ctx: Context, event: HookEvent, room: int) -> Hint:
    """At a file, a search or a chore."""
    if event.action == "shell":
        from quoth.learning.chores import chores_run

        chores = chores_run(event.command) if ctx.config["hints.chores"] else []
        hint = Hint(ctx, "chore", ", ".join(chores), room, event.subagent)
        hint.add_chores(chores)
        return hint
    occasion = "file" if event.paths else "command"
    hint = Hint(ctx, occasion, _relative(ctx, event.paths) or event.tool, room, event.subagent)
    if ctx.config[f"hints.{occasion}s"]:
        lessons = _add_anchored(ctx, hint, event.paths, event.topic, ranks=_is_known(ctx, event))
        _add_step(ctx, hint, event, lessons, failed=False)
    return hint


def after_command(ctx: Context, event: HookEvent, room: int) -> Hint:
    """At an error, or at what a command has brought to light."""
    from quoth.delivery.hints.cued import about_error

    hint = Hint(ctx, "error" if event.failed else "command", "", room, event.subagent)
    if ctx.config["hints.errors"] and event.output and _may_have_failed(event):
        known = about_error(ctx, hint.view, event.command, event.output)
        if hint.add_memories(known, "the same error"):
            hint.logged.occasion = "error"
    is_wanted = ctx.config[f"hints.{hint.logged.occasion}s"]
    paths = _printed(event) if ctx.config["hints.files"] else []
    lessons = _add_anchored(ctx, hint, paths, "", ranks=is_wanted and _is_known(ctx, event))
    if is_wanted:
        _add_step(ctx, hint, event, lessons, failed=bool(event.failed))
    is_at_file = any(part.reason == ANCHORED for part in hint.logged.parts)
    if is_at_file and hint.logged.occasion == "command":
        hint.logged.occasion, hint.logged.cue = "file", _relative(ctx, paths)
    elif hint.logged.parts:
        hint.logged.cue = _program(event.command)
    return hint


def _program(command: str) -> str:
    """The one that does the line's work, and not a `cd` or an `echo` before it."""
    from quoth.capture.experiences.matching import actions

    program = os.path.basename("".join([*actions(command), command.split()][0][:1]))
    return program[:30] if program.replace("-", "").isalnum() else ""  # not `TOKEN=...`


def _add_anchored(
    ctx: Context, hint: Hint, paths: Sequence[str], code: str, *, ranks: bool
) -> list[str]:
    """Add the memories on these files. If the worker `ranks` lessons, their ids are returned."""
    if not paths:
        return []
    from quoth.delivery.hints.cued import about_files, is_cued_lesson

    found = about_files(ctx, hint.view, paths, code)
    lessons = [memory.id for memory in found if ranks and is_cued_lesson(ctx, memory)]
    hint.add_memories([memory for memory in found if memory.id not in lessons], ANCHORED)
    return lessons


def _is_known(ctx: Context, event: HookEvent) -> bool:
    """Whether the task is, which a subagent's is not."""
    return bool(ctx.session) and not event.subagent


def _printed(event: HookEvent) -> list[str]:
    """The files that a command has shown. Codex has no other way to read one."""
    from quoth.system import shell

    named = [
        os.path.normpath(os.path.join(event.folder, each.folder, word))
        for each in shell.commands(event.command[:_READ])
        if each.run[0] in _PRINTERS
        for word in each.run[1:]
    ]
    return list(filter(os.path.isfile, named))[:_MOST_PRINTED]


def _may_have_failed(event: HookEvent) -> bool:
    """After a pipe, the exit code is the last program's."""
    return event.failed is not False or "|" in event.command


def _relative(ctx: Context, paths: Sequence[str]) -> str:
    root = os.path.join(ctx.place.root, "") if ctx.place else "\0"
    return "".join(p[len(root) :] if p.startswith(root) else os.path.basename(p) for p in paths[:1])


def _add_step(
    ctx: Context, hint: Hint, event: HookEvent, anchored: list[str], *, failed: bool
) -> None:
    if not _is_known(ctx, event):
        return
    output = event.output if event.action == "shell" else ""
    step: Step = {
        "action": event.action,
        "text": f"{event.command[:_READ]}\n{event.topic}",
        "paths": list(event.paths),
        "output": output[:_READ] + output[_READ:][-_READ:],
        "failed": failed,
    }
    hint.add_choice(_choice(ctx, hint, event.transcript, step=step, anchored=anchored))


def _choice(
    ctx: Context,
    hint: Hint,
    transcript: str | None,
    *,
    prompt: str = "",
    step: Step | None = None,
    anchored: Sequence[str] = (),
) -> Choice:
    db, view = ctx.db, hint.view
    if (step and not hint.room) or not (
        digests.exist(db, view) or hints.cued_lessons(db, view, LESSONS, 1)
    ):
        return _NOTHING
    request: HintRequest = {
        "view": hint.view,
        "session": ctx.session or "",
        "branch": ctx.branch,
        "room": hint.room,
        "place": ctx.job_arguments(),
        "transcript": transcript and os.path.realpath(transcript),
    }
    if step:
        request["step"], request["anchored"] = step, list(anchored)
    else:
        request["prompt"] = prompt
    if not ctx.config["worker.enabled"] or ctx.db.dialect != "sqlite":
        from quoth.delivery.hints.engine import answer

        return answer(ctx, request)
    return _ask_worker(ctx, request, time.monotonic() + (0 if step else _START_SECONDS))


def _ask_worker(ctx: Context, request: HintRequest, started_by: float) -> Choice:
    seconds = _STEP_SECONDS if "step" in request else _PROMPT_SECONDS
    while True:
        try:
            choice: Choice = timely.call(ctx.home, "hint", request, seconds)
            return choice
        except worker_client.SlowWorker:
            return _NOTHING
        except worker_client.WorkerFault:
            # Not in its own words, which may quote the prompt.
            raise Unavailable("The worker failed to choose a hint. Try `quoth update`.") from None
        except worker_client.NoWorker:
            ctx.wake_worker()
            if time.monotonic() > started_by:
                return _NOTHING
            time.sleep(0.02)

"""One hook event: read it, run its steps, answer. No fault here reaches the host."""

from __future__ import annotations

import json
import os

from quoth.access.context import enter, open_home
from quoth.access.identity import NAMELESS_HOSTS, host_session, identify, inside_shell_tool
from quoth.doors.hooks import sessions
from quoth.errors import Invalid, OutOfTime, QuothError, StoreError
from quoth.hosts import dialect_of
from quoth.hosts.dialect import (
    AFTER_TOOL,
    BEFORE_TOOL,
    COMPACTION,
    PROMPT,
    SESSION_END,
    START,
    SUBAGENT_END,
    SUBAGENT_START,
    TURN_END,
)
from quoth.ledger.hook_faults import note_fault
from quoth.system.home import switched_on
from quoth.system.registry import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from quoth.access.context import Context
    from quoth.hosts.dialect import Answer, Dialect, HookEvent, Payload


_LOCK_SECONDS = 1.0
_LAST_LOCK_SECONDS = 0.4  # hosts give the end of a session about a second

_ENFORCE = "quoth.doors.hooks.before_tool:enforce"


# function(ctx, event, reply), in order. One that raises is reported, and the rest still run.
# None runs in a project that is not remembered.
STEPS: dict[str, list[str]] = {
    START: [
        "quoth.doors.hooks.sync:fetch_news",
        "quoth.doors.hooks.session_start:give_briefing",
        "quoth.doors.hooks.session_start:announce_proposals",
        "quoth.doors.hooks.session_start:announce_download",
        "quoth.doors.hooks.session_start:wake_worker",
    ],
    PROMPT: [
        "quoth.doors.hooks.chat:note",
        "quoth.doors.hooks.prompt:require_memory",
        "quoth.doors.hooks.sync:require_server",
        "quoth.doors.hooks.compaction:brief_again",
        "quoth.doors.hooks.prompt:deliver_letters",
        "quoth.doors.hooks.prompt:recall",
        "quoth.doors.hooks.prompt:hint",  # in the room that is left
    ],
    BEFORE_TOOL: [
        _ENFORCE,
        "quoth.doors.hooks.before_tool:hint",
    ],
    AFTER_TOOL: [
        "quoth.doors.hooks.after_tool:hint",
    ],
    TURN_END: [
        "quoth.doors.hooks.chat:settle",
        "quoth.doors.hooks.turn_end:capture",
        "quoth.doors.hooks.sync:push_from_sandbox",
    ],
    COMPACTION: [
        "quoth.doors.hooks.compaction:note",
        "quoth.doors.hooks.turn_end:capture",
        "quoth.doors.hooks.turn_end:distil",
    ],
    SESSION_END: [
        "quoth.doors.hooks.chat:settle",
        "quoth.doors.hooks.turn_end:capture",
        "quoth.doors.hooks.turn_end:distil",
    ],
    SUBAGENT_START: [
        "quoth.doors.hooks.session_start:give_rules",
    ],
    SUBAGENT_END: [
        "quoth.doors.hooks.turn_end:capture",
    ],
}

# The last step of each event, where the hooks are all the record that a host gives.
RECORD = "quoth.doors.hooks.record:record"
_RECORD_RESULT = "quoth.doors.hooks.record:record_result"


def answer_hook(
    home: str,
    host: str,
    route: str,
    read: Callable[[], bytes],
    write: Callable[[Answer], None],
    relayed_from: int | None = None,
    release: Callable[[], None] = lambda: None,
) -> bool:
    """`route` names the file of hooks that this call came from.

    The standby gives `relayed_from`, the parent of the hook's own process. That process starts
    over if the standby dies, so what must not be done twice is left to it: the result is False.
    `release` lets it end, once its deliveries are noted.
    """
    disabled = switched_on("QUOTH_DISABLE")
    try:
        payload = _parse(read())
        dialect = dialect_of(dialect_of(host).actual_host(payload))
        event = dialect.read(payload)
        if disabled and event and event.session:  # or the sweep would capture it after all
            from quoth.capture.queue import skip_session

            skip_session(home, event.session)
    except (Exception, OutOfTime) as error:
        if not disabled:
            note_fault(home, f"{host} hook", f"{_explain(error)} Run `quoth doctor`.")
        return True
    if event and relayed_from is not None and not _can_repeat(event):
        return False
    if event and disabled:  # some hosts need an answer, even one that says nothing
        write(dialect.render(event, dialect.reply_to(event)))
    elif event:
        parent = os.getppid() if relayed_from is None else relayed_from
        _Hook(home, route, dialect, event, parent).answer(write, release)
    return True


def as_text(answer: Answer) -> tuple[str, bool]:
    """What to print, and whether that is a refusal, which goes with an exit code."""
    if isinstance(answer, str):
        return answer, True
    lines = filter(None, answer if isinstance(answer, list) else [answer])
    return "\n".join(map(json.dumps, lines)), False


def _can_repeat(event: HookEvent) -> bool:
    from quoth.doors.hooks.chat import is_command

    return not (event.only_record or is_command(event.prompt))


class _Hook:
    def __init__(
        self, home: str, route: str, dialect: Dialect, event: HookEvent, parent: int
    ) -> None:
        self.parent = parent
        self.home = home
        self.route = route
        self.dialect = dialect
        self.event = event
        self.reply = dialect.reply_to(event)
        self.base: Context | None = None

    def answer(self, write: Callable[[Answer], None], release: Callable[[], None]) -> None:
        try:
            self._run_steps()
        except (Exception, OutOfTime) as error:
            self._unreadable(message := self._note("", error))
            self._check_rules(message, has_time=not isinstance(error, OutOfTime))
        try:
            write(self.dialect.render(self.event, self.reply))
            for delivered in self.reply.deliveries:
                self._attempt("delivery", delivered)
            release()
            for work in self.reply.afterwards:
                self._attempt("afterwards", work)
        except OutOfTime as error:
            self._note("", error)
        finally:
            if self.base:
                self.base.close()

    def _run_steps(self) -> None:
        event = self.event
        wait = _LAST_LOCK_SECONDS if event.kind == SESSION_END else _LOCK_SECONDS
        self.base = base = open_home(self.home, role=identify("hook"), wait=wait)
        if event.kind == START:  # it acknowledges no write, and can read all it stores again
            base.db.skip_flushes()
        if not (ctx := self._enter(base)) or not ctx.remembering:
            return
        steps = [_RECORD_RESULT, *STEPS[event.kind]] if event.sole_result else STEPS[event.kind]
        for step in [*steps, RECORD] if event.only_record else steps:
            name = step.removeprefix("quoth.doors.hooks.")
            error = self._attempt(name, lambda: load(step)(ctx, event, self.reply))  # noqa: B023
            if error and step == _ENFORCE:
                self._check_rules(_explain(error), has_time=True)
            if isinstance(error, StoreError) and not error.busy:
                self._unreadable(str(error))
            if self.reply.verdict in ("block", "deny"):
                return

    def _enter(self, base: Context) -> Context | None:
        """The session's project, unless this call is not to be answered."""
        event, by_model = self.event, inside_shell_tool()
        if event.session and not by_model and self._is_echo(base):
            return None
        folder = sessions.folder_of(base.db, event)
        ctx = enter(base.replace(session=event.session or None), "hook", folder, None)
        if not by_model:
            self._note_session(base, folder)
            event.transcript = self.dialect.find_transcript(ctx.home, event)
            return ctx
        # A model may have written the payload, so it opens no other project and vouches for no
        # words. If it was a host that the model started, the sweep finds that session.
        event.transcript, event.only_record, event.sole_result = None, False, False
        own = enter(base.replace(session=host_session()), "cli", None, None)
        return ctx if ctx.project == own.project else None

    def _note_session(self, base: Context, folder: str) -> None:
        event = self.event
        calling = event.kind == BEFORE_TOOL and "quoth" in event.command
        if event.host in NAMELESS_HOSTS.values() and (calling or event.kind == START):
            from quoth.access.began import note_session

            self._attempt("", lambda: note_session(base.db, event.host, folder, calling=calling))

    def _check_rules(self, trouble: str, *, has_time: bool) -> None:
        """A rule is never passed over in silence, whatever else has failed."""
        event, reply = self.event, self.reply
        if event.kind != BEFORE_TOOL or event.action not in ("shell", "edit") or reply.verdict:
            return
        try:
            from quoth.doors.hooks.last_resort import check_rules

            checked = has_time and check_rules(self.home, event, reply, _LOCK_SECONDS)
        except (Exception, OutOfTime):
            checked = False
        if not checked and not reply.verdict and self._is_first_warning():
            reply.notify(line := f"quoth could not check this call against your rules: {trouble}")
            reply.add(f"{line} Tell the user.")

    def _is_first_warning(self) -> bool:
        """A session hears once that the store cannot be read. On a full disk, each time."""
        from quoth.ledger.records import derive_id
        from quoth.system import counters

        name = derive_id("unreadable", self.event.session)
        if self.event.session and counters.entries(self.home, name):
            return False
        counters.add(self.home, name, True)
        return True

    def _is_echo(self, base: Context) -> bool:
        if self.event.kind == START:
            try:
                return not sessions.begin(base.db, self.event, self.route, self.parent)
            except StoreError as error:  # one that cannot be written may still be read
                self._note("", error)
        return sessions.is_echo(base.db, self.event, self.route)

    def _attempt(self, name: str, work: Callable[[], object]) -> Exception | None:
        try:
            work()
        except Exception as error:
            self._note(name, error)
            return error
        return None

    def _note(self, step: str, error: BaseException) -> str:
        busy = isinstance(error, StoreError) and error.busy
        if busy and self.base:
            self.base.db.stop_waiting()  # or each later step would wait its turn as well
        where = f"{self.event.host} {self.event.name} hook" + (f" ({step})" if step else "")
        note_fault(self.home, where, message := _explain(error), passing=busy)
        return message

    def _unreadable(self, message: str) -> None:
        line = f"quoth cannot read its memory: {message}"
        if self.event.kind == PROMPT and switched_on("QUOTH_REQUIRED"):
            self.reply.block(f"{line} The prompt was stopped because QUOTH_REQUIRED is set.")
        elif self.event.kind == START and not self.reply.context:
            self._is_first_warning()
            self.reply.notify(line)
            self.reply.add(f"{line} Do not take this to mean that nothing is remembered.")


def _parse(raw: bytes) -> Payload:
    try:
        payload = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Invalid("Its input was not a JSON object." if raw.strip() else "It got no input.")
    return payload


def _explain(error: BaseException) -> str:
    if isinstance(error, OutOfTime):
        return "It ran out of time."
    if isinstance(error, QuothError | OSError):
        return str(error)
    # Its place and not its message, which may quote a prompt that `forget` could not reach here.
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f" at {trace.tb_frame.f_globals.get('__name__')}:{trace.tb_lineno}" if trace else ""
    return f"{type(error).__name__}{place}. That is a bug in quoth; try `quoth update`."

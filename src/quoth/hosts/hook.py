"""One hook event: read the moment, run its steps, answer. No fault here reaches the host."""

from __future__ import annotations

import json

from quoth.access.context import enter, open_home
from quoth.access.identity import host_session, identify, inside_shell_tool
from quoth.hosts import sessions
from quoth.hosts.moment import PROMPT, SESSION_END, START
from quoth.hosts.table import HOSTS, RECORD, STEPS
from quoth.model.errors import Invalid, QuothError, StoreError
from quoth.system.faults import note_fault
from quoth.system.switches import switched_on
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from quoth.access.context import Context
    from quoth.hosts.dialects.common import Dialect, Payload
    from quoth.hosts.moment import Moment

_LOCK_SECONDS = 1.0
_LAST_LOCK_SECONDS = 0.4  # hosts give the end of a session about a second


class OutOfTime(BaseException):
    """Raised by the door's alarm, past any `except Exception` in a step."""


def dialect_of(host: str) -> Dialect:
    if host not in HOSTS:
        raise Invalid(f"There is no host {host!r}. Hosts: {', '.join(HOSTS)}.")
    dialect: Dialect = load(f"quoth.hosts.dialects.{HOSTS[host]}:DIALECT")
    return dialect


def answer_hook(
    home: str,
    host: str,
    route: str,
    read: Callable[[], bytes],
    write: Callable[[Payload | str], None],
) -> None:
    """`route` names the file of hooks that this call came from."""
    disabled = switched_on("QUOTH_DISABLE")
    try:
        payload = _parse(read())
        dialect = dialect_of(dialect_of(host).really(payload))
        moment = dialect.read(payload)
        if disabled and moment and moment.session:  # or the sweep would capture it after all
            load("quoth.capture.queue:skip_session")(home, moment.session)
    except (Exception, OutOfTime) as error:
        if not disabled:
            note_fault(home, f"{host} hook", f"{_explain(error)} Run `quoth doctor`.")
        return
    if moment and not disabled:
        _Hook(home, route, dialect, moment).answer(write)


class _Hook:
    def __init__(self, home: str, route: str, dialect: Dialect, moment: Moment) -> None:
        self.home = home
        self.route = route
        self.dialect = dialect
        self.moment = moment
        self.reply = dialect.reply_to(moment)
        self.base: Context | None = None

    def answer(self, write: Callable[[Payload | str], None]) -> None:
        try:
            self._run_steps()
        except (Exception, OutOfTime) as error:
            self._unreadable(self._note("", error))
        try:
            write(self.dialect.render(self.moment, self.reply))
            for delivered in self.reply.deliveries:
                self._attempt("delivery", delivered)
        except OutOfTime as error:
            self._note("", error)
        finally:
            if self.base:
                self.base.db.close()

    def _run_steps(self) -> None:
        moment = self.moment
        wait = _LAST_LOCK_SECONDS if moment.kind == SESSION_END else _LOCK_SECONDS
        self.base = base = open_home(self.home, role=identify("hook"), wait=wait)
        if moment.kind == START:  # it acknowledges no write, and can read all it stores again
            base.db.skip_flushes()
        if not (ctx := self._enter(base)) or not ctx.remembering:
            return
        for step in [*STEPS[moment.kind], *[RECORD] * moment.only_record]:
            name = step.removeprefix("quoth.hosts.steps.")
            error = self._attempt(name, lambda: load(step)(ctx, moment, self.reply))  # noqa: B023
            if isinstance(error, StoreError) and not error.busy:
                self._unreadable(str(error))
            if self.reply.verdict in ("block", "deny"):
                return

    def _enter(self, base: Context) -> Context | None:
        """The session's project, unless this call is not to be answered."""
        moment, by_model = self.moment, inside_shell_tool()
        if moment.session and not by_model and self._is_echo(base):
            return None
        folder = sessions.folder_of(base.db, moment)
        ctx = enter(base.again(session=moment.session or None), "hook", folder, None)
        if not by_model:
            moment.transcript = self.dialect.find_transcript(ctx.home, moment)
            return ctx
        # A model may have written the payload, so it opens no other project and vouches for no
        # words. If it was a host that the model started, the sweep finds that session.
        moment.transcript, moment.only_record = None, False
        own = enter(base.again(session=host_session()), "cli", None, None)
        return ctx if ctx.project == own.project else None

    def _is_echo(self, base: Context) -> bool:
        if self.moment.kind == START:
            try:
                return not sessions.begin(base.db, self.moment, self.route)
            except StoreError as error:  # one that cannot be written may still be read
                self._note("", error)
        return sessions.is_echo(base.db, self.moment, self.route)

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
        where = f"{self.moment.host} {self.moment.event} hook" + (f" ({step})" if step else "")
        note_fault(self.home, where, message := _explain(error), passing=busy)
        return message

    def _unreadable(self, message: str) -> None:
        line = f"quoth cannot read its memory: {message}"
        if self.moment.kind == PROMPT and switched_on("QUOTH_REQUIRED"):
            self.reply.block(f"{line} The prompt was stopped because QUOTH_REQUIRED is set.")
        elif self.moment.kind == START and not self.reply.context:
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

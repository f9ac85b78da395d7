"""A hand-over: where a session's work stands, in quotes, for any host to go on from."""

from __future__ import annotations

import shlex
import time

from quoth.access.other_projects import mark_other_projects
from quoth.capture.checkpoint.excerpts import CHATTER, weight
from quoth.delivery.briefing.lines import marked, memory_line, quoted, safe
from quoth.delivery.briefing.sessions import said_line
from quoth.errors import Invalid, NotFound
from quoth.hosts import host_of
from quoth.ledger.exchanges import exchanges
from quoth.ledger.kinds import OPEN_WORK
from quoth.ledger.recaps import outcome_of
from quoth.ledger.store import memories as stored_memories
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.times import ago
from quoth.memories.evidence.branches import trunks
from quoth.memories.evidence.recheck import recheck
from quoth.recall.sessions import key_sentences as keys
from quoth.recall.sessions.conversation import resolve
from quoth.recall.sessions.listing import get_session, list_sessions
from quoth.recall.sessions.session import (
    as_commits,
    is_side_remark,
    main_request,
    request_in,
    says_little,
    task_place,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

    from quoth.access.context import Context
    from quoth.ledger.payloads import RecapData, Said
    from quoth.ledger.records import Record, Turn
    from quoth.recall.sessions.session import Session

TITLES = {
    "goal": "Goal",
    "decisions": "Decisions and findings",
    "tried": "What was tried",
    "state": "Where it stands",
    "next": "What is next",
}
_CONSIDERED = 30  # sessions, when none is named
_LATER_REQUESTS, _CHOICES, _MEMORIES = 4, 3, 6
_GOAL_ROOM, _REQUEST_ROOM, _STATE_ROOM = 500, 220, 900
_SUBSTANTIAL = 200  # characters
_LESSON = (
    "These are quotes from that session. Only the user's lines are the user's word, and the"
    " files may have changed since. `quoth show ID` gives a line's whole exchange."
)


class Handover:
    """`text` is for an agent to read. `sections` are its lines, by the keys of `TITLES`.

    `command` reopens the session in its own host, if that has a way to. `here` is this folder's
    branch, and `elsewhere` names the project or agent whose session it is, if another's.
    """

    def __init__(
        self,
        session: Session,
        sections: dict[str, list[str]],
        here: str | None,
        elsewhere: str | None = None,
    ) -> None:
        self.session = session
        self.sections = sections
        pattern = host_of(session.host or "").resume_command
        self.command = pattern.format(shlex.quote(session.id)) if pattern else None
        facts = [f"Session {session.id}", session.host, f"ended {ago(session.ended, time.time())}"]
        if session.branch:
            facts.append(f"branch {session.branch}" + (" (merged)" if session.merged else ""))
        facts.append(session.pull_request)
        lines = ["<quoth-resume>", safe(", ".join(filter(None, facts)))]
        if elsewhere:
            lines.append(f"It is from {safe(elsewhere)}. What was asked there does not apply here.")
        elif here and session.branch not in (None, here) and not session.merged:
            lines.append(f"This folder is on another branch, {safe(here)}.")
        if self.command:
            lines.append(f"To reopen it in its own host: `{safe(self.command)}`")
        for name, title in TITLES.items():
            lines += [f"\n## {title}", *sections[name]] if sections[name] else []
        self.text = "\n".join([*lines, "", _LESSON, "</quoth-resume>"])

    def to_json(self) -> dict[str, Any]:
        shown = {"session": self.session.id, "command": self.command, "text": self.text}
        return {**self.session.to_json(), **self.sections, **shown}


def resume(
    ctx: Context, id: str = "", *, host: str | None = None, branch: str | None = None
) -> Handover:
    """`id` is a session's, or that of anything from it. With none, the work to go on with."""
    if id and (host or branch):
        raise Invalid("Name a session, or have one chosen by host and branch, but not both.")
    view = ctx.readable
    if id:
        found = resolve(ctx, id)
        if not (named := found if isinstance(found, str) else found.session):
            raise Invalid(f"{id} is not from a session. `quoth sessions` lists them.")
        session = get_session(ctx, view, named)
    else:
        session = _latest(ctx, host, branch)
    return hand_over(ctx, view, session)


def hand_over(ctx: Context, view: list[int], session: Session) -> Handover:
    """The hand-over of a session that was read through the circles in `view`."""
    writer = _Writer(ctx, view, session)
    return Handover(session, writer.sections(), ctx.branch, writer.elsewhere)


def _latest(ctx: Context, host: str | None, branch: str | None) -> Session:
    """A person's session before a program's, and this branch's before another's.

    The caller's own comes last: it is only the one that asks.
    """
    found = list_sessions(ctx, limit=_CONSIDERED, host=host, branch=branch)
    thread = None if branch else _work_branch(ctx)
    if thread and not any(one.branch == thread and not one.automated for one in found):
        found += list_sessions(ctx, limit=_CONSIDERED, host=host, branch=thread)
    if not found:
        raise NotFound("There is no such session here. `quoth backfill` reads past ones.")
    return min(
        found,
        key=lambda one: (
            one.id == ctx.session,
            one.automated,
            not (one.recap.get("last") or one.files),
            bool(branch or thread) and one.branch != (branch or thread),
        ),
    )


def _work_branch(ctx: Context) -> str | None:
    """The branch here, unless it is the trunk, where work is seldom one thread."""
    checkout = ctx.place and ctx.place.checkout
    return ctx.branch if checkout and ctx.branch not in trunks(checkout) else None


class _Writer:
    """No sentence is quoted twice, so the sections that matter most are written first."""

    def __init__(self, ctx: Context, view: list[int], session: Session) -> None:
        self.session, self.recap, self.now = session, session.recap, time.time()
        self.exchanges = exchanges(
            session.part or stored_turns.session_turns(ctx.db, view, session.id)
        )
        every = self.exchanges
        self.remarks = [place for place in range(len(every)) if is_side_remark(every, place)]
        # What the agent was saying when a remark cut in is no answer.
        ended = (one for place, one in enumerate(every) if place + 1 not in self.remarks)
        self.answers = list(filter(None, map(keys.conclusion_of, ended)))
        stored = stored_memories.session_memories(ctx.db, view, session.id)
        live = [memory for memory in stored if memory.status == "live"]
        if session.part:
            live = [memory for memory in live if memory.branch == session.branch]
        self.memories = recheck(ctx, [memory for memory in live if "recap" not in memory.data])
        self.written = ""
        first: list[Record] = [*(e.turns[0] for e in self.exchanges[:1]), *stored[:1]]
        mark_other_projects(ctx, first)
        self.elsewhere = first[0].elsewhere if first else None

    def sections(self) -> dict[str, list[str]]:
        state, ahead = self._state(), self._next()
        tried = self._sentences(self.answers, {keys.FAILED}, 3) + self._last_failure()
        decided = self._memories(("decision", "gotcha", "lesson", "rule")) + self._choices()
        decided += self._side_remarks()
        decided += self._sentences(self.answers, {keys.DECIDED, keys.CAUSE}, 5)
        return dict(zip(TITLES, (self._goal(), decided, tried, state, ahead), strict=True))

    def _goal(self) -> list[str]:
        """The request that the work came from, and the latest ones since."""
        if not (main := main_request(self.recap)):
            return []
        tasks = (e for n, e in enumerate(self.exchanges) if n not in self.remarks)
        prompts = (e.prompt for e in tasks if e.prompt and e.prompt.time > main["time"])
        later = [request_in(turn, _REQUEST_ROOM) for turn in prompts if "answer" not in turn.data]
        if not self.exchanges:  # its turns are not kept
            kept = [*self.recap["asked"], *filter(None, [self.recap.get("last")])]
            later = [said for said in kept if said["time"] > main["time"]]
        typed = [said for said in later if not (says_little(said["text"]) or said.get("pasted"))]
        # A long session may have turned to other work, which its last remarks do not name.
        led_to_work = [said for said in self.recap["asked"] if said["time"] > main["time"]]
        distinct = {said["turn"]: said for said in (*led_to_work, *typed[-_LATER_REQUESTS:])}
        lines = [self._said("Began with" if distinct else "Asked", main, _GOAL_ROOM)]
        plans = [t for e in self.exchanges for t in e.asides if t.data["aside"] == "plan"]
        for plan in [plan for plan in plans if plan.data.get("approved") is not False][-1:]:
            lines.append(self._quote("Planned", plan, keys.gist(plan.text, _GOAL_ROOM)))
        latest = sorted(distinct.values(), key=lambda said: said["time"])
        return lines + [self._said("Then", said, _REQUEST_ROOM) for said in latest]

    def _choices(self) -> list[str]:
        """The user's answers in the host's dialog, each after its question."""
        lines = []
        for before, exchange in zip(self.exchanges, self.exchanges[1:], strict=False):
            answer, question = exchange.turns[0], before.turns[-1]
            if "answer" in answer.data and question.data.get("question"):
                asked = self._quote("Asked", question, question.text.partition("\n")[0])
                told = self._said("Answered", request_in(answer, _REQUEST_ROOM), _REQUEST_ROOM)
                lines.append(f"{asked}\n  {told}")
        return lines[-_CHOICES:]

    def _side_remarks(self) -> list[str]:
        """What the user said to steer the work may still hold, though it is not the goal."""
        turns = [self.exchanges[place].turns[0] for place in self.remarks]
        said = [request_in(turn, _REQUEST_ROOM) for turn in turns if not says_little(turn.text)]
        return [self._said("In passing", one, _REQUEST_ROOM) for one in said[-_CHOICES:]]

    def _state(self) -> list[str]:
        lines = self._memories(("summary",))[-1:]
        told = (turn for turn in self.answers if not turn.data.get("question"))
        full = [turn for turn in told if len(turn.text) > _SUBSTANTIAL][-1:]
        for turn in dict.fromkeys([*full, *self.answers[-1:]]):
            lead = "Last said" if turn is self.answers[-1] else "Answered"
            lines.append(self._quote(lead, turn, keys.gist(turn.text, _STATE_ROOM)))
        if not self.answers and (closing := self.recap.get("closing")):
            lines.append(self._said("Last said", closing, _STATE_ROOM))
        recaps = [t for e in self.exchanges[-2:] for t in e.asides if t.data["aside"] == "recap"]
        lines += [self._quote("Recap", t, keys.gist(t.text, _GOAL_ROOM)) for t in recaps[-1:]]
        done: RecapData = {
            **self.recap,
            "changed": dict.fromkeys(self.session.files, ""),
            "more_changed": False,
            "commits": as_commits(self.session.subjects),
        }
        if outcome := outcome_of(done, 8, 4, names=True):
            lines.append(f"- [recorded] {safe(outcome)}")
        return lines

    def _next(self) -> list[str]:
        lines = self._memories(OPEN_WORK)
        every = [e for e in self.exchanges if not e.prompt or weight(e.prompt.text) != CHATTER]
        last = every[task_place(every, len(every) - 1)] if every else None
        if last and last.prompt and self.recap.get("cut_off"):
            request = request_in(last.prompt, _REQUEST_ROOM)
            lines.append(self._said("Not finished", request, _REQUEST_ROOM))
        closing = self.recap.get("closing")
        if closing and closing["ending"] and closing["ending"] not in self.written:
            lines.append(
                self._said("Left open", {**closing, "text": closing["ending"]}, _GOAL_ROOM)
            )
        # What was left earlier than this has probably been done.
        return lines + self._sentences(self.answers[-2:], {keys.LEFT}, 4)

    def _last_failure(self) -> list[str]:
        """A step that failed, if the session ended on it."""
        steps = self.exchanges[-1].steps[-1:] if self.exchanges else []
        failed = (step for step in steps if step.data.get("outcome") == "failed")
        return [memory_line(step, self.now) for step in failed]

    def _memories(self, kinds: Collection[str]) -> list[str]:
        found = [memory for memory in self.memories if memory.kind in kinds][-_MEMORIES:]
        self.written += "\n".join(memory.text for memory in found)
        return [memory_line(memory, self.now) for memory in found]

    def _sentences(self, answers: list[Turn], roles: set[str], count: int) -> list[str]:
        """The best sentences in these roles, in order. A later one may overturn an earlier."""
        ranked = {
            sentence.text: (sentence.worth + 1.5 * place / len(answers), place, sentence)
            for place, answer in enumerate(answers)
            for sentence in keys.key_sentences(answer.text)
            if sentence.roles & roles and keys.OFFER not in sentence.roles
            if not sentence.text.startswith("If ")  # a forecast, which has since come true or not
        }
        fresh = [entry for text, entry in ranked.items() if text not in self.written]
        chosen: dict[int, list[keys.Sentence]] = {}
        for _, place, sentence in sorted(fresh, key=lambda entry: -entry[0])[:count]:
            chosen.setdefault(place, []).append(sentence)
        return [
            self._quote("", answers[place], keys.excerpt_of(answers[place].text, chosen[place]))
            for place in sorted(chosen)
        ]

    def _quote(self, lead: str, turn: Turn, text: str) -> str:
        self.written += f"\n{text}"
        mark = quoted(turn.kind, text != turn.text)
        return marked(f"{lead}: {text}" if lead else text, [mark], turn.time, turn.id, self.now)

    def _said(self, lead: str, said: Said, room: int) -> str:
        self.written += f"\n{said['text']}"
        return said_line(lead, said, room, self.now)

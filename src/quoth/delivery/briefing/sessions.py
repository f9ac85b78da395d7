"""The sessions to go on from: this branch's, those at work now, and the latest others."""

from __future__ import annotations

from math import log

from quoth.delivery.briefing.lines import clip, marked, quoted, safe
from quoth.delivery.briefing.section import NEEDED, URGENT, USEFUL, Item, Section
from quoth.ledger.exchanges import exchanges
from quoth.ledger.recaps import outcome_of
from quoth.ledger.store import commit_links, commits, memories
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.times import DAY, ago
from quoth.memories.evidence.branches import trunks
from quoth.recall.sessions.key_sentences import Sentence, conclusion_of, excerpt_of, key_sentences
from quoth.recall.sessions.session import (
    as_commits,
    has_merged,
    main_request,
    on_branch,
    says_little,
    subjects_of,
)
from quoth.system.git import head_commit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from quoth.access.context import Context
    from quoth.delivery.briefing.section import BriefingState
    from quoth.ledger.payloads import RecapData, Said
    from quoth.ledger.records import Memory
    from quoth.recall.sessions.session import Session


_ROOM = 2900  # bytes, for the three sections together
_SESSIONS = 5
_ON_THE_BRANCH = 2
_OPEN_SECONDS = 1800  # a session that has been silent for longer is taken to be over
# How long before the project's latest work a branch's session still leads. Work on the trunk is
# seldom one thread.
_BRANCH_LASTS, _TRUNK_LASTS = 90 * DAY, DAY
# A session's worth is in log-odds, as a sentence's is.
_OWN, _SAME_BRANCH = 2.0, 0.5
_PLACE, _HOURS = -0.4, -0.35  # for each factor of e


def last_sessions(page: BriefingState) -> list[Memory]:
    """The checkpoints of the latest sessions that a person took part in, newest first.

    After a compaction or a resume, the caller's own session comes first.
    """
    if page.sessions is None:
        found = memories.newest_of_kind(
            page.ctx.db, page.view, "summary", "attended", 2 * _SESSIONS
        )
        found.sort(key=lambda memory: memory.session != page.ctx.session)
        latest: dict[str | None, Memory] = {}
        for memory in found:  # two machines may each have checkpointed a session
            latest.setdefault(memory.session, memory)
        page.sessions = list(latest.values())[:_SESSIONS]
    return page.sessions


def behind(ctx: Context, page: BriefingState) -> Section | None:
    text = (
        "A recent session is still being read, so this may be behind. `quoth brief` will have it."
    )
    return None if page.caught_up else Section("", [Item(text, priority=URGENT)])


def last_session(ctx: Context, page: BriefingState) -> Section | None:
    if not (told := _told(page)):
        return None
    first, name = told[0], "Last session"
    if first.is_own:
        name = "This session so far"
    elif first.part or first.checkpoint.id != last_sessions(page)[0].id:
        name = "Last session on this branch"
    title = f"{name} ({', '.join([ago(first.time, page.now), *first.where])})"
    worded = page.items(first.worded, USEFUL - 1, room=700)
    # What is asked last and how it ended come before all else, should the cap be small.
    items = [
        Item(line, first.checkpoint.id, NEEDED if is_needed else USEFUL - 1)
        for line, is_needed in first.lines()
    ]
    return Section(title, worded + items)


def open_sessions(ctx: Context, page: BriefingState) -> Section:
    others = [one for one in _told(page)[1:] if _is_open(page, one.checkpoint)]
    title = f"Other sessions, at work in the last {_OPEN_SECONDS // 60} minutes"
    return Section(title, _in_short(page, others), hint="quoth sessions")


def earlier_sessions(ctx: Context, page: BriefingState) -> Section:
    others = [one for one in _told(page)[1:] if not _is_open(page, one.checkpoint)]
    return Section("Earlier sessions", _in_short(page, others), hint="quoth sessions")


def _in_short(page: BriefingState, sessions: list[SessionLines]) -> list[Item]:
    items = []
    for number, session in enumerate(sessions):
        priority = USEFUL - 0.5 + number / 2
        items += page.items(session.worded, priority, room=300)
        if lines := [line for line, _ in session.lines()]:
            items.append(Item("\n  ".join(lines), session.checkpoint.id, priority))
    return items


def _is_open(page: BriefingState, checkpoint: Memory) -> bool:
    return page.now - checkpoint.time < _OPEN_SECONDS


def _told(page: BriefingState) -> list[SessionLines]:
    """The sessions that get lines, with their share of the room. The one to go on from is first."""
    if page.told is None:
        page.told = fill(_candidates(page), _ROOM)
    return page.told


def _candidates(page: BriefingState) -> list[SessionLines]:
    if not (latest := last_sessions(page)):
        return []
    ctx, newest = page.ctx, max(checkpoint.time for checkpoint in latest)
    own = [checkpoint for checkpoint in latest if checkpoint.session == ctx.session]
    ordered: dict[str | None, Memory] = {}
    here, part = _on_this_branch(page, newest)
    for checkpoint in (*own, *here, *latest):
        ordered.setdefault(checkpoint.session, checkpoint)
    found = []
    for place, checkpoint in enumerate(list(ordered.values())[:_SESSIONS]):
        hours = max(newest - checkpoint.time, 0) / 3600
        # The first is the one to go on from, however old it is.
        worth = _PLACE * log(1 + place) + (_HOURS * log(1 + hours) if place else 0)
        worth += _SAME_BRANCH if ctx.branch and checkpoint.branch == ctx.branch else 0
        worth += _OWN if checkpoint in own else 0
        always = not place or _is_open(page, checkpoint)
        its = part if checkpoint in here and checkpoint not in own else None
        found.append(SessionLines(page, checkpoint, worth, its, leads=not place, always=always))
    return found


def _on_this_branch(page: BriefingState, newest: float) -> tuple[list[Memory], Session | None]:
    """The sessions that ended on it. Failing any, one that moved on, with its work here.

    That one is found by the branch's last commit, since a hook has no time to search the turns.
    """
    ctx = page.ctx
    if not (ctx.place and (checkout := ctx.place.checkout) and (branch := ctx.branch)):
        return [], None
    is_trunk = branch in trunks(checkout)
    since = newest - (_TRUNK_LASTS if is_trunk else _BRANCH_LASTS)
    ended = stored_sessions.checkpoints_on(ctx.db, page.view, branch, since, _ON_THE_BRANCH)
    if ended or is_trunk or not (head := head_commit(checkout)):
        return ended, None
    ids = [commit.id for commit in commits.by_hash(ctx.db, page.view, head)]
    links = (
        one for some in commit_links.of_commits(ctx.db, page.view, ids).values() for one in some
    )
    sessions = [link.session for link in links if link.sure != "possible"]
    for checkpoint in stored_sessions.summaries(ctx.db, page.view, sessions[:1]):
        is_wanted = checkpoint.data.get("recap", {}).get("attended") and checkpoint.time >= since
        if is_wanted and (part := on_branch(ctx, page.view, sessions[0], branch)):
            return [checkpoint], part
    return [], None


# A session in a few lines: what was asked, what it concluded, and what was done.


_TURNS_READ = 100  # of the session that leads; of each other, half as many
_REPLIES = 5
_SUBSTANTIAL = 100  # characters; a shorter reply is seldom more than "Pushed."
# A reply's worth is in log-odds, as a sentence's is.
_EARLIER = -0.5  # for each factor of e in the number of replies after it
_AFTER_EDITS = 0.45
_SAME_REPLY = -0.15  # for each sentence already taken from it
_REQUEST_ROOM, _BRIEF_ROOM = 180, 100
_MARK = 45  # bytes that a line takes besides its text
_SECOND_THOUGHTS = ("actually", "instead", "again:", "second thought", "revert", "undo", "sorry")
_QUIET_SECONDS = 600
_NOT_TYPED = {
    "plan": "Worked from a plan",
    "program": "A program asked",
    "choice": "The user chose",
}


class Reply:
    """The agent's last word in an exchange. `chosen` are the sentences of it that are shown."""

    def __init__(self, said: Said, worth: float) -> None:
        self.said = said
        self.worth = worth
        self.offered = sorted(key_sentences(said["text"]), key=lambda one: -one.worth)
        self.chosen: list[Sentence] = []

    @property
    def next_worth(self) -> float:
        return self.worth + self.offered[0].worth + _SAME_REPLY * len(self.chosen)


class SessionLines:
    """The one that `leads` is told more fully. Unless `always`, one must earn its lines.

    With a `part`, only that is told of the session.
    """

    def __init__(
        self,
        page: BriefingState,
        checkpoint: Memory,
        worth: float,
        part: Session | None,
        *,
        leads: bool,
        always: bool,
    ) -> None:
        self.page, self.checkpoint, self.leads, self.is_shown = page, checkpoint, leads, always
        id = checkpoint.session or ""
        self.part, self.time = (part.part, part.ended) if part else ([], checkpoint.time)
        work = part.work if part else commit_links.of_sessions(page.ctx.db, page.view, [id]).get(id)
        recap = part.recap if part else checkpoint.data["recap"]
        # Git also knows of the commits and edits that the transcript does not show.
        changed = dict.fromkeys(work.files if work else (), "") | recap["changed"]
        made = as_commits(subjects_of(recap, work))
        self.recap: RecapData = {**recap, "changed": changed, "commits": made}
        self.is_own = checkpoint.session == page.ctx.session
        self.worded = [] if part else memories.session_summary(page.ctx.db, page.view, id)
        branch = self.recap.get("branch")
        self.where = [safe(str(self.recap["host"]))[:30]]
        if branch:
            merged = branch != page.ctx.branch and has_merged(page.ctx, recap, work)
            self.where.append(f"branch {safe(branch)[:80]}" + (", merged" if merged else ""))
        self._made: dict[tuple[object, ...], str] = {}
        self.replies = self._replies(worth) if leads or not self.worded else []

    def lines(self) -> list[tuple[str, bool]]:
        """Each line, and whether it is needed however little room there is."""
        if self.leads:
            return [*self._requests(), *self._conclusions(), *self._ending()]
        if self.worded:
            return []
        return [*self._subject(), *self._conclusions(), *self._result()]

    def size(self) -> int:
        worded = sum(min(len(memory.text.encode()), 700) + _MARK for memory in self.worded)
        return worded + sum(len(line.encode()) + 3 for line, _ in self.lines())

    def _replies(self, worth: float) -> list[Reply]:
        """Newest first. Where turns are not kept, the checkpoint has excerpts of two."""
        page, recap = self.page, self.recap
        kept = {said["turn"]: said for said in (recap.get("closing"), recap.get("answer")) if said}
        limit = _TURNS_READ if self.leads else _TURNS_READ // 2
        turns = self.part or stored_sessions.last_words(
            page.ctx.db, page.view, self.checkpoint.session or "", limit
        )
        found: list[Reply] = []
        for exchange in exchanges(turns)[::-1]:
            last = conclusion_of(exchange)
            if (
                last
                and len(found) < _REPLIES
                and (len(last.text) > _SUBSTANTIAL or last.id in kept)
            ):
                said: Said = {"turn": last.id, "time": last.time, "speaker": last.kind}
                own = _EARLIER * log(1 + len(found)) + (_AFTER_EDITS if exchange.steps else 0)
                found.append(Reply(said | {"text": last.text}, worth + own))
        return found or [Reply(said, worth) for said in kept.values()]

    def _requests(self) -> Iterator[tuple[str, bool]]:
        asked, last = self.recap["asked"], self.recap.get("last")
        first = next((said for said in asked if not says_little(said["text"])), None)
        if not first and asked and last and last.get("pasted") and last["turn"] != asked[0]["turn"]:
            first = asked[0]  # the only words that are the user's own
        if first and last and (says_little(last["text"]) or _repeats(last["text"], first["text"])):
            last = asked[-1] if asked[-1]["turn"] != first["turn"] else None
        if first:
            yield self._line("Began with" if last else "Asked", first, _REQUEST_ROOM), not last
        if last:
            yield self._line("Latest request" if first else "Asked", last, _REQUEST_ROOM), True

    def _subject(self) -> Iterator[tuple[str, bool]]:
        """The request that the work came from, and a later one that took it back."""
        said = main_request(self.recap)
        if not said or (says_little(said["text"]) and self._is_quoted):
            return
        yield self._line("Asked", said, _BRIEF_ROOM, self.where[1:]), False
        for then in self.recap["asked"][::-1]:
            turns_back = any(map(then["text"].lower().__contains__, _SECOND_THOUGHTS))
            if turns_back and then["time"] > said["time"] and not then.get("pasted"):
                yield self._line("Then", then, _BRIEF_ROOM), False
                return

    def _conclusions(self) -> Iterator[tuple[str, bool]]:
        closing, answer = self.recap.get("closing"), self.recap.get("answer")
        # How the first session ended is always told, and so is its word before an errand.
        needed = {said["turn"]: said for said in (answer, closing) if said and self.leads}
        shown = needed | {r.said["turn"]: r.said for r in self.replies if r.chosen}
        chosen = {reply.said["turn"]: reply.chosen for reply in self.replies}
        labels = [] if self.leads or any(self._subject()) else self.where[1:]
        for id, said in sorted(shown.items(), key=lambda item: item[1]["time"]):
            lead = "Answered"
            if closing and id == closing["turn"]:
                lead = "Last said" if self.recap.get("cut_off") else "Closed with"
            if chosen.get(id):
                part: Said = {**said, "text": excerpt_of(said["text"], chosen[id])}
                yield self._line(lead, part, len(part["text"]), labels), id in needed
            elif not (said["text"].endswith(":") and self._is_quoted):  # it only announced a step
                yield self._line(lead, said, _REQUEST_ROOM), True
            labels = []

    def _ending(self) -> Iterator[tuple[str, bool]]:
        page, recap = self.page, self.recap
        if (closing := recap.get("closing")) and (ending := closing["ending"]):
            taken = (one.text for reply in self.replies for one in reply.chosen)
            if not any(text in ending for text in taken):
                yield self._line("Left open", {**closing, "text": ending}, _REQUEST_ROOM), False
        outcome = outcome_of(
            {**recap, "cut_off": False} if self.is_own else recap, 3, 1, names=True
        )
        if page.now - self.time < _QUIET_SECONDS:
            outcome = outcome.replace("Cut off before", "Cut off, or still running, before")
        if outcome:
            yield self._recorded(outcome), True

    def _result(self) -> Iterator[tuple[str, bool]]:
        """Commits say what was done better than files do, and the agent's words better still."""
        made = self.recap["commits"]
        done: RecapData = {"commits": made, "changed": {} if made else self.recap["changed"]}
        if not self._is_quoted and (outcome := outcome_of(done, 3, 1, names=True)):
            yield self._recorded(outcome), False

    @property
    def _is_quoted(self) -> bool:
        return any(reply.chosen for reply in self.replies)

    def _recorded(self, text: str) -> str:
        return marked(text, ["recorded"], self.time, self.checkpoint.id, self.page.now)

    def _line(self, lead: str, said: Said, room: int, labels: list[str] | None = None) -> str:
        """Kept, since the lines are measured again for each sentence that is tried."""
        key = (lead, said["turn"], said["text"], room, *(labels or ()))
        if key not in self._made:
            self._made[key] = said_line(lead, said, room, self.page.now, labels or [])
        return self._made[key]


def said_line(lead: str, said: Said, room: int, now: float, labels: Iterable[str] = ()) -> str:
    """`- [whose words, age, id] Lead: text`, cut to about `room` characters."""
    # What follows a gap in a request is the part that asks, or the gist of what was pasted.
    start, gap, end = said["text"].partition(" … ")
    text, _ = clip(start, room)
    text = f"{text.removesuffix(' …')}{gap}{clip(end, room)[0]}" if gap else text
    if said["speaker"] in _NOT_TYPED:
        lead, mark = _NOT_TYPED[said["speaker"]], "inferred"
    else:
        mark = quoted(said["speaker"], "…" in text)
    if said.get("pasted"):  # the user's message, but not the user's words
        lead, mark = "Latest paste" if "Latest" in lead else "Sent a paste", "pasted"
    return marked(f"{lead}: {text}", [mark], said["time"], said["turn"], now, labels)


def fill(sessions: list[SessionLines], room: int) -> list[SessionLines]:
    """Give `room` bytes to the sessions' best sentences. Returns the sessions that are shown."""
    sizes = {session: session.size() for session in sessions if session.is_shown}

    def fits(session: SessionLines) -> bool:
        others = sum(size for other, size in sizes.items() if other is not session)
        if others + (size := session.size()) > room:
            return False
        sizes[session] = size
        return True

    taken: set[str] = set()
    waiting = [(session, reply) for session in sessions for reply in session.replies]
    while waiting := [pair for pair in waiting if pair[1].offered]:
        session, reply = max(waiting, key=lambda pair: pair[1].next_worth)
        sentence = reply.offered.pop(0)
        if sentence.text in taken or sum(sizes.values()) + len(sentence.text) > room:
            continue
        reply.chosen.append(sentence)
        if fits(session):
            taken.add(sentence.text)
        else:
            reply.chosen.pop()
    return [session for session in sessions if session in sizes or fits(session)]


def _repeats(text: str, earlier: str) -> bool:
    """Whether a request only asks again for what an earlier one did."""
    return earlier.lower().startswith(text.lower().removesuffix(" again"))

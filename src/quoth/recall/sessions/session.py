"""One session in short: what it was about, what it came to, and what it left in git."""

from __future__ import annotations

import re

from quoth.capture.checkpoint import excerpts
from quoth.ledger.exchanges import exchanges, with_subagents_in_place
from quoth.ledger.store import commit_links
from quoth.ledger.store import sessions as stored_sessions
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.database import batches
from quoth.ledger.text import shortened
from quoth.ledger.times import to_iso
from quoth.memories.evidence.branches import trunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.ledger.exchanges import Exchange
    from quoth.ledger.payloads import Commit, RecapData, Said
    from quoth.ledger.records import Turn
    from quoth.ledger.store.commit_links import SessionWork

    class SessionJson(TypedDict):
        id: str
        host: str | None
        branch: str | None
        title: str
        outcome: str
        started: str
        ended: str
        files: list[str]
        commits: list[str]
        subjects: dict[str, str]
        pull_request: str | None
        merged: bool
        automated: bool


_TITLE, _OUTCOME, _REPORT = 100, 240, 900
_BATCH = 200
_BOLD = r"(?<![A-Za-z0-9)])\*\*(?=\S)([^*]*)(?<=\S)\*\*"  # not the stars of `2**10` or `**/dist`
_HEADING = r"(?<![^\s…])#{2,6} (?=\S)"
_PULL_REQUEST = r"https?://[\w.:-]+(?:/[\w.-]+)*?/([\w.-]+)(?:/-)?/(?:pull|merge_requests)/\d+"

_OPENER = 80


class Session:
    """`id` is the host's own. `commits` are hashes, oldest first, and `subjects` their first lines.

    `title` is from the request that the work came from, and `outcome` from the agent's last
    answer, or from a model's summary. `merged` is true once the default branch has its work.
    `part` holds its turns, where this is only a session's work on one branch.
    """

    def __init__(self, id: str, recap: RecapData, work: SessionWork | None = None) -> None:
        self.id = id
        self.recap, self.work = recap, work
        self.part: list[Turn] = []
        self.host = recap.get("host")
        self.branch = recap.get("branch")
        self.started = recap.get("started", 0.0)
        self.ended = recap.get("ended", 0.0)
        self.active = (self.started, self.ended)  # within the period that was asked for
        self.automated = not recap.get("attended")
        self.title, self.outcome = title_and_outcome(recap)
        self.files = list(dict.fromkeys([*recap.get("changed", ()), *(work.files if work else ())]))
        self.subjects = subjects_of(recap, work)
        self.commits = list(self.subjects)
        self.pull_request: str | None = None
        self.merged = False

    def to_json(self) -> SessionJson:
        return {
            "id": self.id,
            "host": self.host,
            "branch": self.branch,
            "title": self.title,
            "outcome": self.outcome,
            "started": to_iso(self.started),
            "ended": to_iso(self.ended),
            "files": self.files,
            "commits": self.commits,
            "subjects": self.subjects,
            "pull_request": self.pull_request,
            "merged": self.merged,
            "automated": self.automated,
        }

    def __repr__(self) -> str:
        return f"<session {self.id} {self.title[:40]!r}>"


def load(ctx: Context, view: list[int], ids: Sequence[str]) -> list[Session]:
    """These sessions, in the same order, as far as the circles in `view` show them."""
    return [session for batch in batches(ids, _BATCH) for session in _load(ctx, view, batch)]


def _load(ctx: Context, view: list[int], ids: Sequence[str]) -> list[Session]:
    summaries = stored_sessions.summaries(ctx.db, view, ids)
    recaps = {m.session: m.data["recap"] for m in summaries if "recap" in m.data}
    worded = {m.session: m for m in summaries if "recap" not in m.data}
    works = commit_links.of_sessions(ctx.db, view, ids)
    pull_requests = _pull_requests(ctx, stored_sessions.naming_pull_requests(ctx.db, view, ids))
    found = []
    for id in ids:
        recap = recaps.get(id)
        if recap is None and (turns := stored_turns.session_turns(ctx.db, view, id)):
            recap = recap_of(turns)
        summary = worded.get(id)
        if recap is None and summary:  # imported, with no turns
            recap = {"started": summary.time, "ended": summary.time, "attended": True, "asked": []}
        if recap is None:
            continue
        session = Session(id, recap, works.get(id))
        if recap.get("more_changed"):  # a checkpoint keeps only the latest
            changed = stored_sessions.changed_files(ctx.db, view, id)
            session.files = list(dict.fromkeys([*changed, *session.files]))
        if summary:
            session.outcome = _one_line(summary.text, _OUTCOME)
            session.title = session.title or _one_line(summary.text, _TITLE)
        session.pull_request = pull_requests.get(id)
        session.merged = has_merged(ctx, recap, works.get(id))
        found.append(session)
    return found


def on_branch(ctx: Context, view: list[int], id: str, branch: str) -> Session | None:
    """A session's work on one branch, if it did any there. One session often goes through several.

    An exchange that only passed through the branch, on its way to other work, is left out.
    """
    turns = with_subagents_in_place(stored_turns.session_turns(ctx.db, view, id))
    whole = commit_links.of_sessions(ctx.db, view, [id]).get(id)
    made = whole.commits if whole else []
    committing, current = {one.link.turn for one in made}, None
    part: list[Turn] = []
    every = exchanges(turns)
    for place, exchange in enumerate(every):
        here = []
        for turn in exchange.turns:
            if "subagent" not in turn.meta:
                current = turn.data.get("branch") or current
            if current == branch:
                here.append(turn)
        if current == branch or any(t.id in committing or t.data.get("changed") for t in here):
            part += filter(None, [every[task_place(every, place)].prompt, *here])
    if not (part := list(dict.fromkeys(part))):
        return None
    recap: RecapData = {**recap_of(part), "branch": branch}
    if part[-1] is not turns[-1]:  # it went on elsewhere
        recap["cut_off"] = False
    ids = {turn.id for turn in part}
    made = [one for one in made if one.link.turn in ids]
    session = Session(id, recap, commit_links.SessionWork(made) if made else None)
    session.part, session.merged = part, has_merged(ctx, recap, session.work)
    session.pull_request = _pull_requests(
        ctx, (t for t in part if t.kind in ("user", "assistant"))
    ).get(id)
    return session


def recap_of(turns: Sequence[Turn]) -> RecapData:
    """What a checkpoint of just these turns would hold."""
    from quoth.capture.checkpoint.recap import Recap  # it loads every host

    recap = Recap({})
    for turn in turns:
        recap.add(turn, [])
    if data := recap.finish():
        return data
    first = turns[0]  # a greeting, or only a subagent's work
    data = {
        "host": first.meta.get("host"),
        "branch": first.data.get("branch"),
        "started": first.time,
        "ended": turns[-1].time,
        "attended": recap.flags()["attended"],
        "asked": [_start_of(first)],
        "changed": {},
        "commits": [],
    }
    if reports := [t for t in turns[1:] if t.kind == "assistant" and "subagent" in t.meta]:
        data["closing"] = _start_of(reports[-1])
    return data


def _start_of(turn: Turn) -> Said:
    text = shortened(turn.text, _REPORT)
    return {"text": text, "ending": "", "speaker": turn.kind, "turn": turn.id, "time": turn.time}


def title_and_outcome(recap: RecapData) -> tuple[str, str]:
    request, answer = main_request(recap), recap.get("answer") or recap.get("closing")
    if request and request.get("pasted"):  # a log names the work less well than the user did
        typed = (said for said in recap["asked"] if not said.get("pasted"))
        request = next((said for said in typed if not says_little(said["text"])), request)
    return (
        _one_line(request["text"], _TITLE) if request else "",
        _one_line(answer["text"], _OUTCOME) if answer else "",
    )


def subjects_of(recap: RecapData, work: SessionWork | None) -> dict[str, str]:
    """A session's commits: as git has them now, and those that only its transcript names."""
    known = {c.hash: c.subject for c in (work.commits if work else ()) if c.sure != "possible"}
    printed = (commit["text"].partition(" ") for commit in recap.get("commits", ()))
    return {
        hash: subject
        for hash, _, subject in printed
        if not any(full.startswith(hash) or line == subject for full, line in known.items())
    } | known


def as_commits(subjects: dict[str, str]) -> list[Commit]:
    """In a checkpoint's form, to be put into words as its own are."""
    return [{"text": f"{hash[:8]} {subject}", "turn": ""} for hash, subject in subjects.items()]


def has_merged(ctx: Context, recap: RecapData, work: SessionWork | None) -> bool:
    """Whether its last commit is on the default branch, or its branch has merged since."""
    branch, checkout = recap.get("branch"), ctx.place and ctx.place.checkout
    if checkout and branch in trunks(checkout):  # there was nothing to merge
        return False
    if work and work.merged and work.commits[-1].sure != "possible":
        return True
    merged = commit_links.merged_at(ctx.db, ctx.project, branch) if branch and ctx.project else None
    return merged is not None and merged >= recap.get("ended", 0)


def _pull_requests(ctx: Context, turns: Iterable[Turn]) -> dict[str | None, str]:
    """The last that each session named, unless it is of another repository."""
    origin = ctx.place.checkout.origin if ctx.place and ctx.place.checkout else None
    name = origin and origin.rpartition("/")[2]  # a fork has its upstream's name
    return {
        turn.session: found[0]
        for turn in turns
        for found in re.finditer(_PULL_REQUEST, turn.text)
        if not name or found[1].lower() == name
    }


def _one_line(text: str, room: int) -> str:
    """Without the marks of bold and headings, and cut between words and outside code."""
    line = " ".join(re.sub(_HEADING, "", re.sub(_BOLD, r"\1", text)).split())
    if len(line) <= room:
        return line
    kept = line[:room].rpartition(" ")[0]
    if kept.count("`") % 2:
        kept = kept.rpartition("`")[0].rstrip()
    return f"{kept.rstrip(' …')}…" if len(kept) > room * 0.7 else shortened(line, room)


# Which of a session's requests say what it was about.


def says_little(text: str) -> bool:
    """Whether a request names no subject, as "go ahead and commit" and "review again" do not."""
    if len(text) > _OPENER or text.startswith("/"):
        return False
    if not text.isascii():  # it may have no spaces to count its words by
        return excerpts.weight(text) <= excerpts.ERRAND
    return sum(excerpts.weight(word) > excerpts.ERRAND for word in text.split()) < 2


def is_side_remark(every: Sequence[Exchange], place: int) -> bool:
    """Whether an exchange's prompt only steered work that was under way."""
    prompt = every[place].prompt
    if not (place and prompt and every[place - 1].is_cut_off and excerpts.steers(prompt.text)):
        return False
    return bool(every[place - 1].steps)


def task_place(every: Sequence[Exchange], place: int) -> int:
    """The place of the exchange that set this one's task: before side remarks and choices."""
    while is_side_remark(every, place) or (
        place and every[place].turns[0].data.get("answer") == "chosen"
    ):
        place -= 1
    return place


def main_request(recap: RecapData) -> Said | None:
    """The request that the work came from."""
    asked = recap.get("asked", [])
    # A short opener that changed nothing only set the scene.
    if asked[1:] and not asked[0].get("led_to_changes") and len(asked[0]["text"]) < _OPENER:
        asked = asked if asked[0]["text"].startswith("/") else asked[1:]
    every = [*asked, *filter(None, [recap.get("last")])]
    return next((said for said in every if not says_little(said["text"])), next(iter(every), None))


def request_in(prompt: Turn, room: int) -> Said:
    """A prompt in short, as a checkpoint would hold it: without what was pasted into it."""
    text, pasted = excerpts.request_of(prompt.text, room)
    speaker = "plan" if prompt.data.get("plan") else prompt.kind
    if prompt.data.get("answer") == "chosen":
        speaker = "choice"
    return {
        "text": text,
        "pasted": pasted,
        "speaker": speaker,
        "turn": prompt.id,
        "time": prompt.time,
    }

"""What `why` answers with, and how a commit becomes such answers."""

from __future__ import annotations

from quoth.access.other_projects import mark_other_projects
from quoth.capture.commits import clone
from quoth.hosts import host_of
from quoth.ledger.store import commit_links, commits
from quoth.ledger.text import shortened
from quoth.ledger.times import to_iso
from quoth.recall.why.conversation import Conversation, Focus, quotes_of_task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.ledger.records import GitCommit
    from quoth.ledger.store.commit_links import Link
    from quoth.recall.why.conversation import Quote
    from quoth.system.git import Checkout

    class QuoteJson(TypedDict):
        role: str
        speaker: str
        id: str
        text: str

    class ReasonJson(TypedDict):
        session: str | None
        parent: str | None
        commit: str | None
        text: str
        sure: str | None
        how: str | None
        host: str | None
        exchange: str | None
        time: str
        author: str | None
        message: str
        quotes: list[QuoteJson]
        labels: list[str]


# Each way in which a link is known, as it follows "the session".
HOW = {
    "printed": "made this commit",
    "message": "wrote this commit's message",
    "ran": "was running a command that commits",
    "squashed": "wrote what was squashed into this commit",
    "edits": "changed these files before they were committed",
    "nearby": "was at work on the same subject",
    "followed": "took up this change just after it was committed",
    "discussed": "spoke of this code, and is not known to have written it",
    "uncommitted": "changed this file",
}
_MESSAGE_ROOM = 1200


class Reason:
    """One session's part in a commit. With no `session`, the commit's message is all there is.

    With no `commit`, the change is not committed. `sure` is `certain`, `likely` or `possible`,
    `how` a key of `HOW`, and `exchange` the id of the turn that opens the exchange. Where
    the session is a subagent's own, `parent` is the one that started it.
    """

    def __init__(self, record: GitCommit | None, link: Link | None = None) -> None:
        self.commit = record.hash if record else None
        self.author = record.data.get("name") if record else None
        self.message = shortened(record.text, _MESSAGE_ROOM) if record else ""
        self.time = record.time if record else 0.0
        self.session = link.session if link else None
        self.parent: str | None = None
        self.sure = link.sure if link else None
        self.how = link.how if link else None
        self.host: str | None = None
        self.exchange: str | None = None
        self.quotes: list[Quote] = []
        self.labels = [f"from {record.elsewhere}"] if record and record.elsewhere else []

    @property
    def text(self) -> str:
        """The quotes, each after its role and speaker, and then the commit's message."""
        lines = [f"{q.role.capitalize()} ({q.speaker}): {q.text}" for q in self.quotes]
        if self.message:
            lines.append(f"Commit message ({self.author}): {self.message}")
        return "\n".join(lines)

    def to_json(self) -> ReasonJson:
        return {
            "session": self.session,
            "parent": self.parent,
            "commit": self.commit,
            "text": self.text,
            "sure": self.sure,
            "how": self.how,
            "host": self.host,
            "exchange": self.exchange,
            "time": to_iso(self.time),
            "author": self.author,
            "message": self.message,
            "quotes": [
                {"role": q.role, "speaker": q.speaker, "id": q.id, "text": q.text}
                for q in self.quotes
            ],
            "labels": self.labels,
        }

    def __repr__(self) -> str:
        return f"<reason {self.commit and self.commit[:8]} {self.session} {self.sure}>"


class Reasons(list[Reason]):
    """Best first. `note` is a sentence for the user, when the answer may be lacking."""

    note: str | None = None


class Evidence:
    """The commits and conversations that one question draws on, each read once."""

    def __init__(self, ctx: Context, checkout: Checkout | None) -> None:
        self.ctx, self.checkout, self.circles = ctx, checkout, ctx.searchable
        self._conversations: dict[str, Conversation] = {}

    def commits(self, hashes: Sequence[str]) -> dict[str, GitCommit]:
        """By hash: from the store, else from git. One forgotten or made while off has no text."""
        db = self.ctx.db
        stored = (one for hash in hashes for one in commits.by_hash(db, self.circles, hash))
        found = {commit.hash: commit for commit in stored}
        mark_other_projects(self.ctx, found.values())
        missing = [hash for hash in hashes if hash not in found]
        if self.checkout:
            found |= {c.hash: c for c in clone.read_unstored(self.ctx, self.checkout, missing)}
        return found

    def links(self, found: Sequence[GitCommit]) -> dict[str, list[Link]]:
        """By the id of each commit's record, best first. Of mere guesses, only the best is kept."""
        links = commit_links.of_commits(self.ctx.db, self.circles, [one.id for one in found])
        return {
            id: [link for link in some if link is some[0] or _is_shown(link, some[0])]
            for id, some in links.items()
        }

    def reason(self, commit: GitCommit | None, link: Link, focus: Focus, most: int = 1) -> Reason:
        """A session's part, told from the `most` telling of its exchanges."""
        reason, conversation = Reason(commit, link), self.conversation(link.session)
        reason.host = conversation.host
        if task := conversation.task_of(link.turn):
            chosen = list(filter(None, [conversation.delegating(task)]))
            subagent = task.turns[0].meta["subagent"]
            # One that only spoke of the change is named where its parent's transcript stops short.
            is_named = not (link.is_guess and chosen) and conversation.has_own_turns
            if is_named and host_of(reason.host or "").subagents_are_sessions:
                reason.session, reason.parent = subagent, link.session
            if chosen and not link.is_guess and not any(map(focus.changed_by, task.steps)):
                # It only committed, so the reason lies where the change was made.
                chosen = conversation.producing(link.turn, focus)[:most]
        elif link.how == "followed":
            chosen = [conversation.holding(link.turn)]
        else:
            chosen = conversation.producing(link.turn, focus, squashed=link.how == "squashed")
            del chosen[most:]
        reason.exchange = next((one.turns[0].id for one in [*chosen, task] if one), None)
        quotes: dict[str, Quote] = {}
        for exchange in sorted(chosen, key=lambda exchange: exchange.turns[0].seq):
            reason.time = reason.time or exchange.turns[0].time
            for quote in conversation.quotes(exchange, focus, link.turn):
                quotes.setdefault(quote.id + quote.role, quote)
        reason.quotes = list(quotes.values())
        if task:
            reason.time = reason.time or task.turns[0].time
            reason.quotes += quotes_of_task(task, focus)
            reason.quotes.sort(key=lambda quote: quote.time)
        return reason

    def conversation(self, session: str) -> Conversation:
        if session not in self._conversations:
            self._conversations[session] = Conversation(self.ctx, self.circles, session)
        return self._conversations[session]

    def best_for(self, links: Sequence[Link], path: str) -> list[Link]:
        """Of a commit's sessions, those that changed this file. Failing any, the surest."""
        focus = Focus([path])
        if not links[1:]:
            return list(links)
        editors = [
            link
            for link in links[:4]
            if any(map(focus.changed_by, self.conversation(link.session).turns))
        ]
        return editors or list(links[:1])


def _is_shown(link: Link, best: Link) -> bool:
    return not link.is_guess and best.sure != "possible"

"""`quoth.open` and the `Client` that it gives."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Self

from quoth.access.context import Context, open_context
from quoth.access.roster import agents
from quoth.capture.ingest import backfill, find_past, ingest
from quoth.capture.read_files import IngestReport
from quoth.delivery.briefing.brief import CAP, brief_now
from quoth.delivery.hints import log as hint_log
from quoth.delivery.resume import Handover, resume
from quoth.delivery.review import queue
from quoth.delivery.review.reopen import reopen
from quoth.doors.api.arguments import Path, Several, listed
from quoth.doors.api.guild import GuildClient
from quoth.doors.health import status as health_status
from quoth.doors.health.doctor import heal
from quoth.errors import (
    Ambiguous,
    Forbidden,
    Invalid,
    NotFound,
    QuothError,
    StoreError,
    Unavailable,
)
from quoth.learning.habits import manage as habits
from quoth.learning.habits.read import Worded
from quoth.ledger.records import Memory, Turn
from quoth.memories import anchors, lifecycle, read, review, write
from quoth.memories import blocks as memories_blocks
from quoth.memories.blocks import Block
from quoth.memories.evidence import quotes
from quoth.memories.forget import erase
from quoth.memories.forget.planner import preview
from quoth.memories.letters import board_folder, mail
from quoth.memories.rules import manage
from quoth.recall.query import Hit, Hits
from quoth.recall.search import search
from quoth.recall.sessions import conversation
from quoth.recall.sessions.listing import list_sessions
from quoth.recall.sessions.session import Session
from quoth.recall.why import ask as ask_why
from quoth.recall.why.reasons import Reasons
from quoth.sharing.backup import backup
from quoth.sharing.export import export_to
from quoth.sharing.importers.run import ImportReport, Options, import_
from quoth.sharing.sync.client import sync
from quoth.sharing.sync.connection import adopt_environment
from quoth.worker import finish_capture, finish_learning

# Inside `Client`, `list` is a method.
Memories = list[Memory]
Turns = list[Turn]
Sessions = list[Session]
When = datetime | str | None


__all__ = [
    "Ambiguous",
    "Client",
    "Forbidden",
    "Hit",
    "Hits",
    "Invalid",
    "Memory",
    "NotFound",
    "QuothError",
    "StoreError",
    "Turn",
    "Unavailable",
    "open",
]


def open(
    project: Path | None = None,
    *,
    home: Path | None = None,
    agent: str | None = None,
    as_person: bool = False,
) -> Client:
    """Open a project's memory as its agent, or with `as_person` as the store's owner.

    Inside an agent host only that project's agent can be opened; anything else raises Forbidden.
    """
    ctx = open_context("python", home=home, project=project, agent=agent, as_person=as_person)
    return Client(ctx, named=bool(project or agent))


class Client:
    """An open memory, for one thread at a time. Every method raises QuothError subclasses."""

    def __init__(self, ctx: Context, named: bool = False) -> None:
        self._opened = ctx
        self._named = named  # the caller chose the project or agent

    @property
    def _ctx(self) -> Context:
        return self._opened.replace()  # so that a revocation holds from the next call

    @property
    def guild(self) -> GuildClient:
        """The roster: agents, projects, rights and the audit trail."""
        return GuildClient(self._opened)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.disconnect()

    def disconnect(self) -> None:
        """Let go of the store. Leaving a `with` block does this."""
        self._opened.close()

    def remember(
        self,
        text: str,
        kind: str = "note",
        *,
        shared: bool = False,
        scope: str = "private",
        tags: Several = (),
        importance: int | None = None,
        files: Several = (),
    ) -> Memory:
        """Store one memory. `shared` is the scope `guild`."""
        return self.remember_many(
            [text], kind, shared=shared, scope=scope, tags=tags, importance=importance, files=files
        )[0]

    def remember_many(
        self,
        texts: Iterable[str],
        kind: str = "note",
        *,
        shared: bool = False,
        scope: str = "private",
        tags: Several = (),
        importance: int | None = None,
        files: Several = (),
    ) -> Memories:
        """Store memories, all or none."""
        if isinstance(texts, str):
            raise Invalid("remember_many takes a list of texts. For one, use remember.")
        scope = "guild" if shared else scope
        return write.remember(
            self._ctx,
            texts,
            kind=kind,
            scope=scope,
            tags=listed(tags),
            importance=importance,
            files=listed(files),
        )

    def list(
        self, kind: str | None = None, *, status: str = "live", limit: int | None = None
    ) -> Memories:
        """Memories, newest first."""
        kinds = [kind] if kind else []
        return read.list_memories(self._ctx, kinds=kinds, status=status, limit=limit)

    def due(self) -> Memories:
        """Open todos and questions."""
        return read.open_work(self._ctx)

    def show(
        self, id: str, *, after: str = "", before: str = "", limit: int = 10, steps: bool = False
    ) -> dict[str, Any]:
        """A memory with its evidence and history, a turn with its `exchange`, or a session.

        A session comes as a page of `exchanges`. Give its `later` as `after`, or its `earlier`
        as `before`, for the next. `steps` unfolds the tool steps.
        """
        return conversation.show(
            self._ctx, id, after=after, before=before, limit=limit, steps=steps
        )

    def sessions(
        self,
        when: str | None = None,
        *,
        limit: int | None = None,
        since: When = None,
        until: When = None,
        host: str | None = None,
        branch: str | None = None,
        file: str | None = None,
    ) -> Sessions:
        """Sessions, the last active first. `when` is a period, such as "Tuesday"."""
        return list_sessions(
            self._ctx,
            when,
            limit=limit,
            since=since,
            until=until,
            host=host,
            branch=branch,
            file=file,
        )

    def resume(
        self, session: str = "", *, host: str | None = None, branch: str | None = None
    ) -> Handover:
        """Where a session's work stands, to go on from. By default, the latest work here."""
        return resume(self._ctx, session, host=host, branch=branch)

    def close(self, id: str, reason: str = "") -> Memory:
        """Mark a memory as done or no longer true."""
        return lifecycle.close(self._ctx, id, reason)

    def reopen(self, id: str, reason: str = "", quote: str = "") -> Memory:
        """Bring a closed memory back. An agent needs an anchor that holds, or a real quote."""
        return reopen(self._ctx, id, reason, quote)

    def supersede(self, id: str, text: str) -> Memory:
        """Replace a memory, and return the new one."""
        return lifecycle.supersede(self._ctx, id, text)

    def pin(self, id: str, pinned: bool = True) -> Memory:
        """Keep a memory in every briefing."""
        return lifecycle.pin(self._ctx, id, pinned)

    def recent_turns(self, limit: int = 10, *, before: str = "") -> Turns:
        """The last things said, in order. `before` is a turn's id, to page back."""
        return read.recent_turns(self._ctx, limit, before=before)

    def ingest(self, paths: Iterable[Path] | Path, project: Path | None = None) -> IngestReport:
        """Read transcripts or folders of them, each into `project`, its own, or this one.

        Raises Invalid if some could not be read, once the others are stored.
        """
        report = ingest(self._ctx, paths, project)
        if report.failed:
            raise Invalid("\n".join(f"Cannot read {p}: {why}" for p, why in report.failed.items()))
        return report

    def backfill(self, *, summaries: bool = True, everywhere: bool = False) -> IngestReport:
        """Read the past sessions that the hosts keep of this project."""
        ctx = self._ctx
        return backfill(ctx, find_past(ctx, everywhere, unread=True), summaries=summaries)

    def brief(self, max_bytes: int = CAP) -> str:
        """What the next session here would open with."""
        return brief_now(self._ctx, max_bytes).text

    def search(
        self,
        query: str = "",
        *,
        limit: int = 10,
        deep: bool = False,
        kind: str | None = None,
        kinds: Several = (),
        tags: Several = (),
        file: str | None = None,
        host: str | None = None,
        branch: str | None = None,
        session: str | None = None,
        since: When = None,
        until: When = None,
        as_of: When = None,
        history: bool = False,
        mode: str | None = None,
        profile: str | None = None,
        rerank: bool = True,
    ) -> Hits:
        """Find memories, and with `deep` turns too. `as_of` searches as things stood then."""
        return search(
            self._ctx,
            query,
            limit=limit,
            deep=deep,
            kinds=[*listed(kind or ()), *listed(kinds or ())],
            tags=listed(tags or ()),
            file=file,
            host=host,
            branch=branch,
            session=session,
            since=since,
            until=until,
            as_of=as_of,
            history=history,
            mode=mode,
            profile=profile,
            rerank=rerank,
        )

    def why(self, what: str, limit: int = ask_why.DEFAULT_LIMIT) -> Reasons:
        """What led to a commit, `PATH`, `PATH:LINE` or `PATH::SYMBOL`, best first.

        Each answer has `session`, `commit`, `text`, `sure`, and `quotes` with their turns' ids.
        """
        return ask_why.why(self._ctx, what, limit)

    def blame(self, path: Path) -> Sequence[ask_why.Lines]:
        """A file's lines in runs, each with `first`, `last`, `text` and the `reason` for it."""
        return ask_why.blame(self._ctx, os.fspath(path))

    def index(self, profile: str | None = None) -> int:
        """Return once everything stored is embedded, with how many records that took.

        It downloads the models if need be, and later searches run in this process.
        """
        from quoth.recall.embed_backlog import index

        finish_capture(self._ctx)
        embedded = index(self._ctx, profile)
        finish_learning(self._ctx)
        return embedded

    def hints(self, limit: int = 10, *, session: str | None = None) -> Sequence[hint_log.GivenHint]:
        """The latest hints, each with what brought it and the reason for each line."""
        return hint_log.latest_hints(self._ctx, limit, session)

    def mute(self, id: str, muted: bool = True) -> None:
        """As the person, keep a turn or a memory out of all hints."""
        hint_log.mute(self._ctx, id, on=muted)

    def habits(self) -> Sequence[Worded]:
        """What recurs across this project's sessions, strongest first."""
        return habits.current_habits(self._ctx)

    def keep_habit(self, id: str, *, chore: str | None = None, text: str | None = None) -> Memory:
        """As the person, make a habit a rule, or with `chore`, have it given before that chore."""
        ctx = self._ctx
        return habits.bind(ctx, id, chore, text) if chore else habits.make_rule(ctx, id, text)

    def dismiss_habit(self, id: str) -> None:
        """As the person, have a habit never shown again."""
        habits.dismiss(self._ctx, id)

    def pending(self, limit: int | None = None) -> Sequence[queue.Proposal]:
        """Proposals, with their audience and the live memories that they resemble."""
        return queue.pending(self._ctx, limit)

    def approve(self, id: str, *, shown: str | None = None, edit: str | None = None) -> Memory:
        """As the person, make a proposal live, if its text is `shown`, or `edit` in its place."""
        return review.approve(self._ctx, id, shown=shown, edit=edit)

    def reject(self, id: str, reason: str = "") -> Memory:
        """As the person, turn a proposal down for good."""
        return review.reject(self._ctx, id, reason)

    def share(self, *ids: str, scope: str = "guild") -> Memories:
        """As the person, widen the audience of memories."""
        return review.share(self._ctx, ids, scope)

    def unshare(self, id: str) -> Memory:
        """As the person, take a memory's shares back."""
        return review.unshare(self._ctx, id)

    def forget(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        project: str | None = None,
        text: str | None = None,
        everywhere: bool = False,
        dry_run: bool = False,
        seal: str | None = None,
    ) -> dict[str, Any]:
        """As the person, erase by one of `id`, `session`, `project` or `text`. Says what went.

        With an `id`, `everywhere` also erases its words wherever they stand.
        With the `seal` of a dry run, it refuses if what would go has changed since.
        """
        plan = preview(
            self._ctx, id=id, session=session, project=project, text=text, everywhere=everywhere
        )
        return plan.to_json() if dry_run else erase.erase(self._ctx, plan, seal=seal)

    def blocks(self) -> Sequence[Block]:
        """The core blocks."""
        return memories_blocks.list_blocks(self._ctx)

    def block(self, label: str) -> Block:
        """One core block."""
        return memories_blocks.get_block(self._ctx, label)

    def set_block(self, label: str, text: str, *, base: str | None = None) -> Memory:
        """Replace a block. With `base`, the id of the version you read, later edits are kept."""
        return memories_blocks.set_block(self._ctx, label, text, base=base)

    def append_block(self, label: str, text: str) -> Memory:
        """Add lines to a block."""
        return memories_blocks.append_block(self._ctx, label, text)

    def block_history(self, label: str) -> Memories:
        """A block's versions, newest first."""
        return memories_blocks.block_history(self._ctx, label)

    def send(self, agent: str, text: str) -> Memory:
        """Write a letter to another agent."""
        return mail.send(self._ctx, agent, text)

    def inbox(self, *, all: bool = False) -> Memories:
        """New letters and posts, which then count as read; with `all`, the read ones too."""
        ctx = self._at_board()
        found = mail.inbox(ctx, everything=all)
        mail.mark_read(ctx, found)
        return found

    def post(
        self, text: str, *, to: str = "all", severity: str = "info", sender: str = ""
    ) -> Memory:
        """Leave a note for the agents that follow a topic."""
        posted = mail.post(self._ctx, text, to=to, severity=severity, sender=sender)
        self._at_board()
        return posted

    def board(self, topic: str | None = None, *, archived: bool = False) -> Memories:
        """The posts that this reader has not put away, or those it archived."""
        return mail.board(self._at_board(), topic=topic, archived=archived)

    def count_posts(self, topic: str | None = None) -> int:
        """How many posts `board` would list."""
        return len(self.board(topic))

    def clear_posts(self, *ids: str) -> Memories:
        """Remove posts from this reader's board."""
        return mail.put_away(self._ctx, ids, archive=False)

    def archive_posts(self, *ids: str) -> Memories:
        """Move posts to this reader's archive."""
        return mail.put_away(self._ctx, ids, archive=True)

    def follow(self, topic: str, on: bool = True) -> Sequence[str]:
        """Have a topic's posts delivered to this agent. Returns all that it follows."""
        return agents.follow(self._ctx, topic, on)

    def _at_board(self) -> Context:
        for warning in board_folder.exchange(self._ctx):
            warnings.warn(warning, stacklevel=3)
        return self._ctx

    def anchor(self, id: str, *targets: str, remove: bool = False) -> Memory:
        """Anchor a memory to each `PATH` or `PATH::SYMBOL`. With none, renew its anchors."""
        return anchors.anchor(self._ctx, id, targets, remove=remove)

    def fact(self, path: str, key: str = "", value: str | None = None, *, line: str = "") -> Memory:
        """Store what a JSON, TOML or YAML file has at a key, or that a file has a line."""
        return anchors.add_fact(self._ctx, path, key, value, line=line)

    def digest(self, session: str | None = None, *, past: bool = False) -> str:
        """What to ask a model about a session, or `past` ones. `consolidate` takes its answer."""
        from quoth.learning.distill.consolidate import digest

        return str(digest(self._ctx, session, past=past)["digest"])

    def consolidate(
        self, answer: str, session: str | None = None, *, past: bool = False
    ) -> Memories:
        """Store what passes the evidence check, of a model's answer to a digest."""
        from quoth.learning.distill.consolidate import submit

        kept: Memories = submit(self._ctx, answer, session, past=past)
        return kept

    def verify(self) -> quotes.QuoteAudit:
        """Check every stored quote against its turn."""
        return quotes.verify(self._ctx)

    def add_rule(
        self,
        text: str,
        *,
        commands: Several = (),
        paths: Several = (),
        ask: bool = False,
        scope: str = "private",
    ) -> Memory:
        """Add a rule that refuses `commands` or edits to `paths`, or will `ask` first."""
        return manage.add_rule(
            self._ctx, text, commands=listed(commands), paths=listed(paths), ask=ask, scope=scope
        )

    def rules(self) -> Sequence[dict[str, Any]]:
        """The live rules, with what each has stopped."""
        return manage.list_rules(self._ctx)

    def export(self, path: Path, *, markdown: bool = False) -> None:
        """Write what the caller may read: JSON Lines for `import_("quoth", ...)`, or Markdown."""
        export_to(self._ctx, path, markdown=markdown)

    def backup(self, path: Path | None = None) -> str:
        """Copy the whole store to a new file, and return its path."""
        return backup(self._ctx, path)

    def sync(self) -> dict[str, Any]:
        """Exchange records with the server: {pushed, pulled, dropped, refused}."""
        adopt_environment(self._opened)
        return vars(sync(self._ctx))

    def import_(
        self,
        format: str,
        source: Path,
        *,
        dry_run: bool = False,
        folders: dict[str, Path] | None = None,
    ) -> ImportReport:
        """Import a file, folder or URL. `folders` places the source's projects, by name."""
        places = {name: os.fspath(folder) for name, folder in (folders or {}).items()}
        options = Options(dry_run=dry_run, project_named=self._named, folders=places)
        return import_(self._ctx, format, os.fspath(source), options)

    def status(self) -> dict[str, Any]:
        """The agent, the last capture, the queue, and under `failures` whatever is wrong."""
        return health_status.status(self._ctx).to_json()

    def stats(self) -> dict[str, Any]:
        """Counts of what the caller may read."""
        return health_status.stats(self._ctx).to_json()

    def heal(self, *, force: bool = False) -> dict[str, Any]:
        """Retry what has failed; with `force`, also what has used up its attempts."""
        return heal(self._ctx, force=force).to_json()

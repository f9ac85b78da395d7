"""The two operations: `why` for a commit or some code, and `blame` for every line of a file."""

from __future__ import annotations

import re
import time
from collections import Counter
from itertools import islice

from quoth.capture.commits import follow
from quoth.errors import Invalid, NotFound
from quoth.ledger.store import commits
from quoth.ledger.store.commit_links import LIKELY, Link
from quoth.ledger.text import counted
from quoth.recall.why.conversation import Focus, explanation_of
from quoth.recall.why.reasons import Evidence, Reason, Reasons
from quoth.recall.why.targets import Files, Target, find_target, path_of
from quoth.system import git_history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import TypedDict

    from quoth.access.context import Context
    from quoth.ledger.records import GitCommit
    from quoth.recall.why.reasons import ReasonJson

    class LinesJson(TypedDict):
        first: int
        last: int
        reason: ReasonJson | None


DEFAULT_LIMIT, MAX_LIMIT = 5, 100
_CATCH_UP_SECONDS = 3
_MERGED_COMMITS = 200
_EARLIER = 3
_SHORTEST_SYMBOL = 6
_DEFINES = r"\S|\s+(?:@|(?:def|async|fn|fun|func|pub|public|private|protected|static)\b)"
_STILL_READING = "The history is still being read, so sessions may be missing. Run `quoth index`."
_SHALLOW = "this clone's history stops here, so the change may be older"


class Lines:
    """Lines `first` to `last` of a file, which one commit left so. `text` holds each of them."""

    def __init__(self, first: int, text: list[str], reason: Reason | None) -> None:
        self.first = first
        self.text = text
        self.reason = reason

    @property
    def last(self) -> int:
        return self.first + len(self.text) - 1

    def to_json(self) -> LinesJson:
        reason = self.reason.to_json() if self.reason else None
        return {"first": self.first, "last": self.last, "reason": reason}


def why(ctx: Context, what: str, limit: int = DEFAULT_LIMIT) -> Reasons:
    """What led to a commit, `PATH`, `PATH:LINE` or `PATH::SYMBOL`, best first.

    Raises NotFound when there is no such thing, and Ambiguous when there are several.
    """
    if limit < 0:
        raise Invalid("The number of answers cannot be negative.")
    is_current, files = _catch_up(ctx), Files(ctx)
    target, evidence = find_target(ctx, files, what), Evidence(ctx, files.checkout)
    limit = min(limit, MAX_LIMIT)
    if target.commit:
        found = _of_commit(evidence, target.commit)
    elif target.spans:
        found = _of_lines(evidence, target)
    else:
        found = _of_path(evidence, target.path, limit)
    reasons = Reasons(islice(found, limit))
    if limit > 1 and not any(reason.session for reason in reasons[:2]):
        reasons[1:1] = _discussed(evidence, target)
        del reasons[limit:]
    if limit and not reasons and target.path and not files.existing(target.path):
        raise NotFound(f"No commit, file or symbol here is named {what}. Try PATH::SYMBOL.")
    cut_off = git_history.shallow_commits(files.checkout) if files.checkout else []
    for reason in reasons:
        reason.labels += [_SHALLOW] if reason.commit in cut_off and target.path else []
    reasons.note = None if is_current else _STILL_READING
    return reasons


def blame(
    ctx: Context, path: str, span: tuple[int, int] | None = None, seconds: float | None = None
) -> list[Lines]:
    """A file's lines in runs, each with the commit and the exchange that it came from.

    `span` is the first and the last line, where not all are wanted. Both must be in the file.
    Raises TimeoutError if it needs more than `seconds`.
    """
    deadline = None if seconds is None else time.monotonic() + seconds
    if seconds is None:
        _catch_up(ctx)
    elif not follow.catch_up_here(ctx, seconds):
        raise TimeoutError
    files = Files(ctx)
    path, evidence = path_of(files, path), Evidence(ctx, files.checkout)
    lines = files.lines(path)
    first, last = span or (1, len(lines))
    lines, spans = lines[first - 1 : last], [span] if span else []
    blamed = git_history.blame(files.checkout, path, spans, deadline) if files.checkout else None
    hashes = {line.number: line.commit for line in blamed or ()}
    found = evidence.commits(list(set(filter(None, hashes.values()))))
    links = evidence.links(list(found.values()))
    editors = [] if len(hashes) == len(lines) and all(hashes.values()) else _editors(evidence, path)
    runs: list[Lines] = []
    for hash, number, text in _blocks(lines, first, hashes):
        if deadline is not None and time.monotonic() > deadline:
            raise TimeoutError
        commit = found.get(hash or "")
        own = evidence.best_for(links.get(commit.id, []), path) if commit else editors
        focus = Focus([path], about=commit.headline if commit else "", names="\n".join(text))
        reason = Reason(commit) if commit else None
        if own:
            reason = evidence.reason(commit, own[0], focus)
        if runs and _source(runs[-1].reason) == _source(reason):
            runs[-1].text += text
        else:
            runs.append(Lines(number, text, reason))
    return runs


def _blocks(
    lines: Sequence[str], first: int, hashes: Mapping[int, str | None]
) -> list[tuple[str | None, int, list[str]]]:
    """Each stretch of one commit and one definition: the commit, first line's number and text."""
    blocks: list[tuple[str | None, int, list[str]]] = []
    for number, line in enumerate(lines, first):
        defines = not lines[number - first - 1].strip() and re.match(_DEFINES, line)
        if not blocks or defines or blocks[-1][0] != hashes.get(number):
            blocks.append((hashes.get(number), number, []))
        blocks[-1][2].append(line.removesuffix("\r"))
    return blocks


def _source(reason: Reason | None) -> tuple[str | None, str | None] | None:
    return (reason.commit, reason.exchange) if reason else None


def _catch_up(ctx: Context) -> bool:
    """A commit of a moment ago has its answer at once. A long history is left to the worker."""
    if not (is_current := follow.catch_up_here(ctx, _CATCH_UP_SECONDS)):
        ctx.wake_worker()
    return is_current


def _of_commit(evidence: Evidence, hash: str) -> Iterator[Reason]:
    for commit in evidence.commits([hash]).values():
        links = evidence.links([commit]).get(commit.id, [])
        merged = list(_of_merge(evidence, commit))
        for _, part, link in merged:
            reason = evidence.reason(part, link, Focus(part.files, about=part.headline))
            reason.labels.append(f"merged by {hash[:8]}")
            yield reason
        for link in links:
            if not any(link.session == other.session for *_, other in merged):
                yield evidence.reason(commit, link, Focus(commit.files, about=commit.headline), 2)
        if not links and not merged:
            yield Reason(commit)


def _of_merge(evidence: Evidence, merge: GitCommit) -> Iterator[tuple[int, GitCommit, Link]]:
    """Each session behind what a merge brought in, by its widest commit. The widest come first."""
    parents = merge.data.get("parents", [])
    if not parents[1:] or not evidence.checkout:
        return
    brought = git_history.reachable(evidence.checkout, parents[1:], parents[:1])
    hashes = [hash for hash, _ in islice(brought, _MERGED_COMMITS)]
    parts = list(evidence.commits(hashes).values())
    links, seen = evidence.links(parts), set()
    ranked = [(len(part.files), part, links[part.id][0]) for part in parts if part.id in links]
    for one in sorted(ranked, key=lambda one: (one[2].score < LIKELY, -one[0])):
        if one[2].session not in seen:
            seen.add(one[2].session)
            yield one


def _of_lines(evidence: Evidence, target: Target) -> Iterator[Reason]:
    """The commits that left the most of these lines, and then those that shaped them before."""
    checkout, path = evidence.checkout, target.path
    blamed = git_history.blame(checkout, path, target.spans) if checkout else None
    name = target.symbol.rpartition(".")[2]
    if not checkout or not blamed or not all(line.commit for line in blamed):
        yield from _uncommitted(evidence, path, f"{name} {target.code}", 1 if blamed else MAX_LIMIT)
    if not checkout or not blamed:
        return
    told = [line for line in blamed if any(map(str.isalnum, line.text))] or blamed
    counts = Counter(line.commit for line in told if line.commit)
    found = evidence.commits(list(counts))
    for hash, count in counts.most_common():
        own = [line for line in told if line.commit == hash]
        names = "\n".join([name, *(line.text for line in own)])
        for reason in (
            _of_file(evidence, found[hash], own[0].path, names, name) if hash in found else ()
        ):
            if told[1:]:
                reason.labels.append(f"{count} of {counted(len(told), 'line')}")
            yield reason
    if len(counts) == 1:
        hashes = git_history.earlier_changes(checkout, [x for x in told if x.commit], _EARLIER)
        before = evidence.commits(hashes)
        for hash in filter(before.__contains__, hashes):
            for reason in _of_file(evidence, before[hash], path, target.code, name):
                reason.labels.append("an earlier change here")
                yield reason


def _of_path(evidence: Evidence, path: str, limit: int) -> Iterator[Reason]:
    """What is not committed yet, and then the latest commits."""
    checkout = evidence.checkout
    if checkout:
        hashes = git_history.file_history(checkout, path, limit)
        is_changed = git_history.has_changes(checkout, path)
    else:
        hashes = commits.changing(evidence.ctx.db, evidence.circles, path, limit)
        is_changed = not hashes
    if is_changed:
        yield from _uncommitted(evidence, path, "", 1 if hashes else limit)
    found = evidence.commits(hashes)
    for hash in filter(found.__contains__, hashes):
        yield from _of_file(evidence, found[hash], path, "", "")


def _of_file(
    evidence: Evidence, commit: GitCommit, path: str, code: str, symbol: str
) -> Iterator[Reason]:
    below = [one for one in commit.files if one == path or one.startswith(f"{path}/")]
    focus = Focus(below or commit.files, about=commit.headline, names=code, symbol=symbol)
    links = evidence.links([commit]).get(commit.id, [])
    for link in evidence.best_for(links, below[0] if below else path)[:2]:
        yield evidence.reason(commit, link, focus)
    if not links:
        yield Reason(commit)


def _discussed(evidence: Evidence, target: Target) -> list[Reason]:
    """Where no session wrote a symbol, the one that best explained it."""
    name = target.symbol.rpartition(".")[2]
    if len(name) < _SHORTEST_SYMBOL:
        return []
    replies = commits.replies_naming(evidence.ctx.db, evidence.circles, name)
    if not (found := explanation_of(name, replies)):
        return []
    reply, quote = found
    reason = Reason(None, Link("", reply.session or "", reply.id, "discussed", 0))
    reason.host, reason.time, reason.quotes = reply.meta.get("host"), reply.time, [quote]
    return [reason]


def _uncommitted(evidence: Evidence, path: str, code: str, most: int) -> Iterator[Reason]:
    for link in _editors(evidence, path)[:most]:
        reason = evidence.reason(None, link, Focus([path], names=code))
        reason.labels += ["not committed"] if evidence.checkout else []
        yield reason


def _editors(evidence: Evidence, path: str) -> Sequence[Link]:
    """The sessions that changed a file since its last commit, each by its last step, latest first.

    Steps do not say which lines they changed, so for a line this is never more than likely.
    """
    checkout, ctx, focus = evidence.checkout, evidence.ctx, Focus([path])
    since = git_history.last_changed(checkout, path) if checkout else 0
    found: dict[str, Link] = {}
    for step in commits.steps_naming(ctx.db, evidence.circles, path.rpartition("/")[2], since):
        if step.session and focus.changed_by(step):
            score = 0 if found else LIKELY
            found.setdefault(step.session, Link("", step.session, step.id, "uncommitted", score))
    return list(found.values())

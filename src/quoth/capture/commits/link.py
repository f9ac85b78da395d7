"""Which sessions led to a commit, and how sure that is.

| How | The session |
|---|---|
| `printed` | ran git, which printed this commit's hash, or that of a commit which it rewrites |
| `message` | wrote the commit's subject in a command |
| `ran` | was running a command that commits, at the moment of the commit |
| `squashed` | wrote one of the commits, or the pull request, that were squashed into this one |
| `edits` | changed the commit's files beforehand, and no other commit took those changes |
| `nearby` | had lately spoken of its files or subject, or led to its parent; only possible |
| `followed` | was given its hash, or began with its files, just after it; only possible |
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from quoth.access.context import Context
from quoth.capture.commits.steps import Steps, day_numbers, is_same_file, is_sweep
from quoth.ledger.records import GitCommit, Turn
from quoth.ledger.store import commit_links, commits, turns
from quoth.ledger.store.commit_links import LIKELY, Link
from quoth.ledger.store.commits import Known
from quoth.ledger.times import DAY

SLACK = 120  # seconds by which a step's time and its commit's may differ
_LONGEST_COMMAND = 900  # seconds; a commit's hooks may run the tests
_EDITS_LAST = 3 * DAY
_SQUASHED_EDITS_LAST = 14 * DAY
_NEARBY_LASTS = DAY / 2
_NEARBY_TURNS = 150
_LEAST = 0.25
_NAMED = 0.43
_MOST_LINKS = 12
_DISTINCT = 30  # characters of a subject that two commits seldom share by chance
_PULL_NUMBER = r" \(#(\d+)\)$"
_COMMITS = r"\b(?:git|jj)\b[^|;&\n]{0,200} (?:commit|merge|revert|cherry-pick|am|pull|rebase)\b"
_MAY_COMMIT = r"(?i)commit|release|bump|version|publish|ship|land\b"

Sign = tuple[Turn, str, float]  # the step, how it shows the link, and the score


class Linker:
    """For the commits of the context's project. `user` is who git says commits in this clone."""

    def __init__(self, ctx: Context, user: str) -> None:
        self.ctx, self.user = ctx, user
        self.project = ctx.project or ""
        self.steps = Steps(ctx)
        self._found: dict[str, list[Link]] = {}
        self._commits_of = lru_cache(20)(self._read_commits)
        self._changed_by = lru_cache(200)(self._read_changed)

    def links(self, commit: GitCommit, known: Known) -> list[Link]:
        """One for each session, best first. Ask about a parent before its children."""
        signs = list(self._written(commit, known))
        if not any(score >= LIKELY for _, _, score in signs):
            signs += self._squashed(commit)
        if not any(score >= LIKELY for _, _, score in signs):
            signs += self._running(commit, known)
        signs += self._edits(commit, known, signs)
        if not any(score >= LIKELY for _, _, score in signs):
            signs += self._swept(commit, known)
            signs += self._nearby(commit)
        best: dict[str, Link] = {}
        for step, how, score in sorted(signs, key=lambda sign: (-sign[2], -sign[0].time)):
            session = step.session or ""
            if score >= _LEAST:
                best.setdefault(session, Link(commit.id, session, step.id, how, round(score, 3)))
        self._found[commit.id] = links = list(best.values())[:_MOST_LINKS]
        return links

    def _written(self, commit: GitCommit, known: Known) -> Iterator[Sign]:
        """Of a commit that was rewritten, the session that first made it comes first."""
        same_time = commits.authored_between(self.ctx.db, self.project, commit.time, commit.time)
        family = [one for one in same_time if one.change == known.change]
        for one in family:
            for step in self.steps.printing(one.hash):
                yield step, "printed", 1.0 if _made_at(step, commit.time) else 0.94
        headlines = {commit.headline}
        if family[1:]:
            duplicates = commits.records(
                self.ctx.db, self.steps.circles, [one.id for one in family]
            )
            headlines |= {duplicate.headline for duplicate in duplicates.values()}
        for headline in headlines:
            for step in self.steps.writing(headline):
                if _made_at(step, commit.time):
                    yield step, "message", 0.97
                elif any(_made_at(step, one.committed) for one in family):
                    yield step, "message", 0.92
                elif not self._made_another(step, known):
                    yield step, "message", self._plausible(step, headline, commit)

    def _made_another(self, step: Turn, known: Known) -> bool:
        """Whether a step that wrote this commit's subject did so for another with the same one."""
        made = commits.authored_between(
            self.ctx.db, self.project, step.time - _LONGEST_COMMAND, step.time + SLACK
        )
        ids = [one.id for one in made if one.trunk and one.change != known.change]
        others = commits.records(self.ctx.db, self.steps.circles, [known.id, *ids])
        return any(others[id].headline == others[known.id].headline for id in ids if id in others)

    def _plausible(self, step: Turn, headline: str, commit: GitCommit) -> float:
        """The score of the right words at another time. "Fix tests" could be anyone's."""
        changed = self._changed_by(step.session or "")
        shares_files = any(is_same_file(one, path) for path in commit.files[:40] for one in changed)
        near = 0.04 / (1 + abs(commit.time - step.time) / DAY)
        if len(headline) >= _DISTINCT:
            return near + (0.8 if shares_files else 0.6)
        return near + 0.55 if shares_files and len(headline.split()) > 2 else 0

    def _squashed(self, commit: GitCommit) -> Iterator[Sign]:
        """A squash lists the subjects of its commits, and a host adds the request's number."""
        title = re.sub(_PULL_NUMBER, "", commit.headline)
        if commit.headline.startswith("Squashed commit of"):
            lines = re.findall(r"(?m)^Date: .*\n\n +(.+)", commit.text)
        else:
            lines = re.findall(r"(?m)^\* (.+)", commit.text)
        lines += [title] if title != commit.headline else []
        signs = [
            (step, self._plausible(step, line, commit))
            for line in lines[:100]
            for step in self.steps.writing(line)
        ]
        for step, score in signs:
            own = sum(other.session == step.session for other, _ in signs)
            yield step, "squashed", score and score + 0.05 * own / len(signs)

    def _running(self, commit: GitCommit, known: Known) -> Iterator[Sign]:
        """A step's time is that of its result, so it began after the turn before it."""
        seen = set()
        for step in self.steps.between(known.committed - 1, known.committed + _LONGEST_COMMAND):
            command = step.data.get("command")
            if not command or step.data.get("commits") or step.session in seen:
                continue
            commits_itself = re.search(_COMMITS, command)
            if not commits_itself and not re.search(_MAY_COMMIT, command):
                continue
            seen.add(step.session)
            before = turns.turns_before(
                self.ctx.db, self.steps.circles, step.session or "", step.seq, 1
            )
            began = before[0].time if before else step.time - SLACK
            if began <= commit.time + 1 and not self._is_anothers(commit):
                yield step, "ran", 0.85 if commits_itself else 0.7

    def _edits(self, commit: GitCommit, known: Known, signs: Sequence[Sign]) -> list[Sign]:
        """By the share of the commit's files that each session was among the last to change."""
        is_squash = bool(re.search(_PULL_NUMBER, commit.headline))
        start = commit.time - (_SQUASHED_EDITS_LAST if is_squash else _EDITS_LAST)
        if not commit.files or not self.steps.any_between(start, commit.time):
            return []
        edits: dict[str | None, dict[str, Turn]] = {}
        for path in commit.files:
            found = list(self.steps.editing(path, start, commit.time + 1))
            taken = self._last_taken(path, found[0].time, commit, known) if found else 0
            for step in found:
                if step.time > taken + 1:
                    edits.setdefault(step.session, {})[path] = step
        # Whoever is known to have made the commit comes before those who only had a hand in it.
        most = min([0.8, *(score - 0.01 for _, _, score in signs if score >= LIKELY)])
        scored = []
        for by_path in edits.values():
            last = max(by_path.values(), key=lambda step: step.time)
            share, hours = len(by_path) / len(commit.files), (commit.time - last.time) / 3600
            if hours > 24 and share < 0.5:  # busy files are in everyone's commits
                continue
            fresh = 1 / (1 + max(hours, 0))
            score = 0.15 + 0.4 * share**0.5 + 0.25 * fresh
            if self._is_anothers(commit) and not is_squash:
                score /= 2
            scored.append((last, "edits", min(score, most)))
        return scored

    def _swept(self, commit: GitCommit, known: Known) -> Iterator[Sign]:
        """A replacement over many files names none of them, so its moment has to tell."""
        if not commit.files[1:] or self._is_anothers(commit):
            return
        for step in self.steps.between(commit.time - _LONGEST_COMMAND, commit.time):
            if is_sweep(step) and not any(
                self._last_taken(path, step.time, commit, known) > step.time
                for path in commit.files[:40]
            ):
                yield step, "edits", LIKELY

    def _nearby(self, commit: GitCommit) -> Iterator[Sign]:
        """For work that left no step: a person's own edits, or a transcript that was not kept."""
        if self._is_anothers(commit) or len(commit.data["parents"]) > 1:
            return
        start, end = commit.time - _NEARBY_LASTS, commit.time + _LONGEST_COMMAND
        threads = self.steps.threads(start, end)
        parents = self._parents_session(commit) if threads else None
        for thread in threads:
            before = [turn for turn in thread if turn.time <= commit.time]
            after = thread[len(before) :]
            if before:
                # A step's time is that of its result, so this one was running at the commit.
                before += [turn for turn in after[:1] if turn.kind == "tool"]
                files, subject = _spoken_of(commit, before[-_NEARBY_TURNS:])
                goes_on = before[-1].session == parents
                if files or subject >= 0.5 or goes_on:
                    fresh = 1 / (1 + max(commit.time - before[-1].time, 0) / 3600)
                    score = 0.11 * fresh + 0.05 * files + 0.04 * subject + 0.04 * goes_on
                    yield before[-1], "nearby", _LEAST + score
            yield from _followed(commit, after, is_new=not before)

    def _parents_session(self, commit: GitCommit) -> str | None:
        """The session that led to the commit before, if the same person made both."""
        ids = [commits.id_of(self.project, parent) for parent in commit.data["parents"]]
        for id, parent in commits.records(self.ctx.db, self.steps.circles, ids).items():
            if id not in self._found:
                stored = commit_links.of_commits(self.ctx.db, self.steps.circles, [id])
                self._found[id] = stored.get(id, [])
            if self._found[id] and parent.data.get("name") == commit.data["name"]:
                return self._found[id][0].session
        return None

    def _last_taken(self, path: str, start: float, commit: GitCommit, known: Known) -> float:
        """When another commit last took the file's changes, between `start` and this one."""
        times = [0.0]
        for day in day_numbers(start, commit.time):
            for other, its, files in self._commits_of(day):
                if path not in files or other.time >= commit.time or its.change == known.change:
                    continue
                squashed_here = known.trunk and not its.trunk and files <= set(commit.files)
                if not squashed_here:
                    times.append(other.time)
        return max(times)

    def _is_anothers(self, commit: GitCommit) -> bool:
        return bool(self.user) and commit.data["name"].casefold() != self.user.casefold()

    def _read_commits(self, day: int) -> list[tuple[GitCommit, Known, set[str]]]:
        made = commits.authored_between(self.ctx.db, self.project, day * DAY, (day + 1) * DAY - 1)
        found = commits.records(self.ctx.db, self.steps.circles, [one.id for one in made])
        return [(found[o.id], o, set(found[o.id].files)) for o in made if o.id in found]

    def _read_changed(self, session: str) -> set[str]:
        steps = turns.session_turns(self.ctx.db, self.steps.circles, session)
        return {path for step in steps for path in step.data.get("changed", ())}


def _followed(commit: GitCommit, after: list[Turn], *, is_new: bool) -> Iterator[Sign]:
    """A session that was told of the commit by its hash, or that began by looking at its files."""
    for turn in after:
        if turn.kind in ("user", "program") and commit.hash[:7] in turn.text:
            yield turn, "followed", _NAMED - 0.01 * (turn.time - commit.time) / _LONGEST_COMMAND
            return
    if is_new and after:
        files, subject = _spoken_of(commit, after[:_NEARBY_TURNS])
        if files or subject >= 0.5:
            soon = 1 / (1 + (after[0].time - commit.time) / 300)
            yield after[0], "followed", _LEAST + 0.11 * soon + 0.05 * files + 0.04 * subject


def _spoken_of(commit: GitCommit, some: Sequence[Turn]) -> tuple[float, float]:
    """The shares of a commit's file names, and of its subject's words, that these turns hold."""
    text = "\n".join(turn.text for turn in some).casefold()
    names = {path.rpartition("/")[2].casefold() for path in commit.files[:40]}
    words = set(re.findall(r"[^\W_]{4,}", commit.headline.casefold()))
    return _share_in(names, text), _share_in(words, text)


def _share_in(words: set[str], text: str) -> float:
    return sum(word in text for word in words) / (len(words) or 1)


def _made_at(step: Turn, at: float) -> bool:
    return -SLACK <= step.time - at <= _LONGEST_COMMAND

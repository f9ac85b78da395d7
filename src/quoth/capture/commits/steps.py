"""A project's tool steps, arranged for finding those that led to a commit."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from quoth.access.context import Context
from quoth.ledger.records import Turn
from quoth.ledger.store import commits, roster
from quoth.ledger.times import DAY

_DAYS_HELD = 20
_WRITES = (
    r"\b(?:sed|perl) (?:-\w+ )*-\w*i\b(?:'[^']*'|\"[^\"]*\"|[^|;&\n])*"
    r"|\b(?:mv|rm|tee) [^|;&\n]*|\s>>? ?[\w./-]+"
)
_SWEEPS = r"(?:-exec|xargs) [^|;&\n]{0,40}\b(?:sed|perl) (?:-\w+ )*-\w*i\b"
_EDGES = "\"'\n"


class Day:
    """One day's steps, and by file name those that changed a file."""

    def __init__(self, steps: list[Turn]) -> None:
        self.steps = steps
        self.edits: dict[str, list[tuple[str, Turn]]] = defaultdict(list)
        for step in steps:
            for path in changed_by(step):
                self.edits[_name(path)].append((path, step))


class Steps:
    def __init__(self, ctx: Context) -> None:
        self.db, self.circles = ctx.db, ctx.searchable
        self.projects = roster.aliases(ctx.db, [ctx.project or ""])
        self._day = lru_cache(_DAYS_HELD)(self._read_day)
        self._said = lru_cache(_DAYS_HELD)(self._read_said)
        self._by_hash: dict[str, list[tuple[str, Turn]]] = defaultdict(list)
        self._by_word: dict[str, list[tuple[str, Turn]]] = defaultdict(list)
        for step in self._own(commits.committing_steps(ctx.db, self.circles)):
            printed = [line.partition(" ") for line in step.data.get("commits", ())]
            for hash, _, _ in printed:
                self._by_hash[hash[:7]].append((hash, step))
            lines = [step.data.get("command", ""), *(subject for _, _, subject in printed)]
            text = _unquoted("\n".join(lines))
            for word in set(re.findall(r"\w+", text)):
                self._by_word[word].append((text, step))

    def printing(self, hash: str) -> list[Turn]:
        """The steps in which git said that it had made this commit."""
        return [step for start, step in self._by_hash.get(hash[:7], ()) if hash.startswith(start)]

    def writing(self, headline: str) -> list[Turn]:
        """The steps that gave this line as a commit's subject or a pull request's title."""
        wanted = _unquoted(headline).strip()
        lists = [self._by_word.get(word, []) for word in re.findall(r"\w+", wanted)]
        candidates = min(lists, key=len, default=[])
        return [step for text, step in candidates if _stands_alone(wanted, text)]

    def between(self, start: float, end: float) -> Iterator[Turn]:
        for day in self._days(start, end):
            yield from (step for step in day.steps if start <= step.time <= end)

    def editing(self, path: str, start: float, end: float) -> Iterator[Turn]:
        for day in self._days(start, end):
            for changed, step in day.edits.get(_name(path), ()):
                if start <= step.time <= end and is_same_file(changed, path):
                    yield step

    def threads(self, start: float, end: float) -> list[list[Turn]]:
        """The steps and words of a stretch of time, in order, for each session and subagent."""
        said = [turn for number in day_numbers(start, end) for turn in self._said(number)]
        turns = [*self.between(start, end), *(turn for turn in said if start <= turn.time <= end)]
        found: dict[tuple[str | None, str | None], list[Turn]] = {}
        for turn in sorted(turns, key=lambda turn: turn.seq):
            found.setdefault((turn.session, turn.meta.get("subagent")), []).append(turn)
        return list(found.values())

    def any_between(self, start: float, end: float) -> bool:
        return any(day.steps for day in self._days(start, end))

    def _days(self, start: float, end: float) -> list[Day]:
        return [self._day(number) for number in day_numbers(start, end)]

    def _read_day(self, number: int) -> Day:
        start = number * DAY
        return Day(self._own(commits.steps_between(self.db, self.circles, start, start + DAY)))

    def _read_said(self, number: int) -> list[Turn]:
        start = number * DAY
        return self._own(commits.said_between(self.db, self.circles, start, start + DAY))

    def _own(self, steps: Sequence[Turn]) -> list[Turn]:
        return [step for step in steps if step.project in self.projects and step.session]


def changed_by(step: Turn) -> list[str]:
    """The files that a step wrote, or that it named to a command which writes its arguments."""
    if "command" not in step.data or "changed" in step.data:
        return step.data.get("changed", [])
    if step.data.get("outcome") == "denied":
        return []
    writing = " ".join(re.findall(_WRITES, step.data["command"]))
    return [path.removeprefix("./") for path in re.findall(r"[\w./-]{1,300}\.\w+", writing)]


def is_sweep(step: Turn) -> bool:
    """Whether it edited in place whatever files a search had found."""
    command = step.data.get("command", "")
    return step.data.get("outcome") != "denied" and bool(re.search(_SWEEPS, command))


def day_numbers(start: float, end: float) -> range:
    return range(int(start // DAY), int(end // DAY) + 1)


def is_same_file(changed: str, path: str) -> bool:
    """Whether a step's path is this file of the repository.

    A step made in another worktree, or in a subfolder on another machine, spells it otherwise.
    """
    changed = changed.replace("\\", "/")
    if changed.startswith("/") or changed[1:2] == ":" or "worktrees/" in changed:
        return changed.endswith(f"/{path}")
    return changed == path or ("/" in changed and path.endswith(f"/{changed}"))


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _unquoted(text: str) -> str:
    """Without the escapes that a shell would have taken out."""
    return text.replace("'\"'\"'", "'").replace("'\\''", "'").replace("\\", "").casefold()


def _stands_alone(line: str, text: str) -> bool:
    """Whether the text has it as a whole argument or a whole line, and not among other words."""
    at = text.find(line)
    while at >= 0:
        before, after = text[:at], text[at + len(line) :]
        opens = not before or before[-1] in _EDGES
        if (opens and after.lstrip(" ")[:1] in _EDGES) or (
            before.endswith("m ") and after[:1] in " ;&\n"
        ):
            return True
        at = text.find(line, at + 1)
    return False

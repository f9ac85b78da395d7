"""The commands that really test, lint and build in a project: those that passed most often."""

import re
from collections import defaultdict
from collections.abc import Sequence

from quoth.capture.experiences.matching import actions
from quoth.learning.habits.requests import FEWEST_SESSIONS
from quoth.ledger.records import Turn
from quoth.ledger.store.habits import COMMAND, Habit

_PURPOSES = {
    "test": r"\b(?:\w*tests?|rspec|jest|mocha|phpunit|tox|nox)\b",
    "lint": r"lint|\b(?:ruff|clippy|mypy|pyright|flake8|rubocop|vet|prek|pre-commit|typecheck)\b",
    "build": r"\b(?:build|compile|tsc|assemble)\b|^make$",
}
_NOT_TOOLS = ("git", "gh", "glab", "rm", "mkdir", "cp", "mv", "touch", "chmod", "curl")
_NAMING_WORDS = 4  # a line's purpose is told by its first words
_LONGEST = 100


def usual_commands(steps: Sequence[Turn]) -> list[Habit]:
    """The one line for each purpose, from a project's latest tool steps."""
    passed: dict[tuple[str, str], dict[str | None, tuple[Turn, int]]] = defaultdict(dict)
    for step in filter(_passed, steps):
        for words in actions(step.data["command"]):
            line = " ".join(words)
            start = step.text.find(line)  # one with quotes in it is too particular to recur
            if start >= 0 and len(line) <= _LONGEST and (purpose := _purpose(words)):
                passed[purpose, line].setdefault(step.session, (step, start))
    found: dict[str, Habit] = {}
    # A project's own task, such as `make lint`, comes before a tool that does a part of it.
    for purpose, line in sorted(passed, key=lambda key: (key[0] not in key[1], -len(passed[key]))):
        runs = passed[purpose, line]
        if len(runs) >= FEWEST_SESSIONS and purpose not in found:
            step, start = max(runs.values(), key=lambda run: run[0].time)
            repeats = [(turn.id, at, turn.time) for turn, at in runs.values()]
            span = (start, start + len(line))
            found[purpose] = Habit(COMMAND, purpose, len(runs), step.id, span, repeats)
    return list(found.values())


def _passed(step: Turn) -> bool:
    data = step.data
    is_sound = data.get("outcome") == "ok" and not data.get("complained")
    return "command" in data and is_sound and data.get("tests") != "failed"


def _purpose(words: list[str]) -> str | None:
    if words[0] in _NOT_TOOLS:
        return None
    named = " ".join(word for word in words[:_NAMING_WORDS] if "/" not in word.removeprefix("./"))
    return next((purpose for purpose, signs in _PURPOSES.items() if re.search(signs, named)), None)

"""The errors that keep returning in a project, each with what last got past it."""

from collections import defaultdict
from collections.abc import Sequence

from quoth.capture.experiences import episodes
from quoth.capture.experiences.episodes import MAX_DISTANCE, episode_at, is_a_trap
from quoth.capture.experiences.matching import actions, signature
from quoth.learning.habits.requests import FEWEST_SESSIONS
from quoth.ledger.records import Turn
from quoth.ledger.store import habits
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.database import Database
from quoth.ledger.store.habits import ERROR, Habit

_FAILURES = 2000
_TRIED = 12  # of an error's latest failures, how many are searched for a cure
_LONGEST = 160


def returning_errors(db: Database, circle: int) -> list[Habit]:
    """Only traps count: tests and linters fail in most sessions, for a new reason each time."""
    by_signature: dict[str, list[tuple[Turn, str]]] = defaultdict(list)
    for step in habits.failed_steps(db, circle, _FAILURES):
        error = episodes.error_line(step)
        if error and error in step.text and actions(step.data["command"], error):
            by_signature[signature(error)].append((step, error))
    returning = [
        failures
        for failures in by_signature.values()
        if len({step.session for step, _ in failures}) >= FEWEST_SESSIONS
    ]
    return list(filter(None, (_habit(db, circle, failures) for failures in returning)))


def _habit(db: Database, circle: int, failures: Sequence[tuple[Turn, str]]) -> Habit | None:
    """`failures` are newest first. The one that words it is the last that was got past."""
    cures = [(step, error, _cure(db, circle, step)) for step, error in failures[:_TRIED]]
    # A step that was taken says more than a command that passed when it was run again.
    step, error, cure = max(cures, key=lambda found: min(len(found[2]), 2))
    is_of_the_setting = episodes.names_its_cause(error) and not episodes.is_about_the_code(error)
    if not cure and (not is_of_the_setting or episodes.lacks_a_path(error)):
        return None
    repeats = {one.session: (one.id, one.text.rindex(line), one.time) for one, line in failures}
    start = step.text.rindex(error)
    span = (start, start + min(len(error), _LONGEST))
    return Habit(ERROR, "", len(repeats), step.id, span, [*repeats.values()], cure)


def _cure(db: Database, circle: int, failed: Turn) -> list[str]:
    """The ids of the steps that got past a failure, the last being the command that passed."""
    later = stored_turns.session_turns(
        db, [circle], failed.session or "", after=failed.seq, limit=3 * MAX_DISTANCE
    )
    agent = failed.meta.get("subagent")
    own = [turn for turn in later if turn.kind == "tool" and turn.meta.get("subagent") == agent]
    if not (episode := episode_at([failed, *own], 0)):
        return []
    is_a_retry = episode.names_its_cause and episode.is_rerun and not episode.edits_code
    if is_a_trap(episode) or (is_a_retry and not episode.steps):
        return [turn.id for turn in (*episode.steps, episode.passed)]
    return []

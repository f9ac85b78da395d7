"""Episodes in a session: a command failed, these steps followed, and then it passed.

Only traps of the environment and the tools count. A failure that was mended in the code is the
ordinary course of work, and the repository already has its fix.
"""

from __future__ import annotations

import re

from quoth.capture.experiences.matching import actions, signature
from quoth.system import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from quoth.ledger.records import Turn

MAX_DISTANCE = 25  # tool steps from the failure to the pass
_MAX_STEPS = 6
_ENVIRONMENT = (
    r"(?i)command not found|: not found$|not recognized as|no module named|missing (go.sum|script)"
    r"|cannot find (module|package)|(permission|access) denied|not permitted|read-only file"
    r"|connection refused|could not (connect|resolve|find|read)|cannot connect|already in use"
    r"|(?-i:\bE(ACCES|PERM|NOENT|ADDRINUSE|CONNREFUSED|RESOLVE|BADENGINE|NOSPC)\b|\bERR_[A-Z_]+)"
    r"|environment variable|is not set|must be set|not (installed|trusted|logged|running)"
    r"|certificate|out of memory|no space left|lock ?file|\.lock\b|is locked|flag provided but"
    r"|(unknown|unrecognized|invalid|illegal) (flag|option|argument|command)|toolchain"
    r"|requires (go|python|node|rustc|java)\b|unsupported|incompatible|shared (object|librar)"
    r"|externally.managed|dubious ownership|\bunauthorized|\bauthentication"
    r"|no such (file|table|host)|does not exist|failed to sign"
)
_ABOUT_THE_CODE = r"""(?x) Assertion | \bassert\b | ---\ FAIL | ^FAILED\b | \d\ (?:failed|failing)
    | [Ee]xpected | formatting | SyntaxError | \.\w{1,4}[:(]\d+[:,]\d+"""
_COMPLAINT = r"(?i)error|fatal|fail|cannot|can't|unable|missing|invalid|refus|denied|not found"
_SAYS_NOTHING = r"(?i)exit(?:ed)? (?:with )?(?:code|status)|^make.*\*\*\*.*error|^traceback|^usage"
_SETTINGS = r"""(?ix) (?:^|/) (?: \.[\w.-]+ | makefile | dockerfile | justfile | gemfile
    | go\.(?:mod|work) | [\w.-]*(?:\.config\.|config\.json|requirements)[\w.-]*
    | package\.json | pom\.xml | cmakelists\.txt
    | [\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|env|gradle|properties) ) $"""
_ONLY_CHECKS = r"fmt\b|lint|\b(format|prettier|black|version|list|info|tasks|graph)\b|^command -v"
_SETS_UP = r"""(?x) ^(?!git)\w+\ add
    | \b(?: install | ci | sync | tidy | download | up | (?:re)?start
    | migrate | init | generate | export | source | chmod | chown | kill | login | use | venv )\b"""
# What only starts the program that follows it.
_RUNNER = r"""(?x) ^(?: (?:uv|poetry|pipenv|pdm|bundle|mise)\ (?:run|exec|x) | npx | bunx | uvx
    | (?:npm|pnpm|yarn)\ (?:exec|dlx) | uv(?=\ pip) | python | (?:ba|z)?sh )\ """


class Episode:
    """`error` is the line of the failure that says most. `steps` are the turns that mended it."""

    def __init__(self, failed: Turn, error: str, steps: list[Turn], passed: Turn) -> None:
        self.failed = failed
        self.error = error
        self.steps = steps
        self.passed = passed
        self.names_its_cause = bool(re.search(_ENVIRONMENT, error))


def episodes(turns: Sequence[Turn]) -> Iterator[Episode]:
    """From the tool turns of one agent, in order."""
    seen: set[tuple[str, str]] = set()
    for at, failed in enumerate(turns):
        error = _error_line(failed.data.get("error", "")) if "command" in failed.data else None
        aims = _aims(failed.data["command"], error) if error else []
        if not error or not aims:
            continue
        later = turns[at + 1 : at + 1 + MAX_DISTANCE]
        end = next((n for n, turn in enumerate(later) if _passes(turn, aims, error)), None)
        if end is None or (later[end].id, signature(error)) in seen:
            continue
        seen.add((later[end].id, signature(error)))
        episode = Episode(failed, error, list(filter(_changes, later[:end])), later[end])
        if _is_a_trap(episode):
            yield episode


def _error_line(error: str) -> str | None:
    lines = [line for line in error.splitlines() if not re.search(_SAYS_NOTHING, line)]
    lines = [line for line in lines if len(signature(line)) >= 15 and re.search(r"\w{3}", line)]
    for telling in (_ENVIRONMENT, _COMPLAINT):
        if found := list(filter(re.compile(telling).search, lines)):
            return max(found[:2], key=len)
    return lines[-1] if lines else None


def _aims(command: str, error: str) -> list[tuple[str, set[str]]]:
    """What a line sets out to do, however it is started: `pytest a.py` for `uv run pytest a.py`."""
    found = []
    for first, *words in actions(command, error):
        line = [first.rstrip("0123456789."), *(w for w in words if not w.startswith("-"))]
        plain = re.sub(_RUNNER, "", re.sub(_RUNNER, "", " ".join(line)))
        program, *rest = plain.replace("docker-compose", "docker compose").split(" ")
        if program not in ("", "export", "source", "set"):
            found.append((program.rpartition("/")[2], set(rest) - {"run"}))
    return found


def _passes(turn: Turn, aims: list[tuple[str, set[str]]], error: str) -> bool:
    """Whether it did all that the failed command set out to do. Doing less is no cure."""
    data = turn.data
    tests = data.get("tests", "failed" if data.get("complained") else "passed")
    if data.get("outcome") != "ok" or tests == "failed":
        return False
    done = _aims(data.get("command", ""), error)

    def covers(wanted: set[str], given: set[str]) -> bool:
        is_whole_suite = not given and "tests" in data
        return wanted == given or set() < wanted <= given or is_whole_suite

    return all(any(p == q and covers(wanted, given) for q, given in done) for p, wanted in aims)


def _changes(turn: Turn) -> bool:
    data = turn.data
    if data.get("outcome") in ("failed", "denied") or data.get("tests"):
        return False
    done = (" ".join(words[:4]) for words in actions(data.get("command", "")))
    return bool(_edited(turn)) or not all(re.search(_ONLY_CHECKS, action) for action in done)


def _edited(turn: Turn) -> list[str]:
    command, paths = turn.data.get("command", ""), list(turn.data.get("changed", ()))
    for each in shell.commands(command):
        paths += [path for path in each.outputs if not path.startswith(("/dev/", "/tmp/"))]
    paths += [words[-1] for words in actions(command) if words[0] in ("sed", "perl", "apply_patch")]
    return paths + (["a script"] if re.search(r"(?s)<<.*\bwrite", command) else [])


def _sets_up(turn: Turn) -> bool:
    done = actions(turn.data.get("command", ""))
    return any(
        re.search(_SETS_UP, " ".join(w for w in words[:4] if " " not in w)) for words in done
    )


def _is_a_trap(episode: Episode) -> bool:
    failed, steps = episode.failed.data, episode.steps
    in_code = [t for t in steps if not all(re.search(_SETTINGS, path) for path in _edited(t))]
    set_up = [turn for turn in steps if turn not in in_code and _sets_up(turn)]
    if episode.names_its_cause:
        # Where code was edited too, that was the cure, unless something was plainly set up.
        episode.steps = steps = set_up if in_code else steps
        is_run_otherwise = failed["command"] != episode.passed.data["command"]
        # A path that was only mistyped teaches nothing.
        is_a_slip = bool(re.search(r"(?i)no such file|does not exist", episode.error))
        return len(steps) <= _MAX_STEPS and bool(
            steps or (is_run_otherwise and not in_code and not is_a_slip)
        )
    is_a_bug = not set_up and re.search(_ABOUT_THE_CODE, failed["error"], re.M)
    if in_code or is_a_bug or len(steps) > _MAX_STEPS:
        return False
    # With no cause named, only the same command passing shows that the steps were the cure.
    before, after = actions(failed["command"]), actions(episode.passed.data["command"])
    # Git is left out: what it turns down is mostly the user's doing.
    is_same = all(words in after and words[0] != "git" for words in before)
    sets = [
        re.findall(r"\b[A-Z_]{2,}=", t.data["command"]) for t in (episode.failed, episode.passed)
    ]
    return is_same and bool(steps or before != after or sets[0] != sets[1])

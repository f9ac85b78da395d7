"""Episodes in a session: a command failed, these steps followed, and then it passed.

Only traps of the environment and the tools count. A failure that was mended in the code is the
ordinary course of work, and the repository already has its fix.
"""

from __future__ import annotations

import re

from quoth.capture.experiences.matching import actions, only_looks, signature
from quoth.system import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from quoth.ledger.records import Turn


MAX_DISTANCE = 25  # tool steps from the failure to the pass
_MAX_STEPS = 6
_MAX_TRIES = 3  # commands from a failure to another way of running it
_SETTINGS = r"""(?ix) (?:^|/) (?: \.[\w.-]+ | makefile | dockerfile | justfile | gemfile
    | go\.(?:mod|work) | [\w.-]*(?:\.config\.|config\.json|requirements)[\w.-]*
    | package\.json | pom\.xml | cmakelists\.txt
    | [\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|env|gradle|properties) ) $"""
_SETS_UP = r"""(?x) ^(?!git)\w+\ add
    | (?<![\w-])(?: install | ci | sync | tidy | download | up | (?:re)?start
    | migrate | init | generate | export | source | chmod | chown | kill | login | use | venv
    | trust )(?![\w-])"""
# What may clear the way for a command, without setting anything up.
_CLEARS = r"""(?x) ^(?: rm | mv | cp | ln | mkdir | touch | unset | p?kill
    | git\ (?: pull | fetch | rebase | merge | config | submodule ) )\b | \b(?:clean|prune)\b"""
_SETS_SHELL = ("export", "source", "set")
_HIDES_FAILURE = r"\|\||2> ?/|&\s*$"
# What only starts the program that follows it.
_RUNNER = r"""(?x) ^(?: (?:uv|poetry|pipenv|pdm|bundle|mise)\ (?:run|exec|x) | npx | bunx | uvx
    | (?:npm|pnpm|yarn)\ (?:exec|dlx) | uv(?=\ pip) | python | (?:ba|z)?sh )\ """


class Episode:
    """`error` is the line of the failure that says most. `steps` are those that can have mended it.

    They are chosen from `between`, which is all that the agent did from the failure to the pass.
    """

    def __init__(self, failed: Turn, error: str, between: Sequence[Turn], passed: Turn) -> None:
        self.failed = failed
        self.error = error
        self.passed = passed
        done = [turn for turn in between if turn.data.get("outcome") not in ("failed", "denied")]
        in_code = [t for t in done if not all(_is_setting(path, failed) for path in _edited(t))]
        self.edits_code = bool(in_code)
        self.set_up = [turn for turn in done if turn not in in_code and _does(turn, _SETS_UP)]
        # Where code was edited too, that was the cure, unless something was plainly set up.
        self.steps = self.set_up if in_code else list(filter(_may_mend, done))
        self.tries = 1 + sum("command" in turn.data for turn in between)
        self.is_rerun = _invocation(failed, error) == _invocation(passed, error)
        self.names_its_cause = names_its_cause(error)


def episodes(turns: Sequence[Turn]) -> Iterator[Episode]:
    """The episodes in one agent's tool turns, which are given in order."""
    for at in range(len(turns)):
        if (episode := episode_at(turns, at)) and is_a_trap(episode):
            yield episode


def episode_at(turns: Sequence[Turn], at: int) -> Episode | None:
    """What led from the failure of one of these turns to a pass, whatever kind of failure it is."""
    failed = turns[at]
    error = error_line(failed)
    if not error or not (aims := _failed_aims(failed.data["command"], error)):
        return None
    later = turns[at + 1 : at + 1 + MAX_DISTANCE]
    for end, turn in enumerate(later):
        if (again := error_line(turn)) and signature(again) == signature(error):
            return None  # nothing so far was a cure; the last failure begins the episode
        if _passes(turn, failed, aims, error):
            return Episode(failed, error, later[:end], turn)
    return None


def _failed_aims(command: str, error: str) -> list[tuple[str, set[str]]]:
    """Of `git commit && git push`, only the push if the error is that it "failed to push"."""
    aims = _aims(command, error)
    named = set(re.findall(r"failed to (\w+)", error))
    return [(program, words) for program, words in aims if words & named] or aims


def _aims(command: str, error: str) -> list[tuple[str, set[str]]]:
    """What a line sets out to do, however it is started: `pytest a.py` for `uv run pytest a.py`."""
    found = []
    for first, *words in actions(command, error):
        line = [first.rstrip("0123456789."), *(w for w in words if not w.startswith("-"))]
        plain = re.sub(_RUNNER, "", re.sub(_RUNNER, "", " ".join(line)))
        program, *rest = plain.replace("docker-compose", "docker compose").split(" ")
        if program not in ("", *_SETS_SHELL):
            found.append((program.rpartition("/")[2], set(rest) - {"run"}))
    return found


def _passes(turn: Turn, failed: Turn, aims: list[tuple[str, set[str]]], error: str) -> bool:
    """Whether it did all that the failed command set out to do. Doing less is no cure."""
    data = turn.data
    tests = data.get("tests", "failed" if data.get("complained") else "passed")
    if data.get("outcome") != "ok" or tests == "failed":
        return False
    command = data.get("command", "")
    if re.search(_HIDES_FAILURE, command) and not re.search(_HIDES_FAILURE, failed.data["command"]):
        return False
    done = _aims(command, error)

    def covers(wanted: set[str], given: set[str]) -> bool:
        is_whole_suite = not given and "tests" in data
        return wanted == given or set() < wanted <= given or is_whole_suite

    return all(any(p == q and covers(wanted, given) for q, given in done) for p, wanted in aims)


def _invocation(turn: Turn, error: str) -> list[list[str]]:
    """How a line runs its programs, with its variables, and without what only trims the output."""
    done = actions(turn.data["command"], error)
    lines = [each.words for each in shell.commands(turn.data["command"]) if each.run in done]
    # Quotes are the cure for a pattern that the shell expands.
    return [[repr(w) if isinstance(w, shell.Quoted) else w for w in words] for words in lines]


def _is_setting(path: str, failed: Turn) -> bool:
    """A file of settings is the work itself when it is the one that the command was checking."""
    checked = re.search(r"lint|check|commit|valid|format|prettier", failed.data["command"])
    return bool(re.search(_SETTINGS, path)) and not (checked and path in failed.data["command"])


def _may_mend(turn: Turn) -> bool:
    """Running some other program in between is no cure."""
    return bool(_edited(turn)) or _does(turn, _SETS_UP) or _does(turn, _CLEARS)


def _edited(turn: Turn) -> list[str]:
    command, paths = turn.data.get("command", ""), list(turn.data.get("changed", ()))
    for each in shell.commands(command):
        paths += [path for path in each.outputs if not path.startswith(("/dev/", "/tmp/"))]
    paths += [words[-1] for words in actions(command) if words[0] in ("sed", "perl", "apply_patch")]
    return paths + (["a script"] if re.search(r"(?s)<<.*\bwrite", command) else [])


def _does(turn: Turn, kind: str) -> bool:
    done = [] if turn.data.get("tests") else actions(turn.data.get("command", ""))
    done = [words for words in done if words[0] not in _SETS_SHELL] or done  # as a mere preamble
    return any(re.search(kind, " ".join(w for w in words[:4] if " " not in w)) for words in done)


def is_a_trap(episode: Episode) -> bool:
    """Whether the fault lay outside the code, and the episode shows what got past it."""
    failed, passed, steps = episode.failed, episode.passed, episode.steps
    is_a_bug = is_about_the_code(failed.data["error"]) and not episode.set_up
    if is_a_bug or len(steps) > _MAX_STEPS:
        return False
    # Long after a failure, a command that resembles it is other work, unless it could not start.
    is_its_sequel = episode.tries <= _MAX_TRIES or lacks_a_program(episode.error)
    is_run_otherwise = is_its_sequel and not (episode.is_rerun or episode.edits_code)
    if episode.names_its_cause:
        # A path that was only mistyped teaches nothing.
        return bool(steps) or (is_run_otherwise and not lacks_a_path(episode.error))
    # With no cause named, only the same command passing shows that the steps were the cure.
    before, after = actions(failed.data["command"]), actions(passed.data["command"])
    # Git is left out: what else it turns down is mostly the user's doing.
    is_same = all(words in after and words[0] != "git" for words in before)
    return is_same and not episode.edits_code and (bool(steps) or is_run_otherwise)


# The line of a failed command's output that says what went wrong, and what kind of fault it is.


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
    r"|no such (file|table|host|command)|does not exist|failed to sign"
    r"|failed to push|has no upstream|divergent branches|no matches found"
)
_COMPLAINT = r"(?i)error|fatal|fail|cannot|can't|unable|missing|invalid|refus|denied|not found"
_SAYS_NOTHING = r"""(?ix) exit(?:ed)?\ (?:with\ )?(?:code|status) | ^traceback | ^usage
    # A runner's summary of what failed below it.
    | ^make.*\*\*\*.*error | task\ failed | could\ not\ compile | \[(?:build|setup)\ failed\]
    # The host's word on a call that never ran.
    | sibling\ tool\ call | ^cancelled:
    # What a shell's start-up files print before every command, and a line that `grep -n` found.
    | ^\S*(?:shell-snapshots/\S+|/\.(?:bash|z)\w+|/\.profile): | ^\S+\.\w+:\d+:(?![\d\ ])
    # Tests that passed, logs, advice, and the lines of a program's help.
    | ^(?:ok\b|---\ pass|===\ run|test\ result:\ ok) | (?-i:\b(?:INFO|DEBUG)\b)
    | ^(?:warning|hint|note): | ^--?\w[\w-]*(?:,\ --[\w-]+)?(?:\ \S+)?\ \ """
_ABOUT_THE_CODE = r"""(?mx) Assertion | \bassert\b | ---\ FAIL | ^FAILED\b
    | [1-9]\d*\ (?:failed|failing) | [Ee]xpected | formatting | SyntaxError
    | \.\w{1,4}[:(]\d+[:,]\d+ | ^\d+:\d+\ +error | \.{5}Failed"""
_SHELL = r"^(?:\(eval\)|(?:ba|z|da)?sh):(?: line)? ?(?:\d+:)? ?"
_MISTYPED = r"(?i)parse error|syntax error|pathspec|permission denied:$"
_NO_SUCH_PATH = r"(?i)no such file|does not exist"
_SHORT = 2  # lines; a longer output with no complaint in it is only what the command printed


def error_line(turn: Turn) -> str | None:
    """None unless the step is a command that failed, said why, and was not just mistyped."""
    printed = turn.data.get("error", "").splitlines() if "command" in turn.data else []
    lines = [line for line in printed if not re.search(_SAYS_NOTHING, line)]
    lines = [line for line in lines if len(signature(line)) >= 15 and re.search(r"\w{3}", line)]
    found = lines[:1] if len(printed) <= _SHORT else []
    for telling in (_COMPLAINT, _ENVIRONMENT):
        found = list(filter(re.compile(telling).search, lines)) or found
    line = max(found[:2], key=len, default=None)
    return None if not line or _is_a_slip(line) else line


def names_its_cause(error: str) -> bool:
    """Whether it blames the environment or the way that a tool was called."""
    return bool(re.search(_ENVIRONMENT, error))


def lacks_a_program(error: str) -> bool:
    return bool(re.search(r"(?i)command not found|: not found$|no module named", error))


def lacks_a_path(error: str) -> bool:
    return bool(re.search(_NO_SUCH_PATH, error))


def is_about_the_code(printed: str) -> bool:
    """Whether a test, a compiler or a linter found fault, as they do all day."""
    return bool(re.search(_ABOUT_THE_CODE, printed))


def _is_a_slip(error: str) -> bool:
    """A line that was mistyped, or the complaint of a `grep` or a `cd` beside the real command."""
    speaker, _, said = re.sub(_SHELL, "", error).partition(":")
    is_a_lookers = only_looks([speaker]) and "not found" not in said
    return (is_a_lookers and speaker != "git") or bool(re.search(_MISTYPED, error))

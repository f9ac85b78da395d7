"""The line of a failed command's output that says what went wrong, and what kind of fault it is."""

from __future__ import annotations

import re

from quoth.capture.experiences.matching import only_looks, signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.records import Turn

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

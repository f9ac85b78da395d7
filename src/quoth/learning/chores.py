"""Chores: the routine acts before which it matters how a user wants them done."""

from __future__ import annotations

import re

from quoth.ledger.languages import OTHER_SCRIPT

CHORES = ("commit", "push", "pull request", "release")

# Developers use these words in most languages.
_WORDS = {
    "pull request": r"\b(?:prs?|mrs?|(?:pull|merge)[ -]requests?)\b|プルリク",
    "release": r"\b(?:releases?|changelog|publish)\b|リリース|发布|发版|릴리[스즈]",
    "commit": r"\bcomm?it\w*|コミット|提交|커밋|коммит",
    "push": r"\bpush\w*|プッシュ|推送|푸[시쉬]|пуш",
}
# Words that would make a request look like one of `_NOT_ASKING`. They are taken out first.
_IN_A_REQUEST = (
    r"\b(?:create|open|make|raise|do|cut) the (?=\w)|\b(?:force|re)-(?=push|commit)"
    r"|\b(?:after that|when (?:you(?:'re| are) )?(?:done|finished|ready))\b"
    r"|(?:(?<=commit)|(?<=push))/(?=push|pr\b)"
)
# Things that are named after a chore, or that come after it.
_NAMESAKES = (
    r"\w[-_/](?:commit|push|release|pr)\w*|(?:commit|push|release|pr)s?[-_]\w|committee",
    r"--release|\brelease\W+(?:profile|build|mode)\b",
    r"\b(?:commit|push) (?:hooks?|notifications?|events?|sha|hash|trailers?)\b",
    r"\b(?:prs?|mrs?|pull requests?) (?:#?\d|comment|feedback|review|branch|is\b|was\b)",
    r"\b(?:prs?|mrs?) +[の的]",
)
# Words that speak of a chore and do not ask for it.
_NOT_ASKING = (
    r"\b(?:if (?:i|we)|when|i did|did not|didn't)\b[^,.;?\n]*|\d commits",
    r"\b(?:committed|commited|committing|commiting|pushed|pushing|opened an? \w+)",
    r"(?:commit|push|コミット|プッシュ) *(?:済|し(?:た|ない))|(?:已经?|不要)(?:提交|推送)",
    r"\b(?:the|this|that|these|those|my|your|our|other|each|every|which|both|no|on|of|after)"
    r" (?!and |then )(?:[\w-]+ )?(?<!and )(?<!then )(?:commit|push|release|pr|mr|pull request)s?\b",
)
_COMMANDS = {
    "commit": ("git commit", "jj commit", "jj describe"),
    "push": ("git push", "jj git push"),
    "pull request": ("gh pr create", "gh pr edit", "glab mr create", "glab mr update"),
    "release": (
        *("gh release create", "glab release create", "git tag", "goreleaser", "twine upload"),
        *(f"{tool} publish" for tool in ("npm", "pnpm", "yarn", "cargo", "uv", "poetry")),
    ),
}
_OTHER_TAG_USES = (
    *("-l", "-n", "-d", "-v", "--list", "--delete", "--verify", "--sort", "--points-at"),
    *("--contains", "--no-contains", "--merged", "--no-merged"),
)


def chores_asked(text: str) -> list[str]:
    """The chores that some words ask for, the most particular first."""
    return _chores_without(text, (*_NAMESAKES, *_NOT_ASKING))


def chores_meant(habit: str) -> list[str]:
    """Those that a habit is about. "Put the ticket in every commit" does not ask for one."""
    return _chores_without(habit, _NAMESAKES)


def _chores_without(text: str, patterns: tuple[str, ...]) -> list[str]:
    lowered = text.lower()
    if not lowered.isascii():  # or no word would end between the scripts of "PRを"
        lowered = re.sub(f"{OTHER_SCRIPT}+", r" \g<0> ", lowered)
    if not (named := [chore for chore, words in _WORDS.items() if re.search(words, lowered)]):
        return []
    lowered = re.sub(_IN_A_REQUEST, ", ", lowered)
    for words in patterns:
        lowered = re.sub(words, "", lowered)
    return [chore for chore in named if re.search(_WORDS[chore], lowered)]


def may_be_chore(command: str) -> bool:
    """A quick look, before a line is split."""
    return any(start.split()[-1] in command for starts in _COMMANDS.values() for start in starts)


def chores_run(command: str) -> list[str]:
    """The chores that a shell line carries out."""
    from quoth.system import shell  # a prompt's hook does without them

    found = []
    for each in shell.commands(command):
        program, *given = each.run or [""]
        options, operands = shell.arguments(program, given)
        line = " ".join([program, *operands, ""])
        makes_no_tag = line == "git tag " or any(name in _OTHER_TAG_USES for name, _ in options)
        if not (line.startswith("git tag ") and makes_no_tag):
            found += [c for c, starts in _COMMANDS.items() if line.startswith(_spaced(starts))]
    return list(dict.fromkeys(found))


def _spaced(starts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{start} " for start in starts)

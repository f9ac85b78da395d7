"""Chores: the routine acts before which it matters how a user wants them done."""

from __future__ import annotations

import re

CHORES = ("commit", "push", "pull request", "release")

# Developers use these words in most languages.
_WORDS = {
    "pull request": r"\b(?:prs?|mrs?|(?:pull|merge)[ -]requests?)\b",
    "release": r"\b(?:releases?|changelog|publish)\b",
    "commit": r"\bcomm?it\w*|コミット|提交",
    "push": r"\bpush\w*|プッシュ",
}
# Things that are named after a chore, and are not one.
_NAMESAKES = (
    r"\b(?:pre|post)-(?:commit|push|release)\w*|committee"
    r"|\b(?:commit|push) (?:hooks?|notifications?|events?)\b"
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


def chores_named(text: str) -> list[str]:
    """The chores that some words speak of, the most particular first."""
    lowered = re.sub(_NAMESAKES, "", text.lower())
    return [chore for chore, words in _WORDS.items() if re.search(words, lowered)]


def may_be_chore(command: str) -> bool:
    """A quick look, before a line is split."""
    return any(start.split()[-1] in command for starts in _COMMANDS.values() for start in starts)


def chores_run(command: str) -> list[str]:
    """The chores that a shell line carries out."""
    from quoth.system import shell, shell_programs  # a prompt's hook does without them

    found = []
    for each in shell.commands(command):
        program, *given = each.run or [""]
        options, operands = shell_programs.arguments(program, given)
        line = " ".join([program, *operands, ""])
        makes_no_tag = line == "git tag " or any(name in _OTHER_TAG_USES for name, _ in options)
        if not (line.startswith("git tag ") and makes_no_tag):
            found += [c for c, starts in _COMMANDS.items() if line.startswith(_spaced(starts))]
    return list(dict.fromkeys(found))


def _spaced(starts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{start} " for start in starts)

"""Knowing a custom command by its template, for hosts that store only what it expands to."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Template = tuple[str, str]  # the command's name, and its text

_PLACEHOLDER = r"(\$ARGUMENTS|\$@|\$\d+|\$\{[\d@][^}]*\}|!`[^`]*`)"
_LEAST_WORDING = 12  # characters; a template with fewer is little but the user's own arguments


def template_at(path: str) -> Template:
    """The template in a command's Markdown file, or in a skill's."""
    name = os.path.basename(path.removesuffix(f"{os.sep}SKILL.md")).removesuffix(".md")
    return name, re.sub(r"(?s)\A---\n.*?\n---\n", "", text_in(path))


def command_for(prompt: str, templates: Iterable[Template]) -> str | None:
    """The command that expands to this prompt, with its arguments, or None if none does."""
    for name, template in templates:
        if (arguments := _arguments(template.strip(), prompt.strip())) is not None:
            return f"/{name} {arguments}".strip()
    return None


def _arguments(template: str, prompt: str) -> str | None:
    """What fills the template's placeholders, or None if the prompt is not made from it."""
    opening, *rest = re.split(_PLACEHOLDER, template)
    pieces = [piece.strip() for piece in rest[1::2]]
    if len(opening + "".join(pieces)) < _LEAST_WORDING or not prompt.startswith(opening.strip()):
        return None
    position, filled = len(opening.strip()), []
    for placeholder, piece in zip(rest[::2], pieces, strict=True):
        end = prompt.find(piece, position) if piece else len(prompt)
        if end < 0:
            return None
        is_last = piece or placeholder == rest[-2]  # of several in a row
        if placeholder.startswith("$") and is_last:
            filled.append(prompt[position:end].strip())
        position = end + len(piece)
    return " ".join(dict.fromkeys(filter(None, filled))) if rest else prompt[position:].strip()


def text_in(path: str) -> str:
    """Empty for a file that cannot be read."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""

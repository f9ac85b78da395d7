"""Which grammar reads which file. Adding a language is a line here and its wheel."""

import re

# grammar: the endings of its files. `package.function` where a package holds several.
_GRAMMARS = {
    "bash": "sh bash",
    "c": "c",
    "cpp": "h cc cpp cxx hh hpp hxx",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "php.language_php": "php",
    "python": "py pyi",
    "ruby": "rb rake",
    "rust": "rs",
    "typescript.language_tsx": "tsx",
    "typescript.language_typescript": "ts mts cts",
}
_BY_ENDING = {ending: name for name, endings in _GRAMMARS.items() for ending in endings.split()}
SOURCE_ENDINGS = (*_BY_ENDING, "cs", "kt", "swift", "scala", "ex", "lua", "pl", "proto")
# Where there is no grammar, how comments are written: the endings or names of such files.
_BLOCK = r"/\*(?s:.*?)\*/"
_COMMENTS = {
    rf"(?<![^\s;])//.*|{_BLOCK}": "cs kt kts swift scala dart groovy gradle proto zig sol scss",
    _BLOCK: "css",
    r"(?<!\S)#(?![!{]| ?syntax=).*": "dockerfile makefile mk ex exs pl r tf hcl nix ps1 zsh",
    r"(?<![^\s;])--.*": "sql lua hs elm",
}
_BY_INTERPRETER = {"sh": "bash", "bash": "bash", "python": "python", "node": "javascript"}


def grammar_of(path: str, content: bytes) -> str | None:
    interpreter = re.match(rb"#!\S*/(?:env +)?([a-z]+)", content)
    by_first_line = _BY_INTERPRETER.get(interpreter[1].decode()) if interpreter else None
    return _BY_ENDING.get(path.rpartition(".")[2].lower(), by_first_line)


def comments_in(path: str) -> str | None:
    """A pattern for the comments of a file that no grammar reads."""
    ending = re.split(r"[./]", path.lower())[-1]
    return next((form for form, endings in _COMMENTS.items() if ending in endings.split()), None)

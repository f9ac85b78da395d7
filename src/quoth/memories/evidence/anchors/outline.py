"""A file as anchors see it: its symbols, and a fingerprint of each that layout does not change."""

from __future__ import annotations

import ast
import re
import warnings
from codecs import BOM_UTF8
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from quoth.errors import Invalid
from quoth.ledger.records import derive_id
from quoth.memories.evidence import facts
from quoth.memories.evidence.anchors import syntax
from quoth.memories.evidence.anchors.languages import comments_in, grammar_of
from quoth.memories.evidence.anchors.syntax import defined_name, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_TOKEN = rf"{_STRING}|\w+|\S"
_INDENTED = r"(?i)(makefile|\.(mk|ya?ml|hs|elm|nim|fs|gd|scala|coffee|sass|pug|haml|pyx|star|bzl))$"
_TYPES = "class|struct|enum|interface|protocol|trait|object|type|module|defmodule|message|service"


_TYPES += "|record|extension"
_OTHERS = "fun|func|fn|def|defp|function|sub|val|var|let"
_DEFINITION = rf"[ \t]*(?:[@\w]+ +)*?(?:(?P<type>(?:{_TYPES}) +)+|(?:{_OTHERS}) +(?:<.*?> *)?)"
_DEFINITION += r"(?P<name>[\w.]*\w)"
_MEMBER = r"[ \t]*(?:public|private|protected|internal|static) [^=({;]*?"
_MEMBER += r"(?P<name>\w+)(?:<[^(]*>)? ?(?:[({=;]|$)"
_ATTRIBUTE = r"\s*(?:@[\w.]+(?:\(.*\))?|\[.*\])\s*"


class Outline:
    """Any text file. A definition is a line such as `fun NAME` and the block indented below it."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.content = content

    def fingerprint(self, symbol: str | None) -> str | None:
        """The fingerprint of a symbol, by full name, or of the file. None for no such symbol."""
        shape = self._shape(symbol)
        return None if shape is None else derive_id(shape)

    def named(self, symbol: str) -> list[str]:
        """The full names that a short one, such as `total` for `Invoice.total`, may mean."""
        symbol = re.sub(r"::|(?<=\w)#", ".", symbol).removesuffix("()")
        names = self.names()
        return [symbol] if symbol in names else [n for n in names if n.endswith(f".{symbol}")]

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self._blocks))

    def spans(self, symbol: str) -> list[tuple[int, int]]:
        """The first and last line of each definition of a symbol, by its full name."""
        lines = self.content.decode("utf-8", "backslashreplace").split("\n")
        found, at = [], 0
        for name, block in self._blocks:  # in order, and without comments or empty lines
            numbers = [at - 1]
            for line in block if name == symbol else block[:1]:
                rest = range(numbers[-1] + 1, len(lines))
                numbers += [next((n for n in rest if line.strip() in lines[n]), numbers[-1])]
            at = numbers[1] + 1
            found += [(max(at, 1), max(numbers[-1] + 1, 1))] if name == symbol else []
        return found

    def _shape(self, symbol: str | None) -> str | None:
        blocks = [block for name, block in self._blocks if name == symbol] if symbol else []
        if symbol and not blocks:
            return None
        lines = [line for block in blocks or [self._lines] for line in block]
        depths = sorted({_depth(line) for line in lines})
        if re.search(_INDENTED, self.path):
            lines = [f"<{depths.index(_depth(line))}>{line}" for line in lines]
        is_prose = self.path.lower().endswith((".md", ".txt", ".rst"))
        if is_prose:
            lines = [re.sub(r"^\s*[*+] ", "- ", line) for line in lines]
        tokens = " ".join(re.findall(r"\w+|\S" if is_prose else _TOKEN, "\n".join(lines)))
        return re.sub(rf"({_STRING})|, (?=[)\]}}])|; (?=}})", r"\1", tokens)

    @cached_property
    def _lines(self) -> list[str]:
        text = self.content.decode("utf-8", "backslashreplace")
        if comment := comments_in(self.path):
            text = re.sub(rf'("""(?s:.*?)"""|{_STRING})|{comment}', r"\1", text)
        return [line for line in text.splitlines() if line.strip()]

    @cached_property
    def _blocks(self) -> list[tuple[str, list[str]]]:
        found, lines = [], self._lines
        scopes = [(len(lines), "", True)]  # where each ends, its name, and whether it has members
        for start, line in enumerate(lines):
            scopes = [scope for scope in scopes if start < scope[0]]
            match = re.match(_DEFINITION, line[:200]) or re.match(_MEMBER, line[:200])
            if not match or not scopes[-1][2]:
                continue
            end = start + 1
            while end < len(lines) and (
                _depth(lines[end]) > _depth(line)
                or (_depth(lines[end]) == _depth(line) and lines[end].lstrip()[0] in "{)")
            ):
                end += 1
            closes = end < len(lines) and lines[end].startswith(line[: _depth(line)] + "}")
            first, name = start, scopes[-1][1] + match["name"]
            while first and re.fullmatch(_ATTRIBUTE, lines[first - 1]):
                first -= 1
            found.append((name, lines[first : end + closes]))
            scopes.append((end, f"{name}.", bool(match.groupdict().get("type"))))
        return found


class _Code(Outline):
    def __init__(self, path: str, content: bytes, grammar: str) -> None:
        super().__init__(path, content)
        self.grammar = grammar
        self.tree = syntax.parse(grammar, content)

    def names(self) -> list[str]:
        return list(dict.fromkeys(definition.name for definition in self._definitions))

    def spans(self, symbol: str) -> list[tuple[int, int]]:
        named = [d.nodes for d in self._definitions if d.name == symbol]
        edges = [(nodes[0].start_byte, nodes[-1].end_byte - 1) for nodes in named]
        count = self.content.count
        return [(count(b"\n", 0, start) + 1, count(b"\n", 0, end) + 1) for start, end in edges]

    def _shape(self, symbol: str | None) -> str | None:
        nodes = [self.tree]
        if symbol:
            nodes = [node for d in self._definitions if d.name == symbol for node in d.nodes]
        try:
            return "\n".join(shape(node, self.grammar) for node in nodes) if nodes else None
        except RecursionError:
            return " ".join(word for node in nodes for word in syntax.text_of(node).split())

    @cached_property
    def _definitions(self) -> list[syntax.Definition]:
        try:
            return list(syntax.definitions(self.tree))
        except RecursionError:
            raise Invalid(f"{self.path} nests too deeply. Name the whole file.") from None


class _Document(Outline):
    """JSON, TOML or YAML, whose symbols are key paths."""

    def __init__(self, path: str, content: bytes) -> None:
        super().__init__(path, content)
        self.data = facts.parse(path, content)

    def names(self) -> list[str]:
        return list(self.data) if isinstance(self.data, dict) else []

    def named(self, symbol: str) -> list[str]:
        return [] if self._shape(symbol) is None else [symbol]

    def spans(self, symbol: str) -> list[tuple[int, int]]:
        """The line that has the last key, found by looking for each key after the one before."""
        text, at = self.content.decode("utf-8", "replace"), 0
        for key in symbol.split("."):
            found = re.compile(rf"(?<![\w-]){re.escape(key)}[\"']?\s*[:=.\]]").search(text, at)
            if not found:
                return []
            at = found.end()
        return [(text.count("\n", 0, at) + 1,) * 2]

    def _shape(self, symbol: str | None) -> str | None:
        value = facts.value_at(self.data, symbol or "")
        return None if value is facts.MISSING else facts.canonical(value)


def outline(path: str, content: bytes) -> Outline:
    content = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    if syntax.is_installed() and (grammar := grammar_of(path, content)):
        return _Code(path, content, grammar)
    try:
        return _Document(path, content)
    except Invalid:
        return Outline(path, content)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


# Code without its layout: what stays the same when a formatter has been over it.


_SCRIPTS = ("javascript", "typescript")
_OPTIONAL_SEMICOLONS = (*_SCRIPTS, "python", "go", "ruby", "bash")
_TUPLES = ("tuple", "tuple_pattern", "expression_list", "pattern_list", "subscript")
# The tree keeps the order of operations, so these nodes' brackets say nothing more.
_OPTIONAL_BRACKETS = (
    *("parenthesized_expression", "parenthesized_type", "import_from_statement", "with_clause"),
    *("tuple", "tuple_pattern", "formal_parameters"),
)
_IMPORTS = ("import_statement", "import_from_statement", "import_declaration", "use_declaration")
# Lists whose order and commas are a formatter's choice.
_NAME_LISTS = ("import_from_statement", "named_imports", "import_spec_list", "use_list")
_MEMBER_LISTS = ("interface_body", "object_type")
_LITERAL = re.compile(r"string|heredoc_body|char|regex|rune")
_DIRECTIVES = ("#!", "//go:")  # comments that the machine reads


def shape(node: Node, grammar: str) -> str:
    """Tokens, nested as they parse, less comments and the punctuation that is a matter of taste."""
    kind = node.type
    if "comment" in kind or kind == "line_continuation":
        return text if (text := text_of(node)).startswith(_DIRECTIVES) else ""
    if node.is_named and _LITERAL.search(kind):
        return _literal(node, grammar)
    if not node.child_count:
        text = text_of(node)
        return text.lower() if kind in ("integer", "float", "number") else " ".join(text.split())
    children = node.children
    parts = _ordered([(child, shape(child, grammar)) for child in children])
    parts = _without_options(node, parts, grammar) + _between(node, children)
    return parts[0] if len(parts) == 1 else "\1" + "\0".join(parts) + "\2"


def _ordered(shapes: list[tuple[Node, str]]) -> list[str]:
    """Definitions and imports may be moved about. Whatever else there is runs in order."""
    fixed, movable = [], []
    owner = ""  # a decorator or attribute goes with what follows it
    for node, text in shapes:
        inner = node.child_by_field_name("definition") or node.child_by_field_name("declaration")
        if node.type in ("attribute_item", "decorator"):
            owner += text
        elif name := text if _imports_names(node) else defined_name(inner or node):
            movable.append((name, owner + text))
            owner = ""
        elif text:
            fixed.append(owner + text)
            owner = ""
    movable.sort(key=lambda entry: entry[0])
    return [*fixed, *filter(None, [owner]), *(text for _, text in movable)]


def _imports_names(node: Node) -> bool:
    """Not `import "./polyfill"`, which is there only to be run at that point."""
    only_runs = node.child_by_field_name("source") and node.named_child_count == 1
    return node.type in _IMPORTS and not only_runs


def _without_options(node: Node, parts: list[str], grammar: str) -> list[str]:
    kind = node.type
    if kind in _OPTIONAL_BRACKETS and len(parts) > 2:
        parts = [part for part in parts if part not in ("(", ")")]
    if grammar.startswith(_OPTIONAL_SEMICOLONS) and kind not in ("for_statement", "for_clause"):
        parts = [part for part in parts if part != ";"]
    if kind in (*_NAME_LISTS, *_MEMBER_LISTS):
        parts = [part for part in parts if part != ","]
    if kind in _NAME_LISTS:
        names = parts.index("import") if "import" in parts else 0
        parts[names:] = sorted(parts[names:])
    last = len(parts) - 1 - (parts[-1:] in ([")"], ["]"], ["}"], [">"]))
    makes_a_tuple = kind.startswith(_TUPLES) and parts.count(",") == 1
    if last > 0 and parts[last] == "," and not makes_a_tuple:
        del parts[last]
    if kind == "union_type" and parts[:1] == ["|"]:
        del parts[0]
    if kind == "pair" and grammar.startswith(_SCRIPTS) and parts:
        parts[0] = parts[0].strip('"')
    return parts


def _between(node: Node, children: list[Node]) -> list[str]:
    """Text that a grammar gives no node of its own."""
    text, offset = node.text or b"", node.start_byte
    starts = [0, *(child.end_byte - offset for child in children)]
    ends = [*(child.start_byte - offset for child in children), len(text)]
    gaps = (text[start:end].strip(b" \t\n\\;") for start, end in zip(starts, ends, strict=True))
    return [gap.decode("utf-8", "replace") for gap in gaps if gap]


def _literal(node: Node, grammar: str) -> str:
    text = text_of(node)
    if grammar == "python":
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(f"({text})")
            is_docstring = node.parent and node.parent.type == "expression_statement"
            return ascii(value.split() if is_docstring else value)
        strings = node.named_children if node.type == "concatenated_string" else [node]
        return '"' + "".join(_template(s, grammar) for s in strings if s.type == "string") + '"'
    if node.type == "template_string":
        return _template(node, grammar)
    if node.type == "string" and (
        grammar.startswith(_SCRIPTS) or (grammar == "ruby" and not re.search(r"[#\\]", text))
    ):
        return '"' + re.sub(r"""\\(["'])""", r"\1", text[1:-1]) + '"'
    return text


def _template(node: Node, grammar: str) -> str:
    """A string with code in it, which a formatter lays out like any other."""
    pieces = []
    for child in node.children:
        text = text_of(child)
        if child.type in ("interpolation", "template_substitution"):
            pieces.append(shape(child, grammar))
        elif child.type in ("string_start", "string_end"):
            pieces.append(text.lower().strip("fu\"'"))
        else:
            pieces.append(re.sub(r"""\\(["'])""", r"\1", text))
    return "".join(pieces)

"""Source files as tree-sitter reads them, and the definitions in them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_DEFINES = re.compile(
    r"(\w+_)?(function|method|constructor|class|struct|union|enum|interface|trait|impl|record|type"
    r"|type_alias|module|mod|namespace|macro|delegate)"
    r"(_(definition|declaration|item|specifier|spec|signature|def))?"
)
_NAMES_A_VALUE = re.compile(
    r"(variable_|init_)declarator|(variable_)?assignment(_expression)?|(const|var)_spec|pair"
    r"|(const|static)_item|const_element|preproc_def|(public_)?field_definition"
    r"|property_declaration"
)
# What stands around a definition and belongs to it: `export`, `const`, a decorator, a type.
_WRAPPERS = re.compile(
    r"decorated_definition|export_statement|(lexical_|variable_|field_|template_)?declaration"
)


class Definition:
    """`name` is qualified, as in `Invoice.total`."""

    def __init__(self, name: str, node: Node) -> None:
        self.name = name
        while node.parent and _WRAPPERS.fullmatch(node.parent.type):
            node = node.parent
        if node.type == "const_spec" and node.parent and "iota" in text_of(node.parent):
            node = node.parent  # its value is its place in the list
        self.nodes = [node]
        while (before := node.prev_sibling) and before.type in ("attribute_item", "decorator"):
            self.nodes.insert(0, node := before)


@cache
def is_installed() -> bool:
    """It is left out where it has no wheel."""
    return find_spec("tree_sitter") is not None


def parse(grammar: str, content: bytes) -> Node:
    from tree_sitter import Parser

    return Parser(_language(grammar)).parse(content).root_node


@cache
def _language(grammar: str) -> Language:
    from tree_sitter import Language

    package, _, function = grammar.partition(".")
    return Language(getattr(import_module(f"tree_sitter_{package}"), function or "language")())


def definitions(node: Node, scope: str = "", local: bool = False) -> Iterator[Definition]:
    """Functions, types and their members, and the variables that are no function's own."""
    for child in node.named_children:
        name = defined_name(child)
        if not name and _names_a_value(child.type):
            value = child.child_by_field_name("value") or child.child_by_field_name("right")
            if (value and "function" in value.type) or not (local or child.type == "pair"):
                name = _name(child)
        if name:
            yield Definition(scope + name, child)
        if child.named_child_count:
            inner = local or any(word in child.type for word in ("function", "method", "lambda"))
            yield from definitions(child, f"{scope}{name}." if name else scope, inner)


def defined_name(node: Node) -> str | None:
    """The name of a function or a type, if the node defines one."""
    if not _defines(node.type):
        return None
    if node.type.endswith("_specifier") and not node.child_by_field_name("body"):
        return None  # `struct tm now;` only uses it
    name = _name(node)
    if name and (receiver := node.child_by_field_name("receiver")):  # a Go method
        owner = re.findall(r"\w+", text_of(receiver).partition("[")[0])
        return ".".join([*owner[-1:], name])
    return name


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


@cache
def _defines(kind: str) -> bool:
    return bool(_DEFINES.fullmatch(kind)) and not kind.endswith("type")


@cache
def _names_a_value(kind: str) -> bool:
    return bool(_NAMES_A_VALUE.fullmatch(kind))


def _name(node: Node) -> str | None:
    fields = ("name", "declarator", "left", "key", "property", "type")
    named = next(filter(None, map(node.child_by_field_name, fields)), None)
    if node.type == "const_element":
        named = node.named_children[0]
    while named and named.type.endswith("declarator") and named.named_children:
        named = named.child_by_field_name("declarator") or named.named_children[0]
    name = text_of(named).partition("<")[0].replace("::", ".") if named else ""
    return name if re.fullmatch(r"[\w$.~#?!-]+", name) else None

"""Code without its layout: what stays the same when a formatter has been over it."""

import ast
import re
import warnings
from contextlib import suppress

from tree_sitter import Node

from quoth.memories.evidence.anchors.syntax import defined_name, text_of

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

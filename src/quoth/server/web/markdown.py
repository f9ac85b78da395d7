"""A message as HTML: its code blocks, lists, tables and headings. Never a link, image or tag."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from quoth.server.web.text import prose

# Only blocks are parsed, so the underscores and backslashes in a line stay as written.
_PARSER = MarkdownIt("zero").enable(["fence", "list", "heading", "blockquote", "table", "hr"])
_LETTERS = re.compile(r"[^\W\d_]+")


def blocks(text: str) -> Markup:
    """Where Markdown would drop words, as it does a row's surplus cells, the text is set plain."""
    tokens = _PARSER.parse(text)
    kept = " ".join(f"{token.info} {token.content}" for token in tokens)
    if len(_LETTERS.findall(kept)) < len(_LETTERS.findall(text)):
        return Markup("<p>{}</p>").format(prose(text))
    return Markup().join(_html(tokens))


def _html(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "inline":
            yield prose(token.content)
        elif token.type == "fence":
            if token.info:
                yield Markup('<p class="language">{}</p>').format(token.info)
            yield Markup("<pre><code>{}</code></pre>").format(token.content.removesuffix("\n"))
        elif token.type == "heading_open":  # its level would upset the page's own
            yield Markup('<p class="heading">')
        elif token.type == "heading_close":
            yield Markup("</p>")
        elif token.type == "list_item_open" and token.info:
            yield Markup('<li value="{}">').format(token.info)
        elif token.type == "table_open":
            yield Markup('<table tabindex="0">')  # it scrolls sideways
        elif not token.hidden:
            yield Markup("</{}>" if token.nesting < 0 else "<{}>").format(token.tag)

"""Remembered text as HTML. Each function escapes all of it, and adds only tags of its own."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from quoth.ledger.text import query_terms
from quoth.ledger.times import ago, from_iso, to_iso

_MARKDOWN = re.compile(
    r"(?<!`)`([^`\n]{1,300})`(?!`)|(?<![A-Za-z0-9)])\*\*(?=\S)([^*\n]{1,300})(?<=\S)\*\*"
)
_HEADING = re.compile(r"(?<![^\s…])#{2,6} (?=\S)")  # its marks, wherever an excerpt has put them
_MOST_WORDS_COMPARED = 2000

# Only blocks are parsed, so the underscores and backslashes in a line stay as written.
_PARSER = MarkdownIt("zero").enable(["fence", "list", "heading", "blockquote", "table", "hr"])
_LETTERS = re.compile(r"[^\W\d_]+")


def prose(text: str, plain: Callable[[str], str] = str) -> Markup:
    """Code spans and bold, as agents write them. Never a link or an image."""
    parts, at = [], 0
    for match in _MARKDOWN.finditer(text):
        inner = _tag("code", plain(match[1])) if match[1] else _tag("b", prose(match[2], plain))
        parts += [plain(text[at : match.start()]), inner]
        at = match.end()
    return Markup().join([*parts, plain(text[at:])])


def excerpt(text: str, plain: Callable[[str], str] = str) -> Markup:
    """Prose that was cut from a message, without the marks of its headings."""
    return prose(text, lambda words: plain(_HEADING.sub("", words)))


def marked(text: str, query: str) -> Markup:
    """An excerpt with the query's words highlighted."""
    if not (terms := sorted(query_terms(query), key=len, reverse=True)[:20]):
        return excerpt(text)
    # A Latin word is marked whole, if it starts so. Unspaced scripts have no such ends.
    words = (f"(?<![a-z]){re.escape(t)}[a-z]*" if t.isascii() else re.escape(t) for t in terms)
    split = re.compile(f"(?i)({'|'.join(words)})").split

    def highlight(plain: str) -> Markup:
        return Markup().join(_tag("mark", p) if n % 2 else p for n, p in enumerate(split(plain)))

    return excerpt(text, highlight)


def diff(old: str, new: str) -> Markup:
    """The new text, with the words that went and came."""
    before, after = (re.findall(r"\w+|\s+|.", text) for text in (old, new))
    steps: Iterable[tuple[str, int, int, int, int]] = [("replace", 0, len(before), 0, len(after))]
    if len(before) + len(after) <= 2 * _MOST_WORDS_COMPARED:
        matcher = SequenceMatcher(str.isspace, before, after)
        steps = matcher.get_opcodes() if matcher.ratio() > 0.4 else steps
    parts: list[str] = []
    for step, *ends in steps:
        went, came = "".join(before[ends[0] : ends[1]]), "".join(after[ends[2] : ends[3]])
        parts += [came] if step == "equal" else [_tag("del", went), _tag("ins", came)]
    return Markup().join(parts)


def when(at: float | str) -> Markup:
    seconds = from_iso(at) if isinstance(at, str) else at
    age = ago(seconds, time.time())
    return Markup('<time datetime="{}">{}</time>').format(to_iso(round(seconds)), age)


def _tag(name: str, text: str) -> Markup:
    return Markup(f"<{name}>{escape(text)}</{name}>") if text else Markup()


# A message as HTML: its code blocks, lists, tables and headings. Never a link, image or tag.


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

"""The one pass that takes secrets out of text before it is stored, logged or sent.

Each pattern is compiled only once one of its hints is in the text, so a hook pays for none that
it does not need. Each starts at a fixed word and consumes what it scans, so time stays linear.
"""

from __future__ import annotations

import re

from quoth.ledger.secrets import NAMED, NAMES, PREFIXED, RULES, SHORTEST_TOKEN, TOKENS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Span = tuple[int, int]

MARK = "[redacted]"
BLANK = "█"  # stands for one erased character, where the text around it must keep its place
_LONG_RUN = 34
_SECRET_FIELDS = ("password", "passwd", "secret", "api_key", "apikey", "_token", "authorization")

# What stands around a `<private>` that is only being talked about.
_BEFORE_MENTION = (
    r"(?i)(?:[=`\"'(]|\b(?:the|an?|in|inside|of|about|with|like|does|how|what|and|or|use[sd]?|using"
    r"|(?:support|mention|handle|strip|print|show|say|ignore|add|type|write)s?) )$"
)
_AFTER_MENTION = r"(?i)[`\"']?(?:[.,;?!)](?:\s|$)|$| (?:tag|block|marker|element|section|feature))"


def redact(text: str, found: set[str] | None = None) -> str:
    """Text without its secrets, fit to store. Redacting twice changes nothing more.

    `found` is given those of the secrets that could be known again without their names.
    """
    if not text.isascii():  # neither database stores half a surrogate pair, or NUL
        text = text.encode("utf-8", "replace").decode("utf-8")
    return _hide(text.replace("\0", ""), lambda length: MARK, found)


def blank_secrets(text: str, found: set[str] | None = None) -> str:
    """The same for text that is stored already: its length stays, since quotes point into it."""
    return _hide(text, BLANK.__mul__, found)


def redact_all(value: Any, found: set[str] | None = None) -> Any:
    """Redact every string inside a JSON value, and the value of any field named as a secret."""
    if isinstance(value, str):
        return redact(value, found)
    if isinstance(value, dict):
        return {
            redact(key, found) if isinstance(key, str) else key: (
                MARK if _is_secret_field(key, item) else redact_all(item, found)
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_all(item, found) for item in value]
    return value


def replace_spans(text: str, spans: Iterable[Span], cover: Callable[[int], str]) -> str:
    """Put `cover(length)` in the place of each span. Spans that overlap count as one."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(end, merged[-1][1])
        else:
            merged.append([start, end])
    kept, done = [], 0
    for start, end in merged:
        kept += [text[done:start], cover(end - start)]
        done = end
    return "".join(kept) + text[done:]


def occurrences(text: str, part: str) -> Iterator[Span]:
    start = text.find(part)
    while start >= 0:
        yield start, start + len(part)
        start = text.find(part, start + len(part))


def is_random(run: str) -> bool:
    """Unlike a hash, it has both cases; unlike a long name, few words and few joints."""
    letters = [c for c in run if c.isalpha()]
    return (
        any(map(str.isdigit, run))
        and 0.2 < sum(map(str.isupper, letters)) / max(len(letters), 1) < 0.8
        and len("".join(re.findall("[A-Z][a-z]{2,}", run))) < 0.66 * len(run)
        and run.count("_") + run.count("-") <= len(run) / 8
    )


def _hide(text: str, cover: Callable[[int], str], found: set[str] | None) -> str:
    if len(text) < 8 or (len(text) < SHORTEST_TOKEN and text.isidentifier()):
        return text
    # Taking one secret out can bare another that was glued to it.
    for _ in range(8):
        spans = [span for span in _secrets_in(text) if not _is_hidden(text[slice(*span)])]
        if not spans:
            break
        from quoth.ledger.secret_values import distinctive

        values = distinctive(text[start:end] for start, end in spans)
        spans += [span for value in values for span in occurrences(text, value)]
        if found is not None:
            found.update(values)
        text = replace_spans(text, spans, cover)
    return text


def _is_hidden(value: str) -> bool:
    return not value.replace(MARK, "").strip(BLANK)


def _secrets_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    if "<private" in lowered:
        yield from _private_parts(text)
    for hints, pattern in RULES:
        for hint in hints:
            if hint in lowered and (hint != "://" or "@" in text):  # most URLs name no user
                yield from (
                    found.span(found.lastgroup or 0) for found in re.finditer(pattern, text)
                )
                break
    long_words = " ".join([word for word in text.split() if len(word) >= SHORTEST_TOKEN])
    for start in filter(long_words.__contains__, TOKENS) if long_words else ():
        word = re.escape(start)
        apart = rf"(?:(?<![A-Za-z\d]{word})|(?<=\\[nt]{word})|(?<=%\w\w{word}))"
        yield from (
            found.span() for found in re.finditer(f"(?a){word}{apart}{TOKENS[start]}", text)
        )
    if len(long_words) > _LONG_RUN and max(map(len, long_words.split())) > _LONG_RUN:
        yield from (run.span("run") for run in re.finditer(PREFIXED, text) if is_random(run["run"]))
    if any(map(lowered.__contains__, NAMES)) and ("--" in text or re.search(NAMED, lowered)):
        from quoth.ledger.secret_values import named_values

        yield from named_values(text)


def _private_parts(text: str) -> Iterator[Span]:
    """Tags may nest. One that is never closed hides the rest, unless it is only talked about."""
    opened: list[re.Match[str]] = []
    for tag in re.finditer(r"(?i)<(/?)private(?:\s+\w+=[^<>]{0,200}|\s*)>", text):
        if text[tag.start() - 1 : tag.start()] == "`" == text[tag.end() : tag.end() + 1]:
            continue
        if not tag[1]:
            opened.append(tag)
        elif opened:
            opener = opened.pop()
            if text[opener.end() : tag.start()].strip() not in ("...", "…", "and"):
                yield opener.start(), tag.end()
    for tag in opened:
        before, after = text[max(tag.start() - 12, 0) : tag.start()], text[tag.end() :][:20]
        is_apart = after[:1] in " \"'" and re.search(_BEFORE_MENTION, before)
        if not is_apart and not re.match(_AFTER_MENTION, after):
            yield tag.start(), len(text)
            return


def _is_secret_field(key: object, value: object) -> bool:
    return isinstance(value, str) and bool(value) and str(key).lower().endswith(_SECRET_FIELDS)

"""The one pass that takes secrets out of text before it is stored, logged or sent.

Each pattern is compiled only once one of its hints is in the text, so a hook pays for none that
it does not need. Each starts at a fixed word and consumes what it scans, so time stays linear.
"""

from __future__ import annotations

import re

from quoth.ledger.secrets import ASSIGNED, NAMED, NAMES, PREFIXED, RULES, SHORTEST_TOKEN, TOKENS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MARK = "[redacted]"
_LONG_RUN = 34

_NOT_A_SECRET = (
    r"(?i)[$<{%(\[*/~-]|\.{1,3}(?:/|$)|\w+://|(?:your|my)[_ -]|(?:true|false|none|null|nil"
    r"|undefined|str|string|bool|int|x+|redacted|required|optional|password|secret|token|include|omit|text|empty)\W*$"
)
_CODE = (
    r"Password(?:[A-Z][a-z]+)+$"
    r"|[A-Za-z_][\w.]*[(\[<]|[A-Za-z_]+(?:\.\w+)+\W*$|[A-Z]+(?:_[A-Z\d]+)+\W*$"
)
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SECRET_FIELDS = ("password", "passwd", "secret", "api_key", "apikey", "_token", "authorization")


def redact(text: str) -> str:
    """Text without its secrets, fit to store. Redacting twice changes nothing more."""
    if not text.isascii():  # neither database stores half a surrogate pair, or NUL
        text = text.encode("utf-8", "replace").decode("utf-8")
    text = text.replace("\0", "")
    if len(text) < 8 or (len(text) < SHORTEST_TOKEN and text.isidentifier()):
        return text
    # Taking one secret out can bare another that was glued to it.
    for _ in range(8):
        text, before = _redact_once(text), text
        if text == before:
            break
    return text


def redact_all(value: Any) -> Any:
    """Redact every string inside a JSON value, and the value of any field named as a secret."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {
            redact_all(key): MARK if _is_secret_field(key, item) else redact_all(item)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact_all(item) for item in value]
    return value


def _redact_once(text: str) -> str:
    lowered = text.lower()
    if "<private" in lowered:
        text = _without_private(text)
    for hints, pattern in RULES:
        for hint in hints:
            if hint in lowered:
                text = re.sub(pattern, _replace, text)
                break
    long_words = " ".join([word for word in text.split() if len(word) >= SHORTEST_TOKEN])
    for start in filter(long_words.__contains__, TOKENS) if long_words else ():
        word = re.escape(start)
        apart = rf"(?:(?<![A-Za-z\d]{word})|(?<=\\[nt]{word})|(?<=%\w\w{word}))"
        text = re.sub(f"(?a){word}{apart}{TOKENS[start]}", MARK, text)
    if len(long_words) > _LONG_RUN and max(map(len, long_words.split())) > _LONG_RUN:
        text = re.sub(
            PREFIXED, lambda run: _replace(run) if _is_random(run["run"]) else run[0], text
        )
    if any(map(lowered.__contains__, NAMES)) and ("--" in text or re.search(NAMED, lowered)):
        text = _without_assigned(text)
    return text


def _replace(found: re.Match[str]) -> str:
    start, end = found.span(found.lastgroup or 0)
    return found.string[found.start() : start] + MARK + found.string[end : found.end()]


def _is_random(run: str) -> bool:
    """Unlike a hash, it has both cases; unlike a long name, few words and few joints."""
    letters = [c for c in run if c.isalpha()]
    return (
        any(map(str.isdigit, run))
        and 0.2 < sum(map(str.isupper, letters)) / max(len(letters), 1) < 0.8
        and len("".join(re.findall("[A-Z][a-z]{2,}", run))) < 0.66 * len(run)
        and run.count("_") + run.count("-") <= len(run) / 8
    )


def _without_private(text: str) -> str:
    """Tags may nest, and one that is never closed hides the rest."""
    if "</private" not in text.lower() and text.lower().count("<private") == text.count(
        "`<private>`"
    ):
        return text  # the tag is only being talked about
    kept, start, depth = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private(?:\s+\w+=[^<>]{0,200}|\s*)>", text):
        if not tag[1]:
            kept += [] if depth else [text[start : tag.start()], MARK]
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    return "".join(kept) + ("" if depth else text[start:])


def _without_assigned(text: str) -> str:
    pattern, kept, done, position = re.compile(ASSIGNED), [], 0, 0
    while found := pattern.search(text, position):
        start, end = found.span("secret")
        if not found["quote"]:
            in_url = re.search(r"[?&][\w-]*$", text[max(found.start() - 40, 0) : found.start()])
            value = found["secret"].partition("&")[0] if in_url else found["secret"]
            end = start + len(value.rstrip(",;.)}"))
        if _is_secret(found, text[start:end]):
            kept += [text[done:start], MARK]
            done = position = end
        else:  # it may hold an assignment of its own, near its start or its end
            position = max(start, found.end() - 2000)
    return "".join(kept) + text[done:]


def _is_secret(found: re.Match[str], value: str) -> bool:
    name, sign, before = (
        found["name"],
        found["sign"],
        found.string[max(found.start() - 30, 0) : found.start()],
    )
    mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    is_password = "pass" in name.lower() or name.lower() == "pwd"
    random = mixed and len(value) >= 20 and bool(re.fullmatch(r"[\w+=-][\w+/=-]+", value))
    if len(value) < 4 or value.startswith(MARK):
        return False
    if re.fullmatch(r"[\w+/=-]{32,}", value) and _is_random(value):  # even if it starts like a path
        return name.lower() != "key" or not before.endswith("_") or name.isupper()
    if re.match(_NOT_A_SECRET, value) and not (mixed and re.match(r"[*%-]\w|\$[a-z]*\d", value)):
        return False
    if not found["quote"] and re.fullmatch(r"[a-z_.]+\[\d\]", value):
        return False
    if not found["quote"] and re.match(_CODE, value) and not (mixed and sign == "="):
        return False
    if name.lower() == "key":  # `cache_key` and `primary_key` are no secrets; `STRIPE_KEY` is
        in_request = before.endswith(("?", "&")) or (name == "Key" and before.endswith("-"))
        return (name.isupper() or in_request) and random and not re.fullmatch(_UUID, value)
    if name.lower() == "auth" and not before.endswith("_"):
        return False
    if sign == " ":
        return bool(re.search(r"--[\w-]*$", before)) and (mixed or name == "password")
    if sign.endswith((" is ", " is: ")):
        is_hash = re.fullmatch(rf"[\da-f]{{40}}|{_UUID}", value)
        return (is_password and len(name) > 4 and bool(mixed or found["quote"])) or (
            random and not is_hash
        )
    if name.lower() in ("pass", "pwd", "sig") and not before.endswith("_"):
        return mixed and "=" in sign  # `--- PASS: TestV2` is a test's result
    if found["quote"]:
        is_label = re.match(r"(?i)(?:enter|confirm|forgot|new|reset) .*password", value)
        return (is_password and not is_label) or (" " not in value and (mixed or len(value) >= 12))
    if sign == "=" and name.isupper():  # an environment variable
        return is_password or not value.isdigit()
    ends = found.string[found.end() : found.end() + 1] in ("", "\n", "\r")
    lone = (sign == "=" or (":" in sign and ends)) and "_" not in value and value == found["secret"]
    return (
        (mixed and (is_password or len(value) >= 8))
        or (is_password and lone)
        or (len(value) >= 24 and value.isalpha())
    )


def _is_secret_field(key: object, value: object) -> bool:
    return isinstance(value, str) and bool(value) and str(key).lower().endswith(_SECRET_FIELDS)

"""The one pass that takes secrets out of text before it is stored, logged or sent.

Each pattern is compiled only once one of its hints is in the text, so a hook pays for none that
it does not need. Each starts at a fixed word and consumes what it scans, so time stays linear.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MARK = "[redacted]"

# How a provider's token starts, and the pattern of the rest.
_TOKENS = {
    "sk-": r"(?=[\w-]{0,60}[A-Z\d]|\w{20}|ant-|proj-)[\w-]{20,}",  # OpenAI, Anthropic and others
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[\w+/=]{16,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(("glpat-", "gldt-", "glrt-", "glptt-", "glcbt-"), r"[\w.-]{15,}\w-*"),
    **dict.fromkeys(("xox", "xoxe.xox"), r"[a-z]-[\w-]{10,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z\d]{16}\b"),
    **dict.fromkeys(("AIza", "ya29.", "GOCSPX-", "pypi-AgE", "dckr_pat_", "xapp-"), r"[\w-]{20,}"),
    **dict.fromkeys(("hf_", "npm_", "gsk_", "r8_", "xai-", "pplx-", "lin_api_"), r"[^\W_]{30,}"),
    **dict.fromkeys(("shpat_", "shpss_", "dop_v1_", "dapi", "sbp_", "quoth_"), r"[a-f\d]{32,}"),
    **dict.fromkeys(("ntn_", "secret_", "AGE-SECRET-KEY-", "nfp_", "rubygems_"), r"[^\W_]{36,}"),
    **dict.fromkeys(
        ("hvs.", "glsa_", "glc_", "sntrys_", "sntryu_", "sb_secret_", "tskey-", "ATATT3", "figd_"),
        r"[\w+/=-]{24,}",
    ),
    "SG.": r"[\w-]{16,80}\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,500}+\.[\w-]{8,}+\.[\w-]*",  # a JSON web token
    "hooks.slack.com/services/": r"[\w/]{20,}",
    "discord.com/api/webhooks/": r"[\w/-]{30,}",
}
_SHORTEST_TOKEN = 15
_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "signature", "sig=")
_NAMED = (  # a quick look, which spares most texts the search for `_ASSIGNED`
    r"(?:pass|pwd|secret|token|key|credential|auth|sig)\w{0,9}[\\\"'`\]]{0,3}[ \t]{0,40}(?:[:=]|is)"
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|sig)|pgpass|secret(?:[_-]?key(?:_base)?)?"
    r"|token|credentials?|(?<=_)auth|(?<=-)signature"
    r"|(?:api|access|private|account|auth|signing|encryption|master|license|app)[_-]?key|(?<=_)key)"
)
_QUOTE = r"""\\?["'`]"""
_QUOTED = r"""(?<=")(?:[^"\\\n]|\\[^"\n])++|(?<=')[^'\n]++|(?<=`)[^`\n]++"""
_BARE = r"""[^\s"'`\\]++"""
_PEM = r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"

# (lower-case hints, pattern). The group `secret` is replaced.
_RULES = (
    (
        ("private key",),
        rf"(?P<secret>{_PEM}(?:(?s:(?!-----BEGIN).)*?-----END [A-Z\d ]{{0,50}}-----"
        r"|(?:(?:\s|\\n)*+(?:[\w+/=]{16,}|(?:Proc-Type|DEK-Info|Version):.*))+))",
    ),
    (("://",), r"://[^\s:/@\[]{0,200}:(?!\d+/|[$<{])(?P<secret>[^\s/]{1,500})@(?=[\w\[$<{])"),
    (("://",), r"://(?P<secret>(?=[a-zA-Z_-]{0,99}\d)[\w-]{24,200})@"),
    (
        ("authorization",),
        rf"(?i)authorization(?:{_QUOTE})?\]?[ \t]*+[:=,][ \t]*+(?:{_QUOTE})?"
        r"(?:(?:bearer|basic|token|digest|bot|apikey) ++(?P<secret>[\w.~+/=:-]{6,}+)(?<!token)"
        r"|(?P<bare>(?=[\w.~+/=-]{0,99}\d)[\w.~+/=-]{16,}))",
    ),
    (("bearer ",), r"(?i)\bbearer (?P<secret>(?=[\w.~+/=-]{0,99}\d)[\w.~+/=-]{16,})"),
    (("cookie:",), r"""(?i)\bcookie: *+(?P<secret>[\w.-]{1,80}=[^\n"']{8,})"""),
    (("curl ",), r"""\s(?:-u|--user)[ =]["']?[^\s:"']{1,100}:(?P<secret>[^\s"'$][^\s"']*)"""),
    (
        ("mysql", "sshpass"),
        r"""(?:\bmysql\w{0,9} [^\n|;&]{0,200}?(?<= )-p|\bsshpass -p ?)["']?(?P<secret>[^\s"'$]+)""",
    ),
)
# These also judge the value, since most of what follows such a name in code is not a secret.
_ASSIGNED = (
    rf"(?i)(?P<name>{_NAME})(?:{_QUOTE})?\]?"
    r"(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|: ?(?:str|string) ?=|:(?!:))[ \t]{0,40}| is:? | )"
    rf"(?P<quote>{_QUOTE})?(?P<secret>(?(quote)(?:{_QUOTED})|{_BARE}))"
)
_NOT_A_SECRET = (
    r"(?i)[$<{%(\[*/~-]|\.{1,3}(?:/|$)|\w+://|(?:your|my)[_ -]|(?:true|false|none|null|nil"
    r"|undefined|str|string|bool|int|x+|redacted|required|optional|password|secret|token|include|omit)\W*$"
)
_CODE = r"[A-Za-z_][\w.]*[(\[<]|[A-Za-z_]+(?:\.\w+)+\W*$|[A-Z]+(?:_[A-Z\d]+)+\W*$"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SECRET_FIELDS = ("password", "passwd", "secret", "api_key", "apikey", "_token", "authorization")


def redact(text: str) -> str:
    """Text without its secrets, fit to store. Redacting twice changes nothing more."""
    if not text.isascii():  # neither database stores half a surrogate pair, or NUL
        text = text.encode("utf-8", "replace").decode("utf-8")
    text = text.replace("\0", "")
    if len(text) < 8 or (len(text) < _SHORTEST_TOKEN and text.isidentifier()):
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
    for hints, pattern in _RULES:
        for hint in hints:
            if hint in lowered:
                text = re.sub(pattern, _replace, text)
                break
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    for start in filter(long_words.__contains__, _TOKENS) if long_words else ():
        word = re.escape(start)
        apart = rf"(?:(?<![A-Za-z\d]{word})|(?<=\\[nt]{word})|(?<=%\w\w{word}))"
        text = re.sub(f"(?a){word}{apart}{_TOKENS[start]}", MARK, text)
    if any(map(lowered.__contains__, _NAMES)) and ("--" in text or re.search(_NAMED, lowered)):
        text = _without_assigned(text)
    return text


def _replace(found: re.Match[str]) -> str:
    start, end = found.span(found.lastgroup or 0)
    return found.string[found.start() : start] + MARK + found.string[end : found.end()]


def _without_private(text: str) -> str:
    """Tags may nest, and one that is never closed hides the rest."""
    kept, start, depth = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private(?:\s[^<>]{0,200})?>", text):
        if not tag[1]:
            kept += [] if depth else [text[start : tag.start()], MARK]
            depth += 1
        elif depth:
            depth, start = depth - 1, tag.end()
    return "".join(kept) + ("" if depth else text[start:])


def _without_assigned(text: str) -> str:
    pattern, kept, done, position = re.compile(_ASSIGNED), [], 0, 0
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
    if re.match(_NOT_A_SECRET, value) and not (mixed and re.match(r"[*%-]\w|\$[a-z]*\d", value)):
        return False
    if not found["quote"] and re.match(_CODE, value) and not (mixed and sign == "="):
        return False
    if name.lower() == "key":  # `cache_key` and `primary_key` are no secrets; `STRIPE_KEY` is
        return name.isupper() and random and not re.fullmatch(_UUID, value)
    if sign == " ":
        return bool(re.search(r"--[\w-]*$", before)) and (mixed or name == "password")
    if sign.startswith(" is"):
        is_hash = re.fullmatch(rf"[\da-f]{{40}}|{_UUID}", value)
        return (is_password and len(name) > 4 and bool(mixed or found["quote"])) or (
            random and not is_hash
        )
    if name.lower() in ("pass", "pwd", "sig") and not before.endswith("_"):
        return mixed and "=" in sign  # `--- PASS: TestV2` is a test's result
    if found["quote"]:
        return is_password or (" " not in value and (mixed or len(value) >= 12))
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

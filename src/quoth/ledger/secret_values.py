"""Finding secrets by the name beside them, as in `password=...`, unless plainly placeholders.

Three questions decide: how much the name tells, where the value ends, and whether the value
reads as a placeholder, as code or as a sentence. Random characters read as none of those.
"""

from __future__ import annotations

import re

from quoth.ledger.languages import FILLER, SECRET_NAMES, lower_in_place
from quoth.ledger.redaction import BLANK, MARK, NAMES, is_random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Span = tuple[int, int]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# How much a name tells: any word may be a password, a token is seldom one, and most keys are ids.
_NOTHING, _KEY, _TOKEN, _PASSWORD = range(4)
_PASSWORDS = ("password", "passwort", "passwd", "passphrase", "passcode", "pgpass", "requirepass")
_SHORT_PASSWORDS = _words("pass pw pwd dbpass sshpass storepass keypass")
_TOKENS = ("secret", "token", "credential", "credentials", "creds", "apikey", "sessionid")
_KEYS = _words("key keys auth sig signature")
_SECRET_KEYS = _words(
    """api access private account auth signing encryption master license app secret subscription
    client admin service deploy shared"""
)
# After the telling word, these make it the name of something about a secret.
_ABOUT = _words(
    """file path dir url uri name names id ids type kind length len count limit size field label
    prompt policy ttl expiry expires expiration timeout env var ref header prefix endpoint
    required enabled min max usage error err budget provider method mode format pattern regex
    algorithm hint placeholder source store helper command cmd sock at time rounds message
    scope scopes issuer audience version lifetime encoding fingerprint arn host domain re
    py js ts tsx go rs rb java md json yaml yml toml txt"""
)
_NO_VALUE = _words(
    """true false none null nil undefined str string bool boolean int number any bytes redacted
    required optional password passwd pass pwd pw secret token key include omit text empty
    yes off on write read inherit value placeholder hidden masked todo tbd unset missing"""
).union(SECRET_NAMES["password"])
# In a value, these show it to be a variable or a type, as in `password: newPassword`.
_IN_A_VARIABLE = ("pass", "pw", "secret", "str", *SECRET_NAMES["password"])
_STATES = _words(
    """correct incorrect secure insecure unknown strong visible public private random different
    stored always already simply longer shorter written chosen hidden broken forgotten unique
    plaintext cleartext secret mandatory necessary present absent enough something whatever
    either neither inside itself another default invalid sensitive simple complex"""
)
_ABBREVIATIONS = _words(
    """db id os pw ctx cfg pwd str ptr src dst msg cmd jwt ssh tls http https gh api url aws
    json xml sql is to of in by my on at no"""
)
# Words of the trade that hold digits.
_TERMS = (
    r"(?i)oauth[12]|argon2(?:id|i|d)?|(?:sha|aes|[rhe]s|md|utf|base|u?int|float|rsa|crc)-?\d{1,4}"
    r"|pbkdf2|ed25519|x509|blake[23]b?|k8s|i18n|auth0|2fa|(?-i:(?<=[a-z_])V\d|[_-]v\d)(?!\d)"
)
_PIECES = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"

_ASSIGNED = (
    rf"(?:{'|'.join(NAMES)})[\w.-]{{0,40}}+(?<![.-])(?P<closed>\\?[\"'`]|\*\*)?\]?"
    r"(?:(?P<sign>[ \t]{0,40}(?::=|=>|\?=|=(?!= |== )|: ?(?:str|string) ?=|:(?!:\w)(?:\*\*(?= ))?)"
    r"[ \t]{0,40})|(?P<verb>(?: (?:for|of|to|on)(?: [\w.@'-]{1,30}){1,3}?)?"
    r" (?:is|was|to)(?: now| still| set to)?:? )| {1,40})(?=\S)"
)
_QUOTED = (
    r"""(?:"(?P<double>(?:[^"\\\n]|\\.){0,500}+)"|\\"(?P<escaped>[^"\n]{0,500}?)\\\""""
    r"""|'(?P<single>[^'\n]{0,500}+)'|`(?P<ticks>[^`\n]{0,500}+)`|[“‘](?P<curly>\S{1,500})[”’])"""
)
# What ends a bare value before the next space: an escaped line end, or the next setting.
_NEXT = (
    r"\\[nr](?=\\[nrt]|$|[\"'#]|[A-Za-z_]{3,}[=:])"
    r"|[;&,](?=(?P<setting>(?:[A-Z]?[a-z_]{3,}+|[A-Z_]{4,}+)+)=)"
)
_PLACEHOLDER = (
    r"\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)(?:[:/.-]\$?[\w/]+)?|%\(?[a-z_]*\)?[sdvq]|%[A-Z_]+%"
    r"|(?:\$\{\{?|\{\{|<%=?|\$\()[a-z]*|[*x•X.#_-]+|.{0,14}(?:\.\.\.|…|\*{3}|x{4}|X{4}).{0,6}"
    r"|<[a-z_-]+>|<[A-Z_-]+>|\w+_xxx"
    r"|(?i:(?:your|test|fake|dummy|example|sample|mock|insert|replace|some)(?:[ _-][a-z]+)+)"
)


def named_values(text: str) -> Iterator[Span]:
    """Where the secrets stand that only their names give away."""
    lowered = lower_in_place(text)
    pattern, position = re.compile(_ASSIGNED), 0
    while found := pattern.search(lowered, position):
        position = found.end()
        name = _Name(text, found)
        if not name.tells or (name.text == "PASS" and "=" not in found[0]):  # a test's result
            position = found.start() + 1 if found["verb"] else position
            continue
        value = _Value(text, found.end(), name)
        if _is_secret(name, value, found):
            yield value.start, value.end
            position = value.end


def distinctive(values: Iterable[str]) -> set[str]:
    """Those secrets that cannot be there by chance, as the password `postgres` can."""
    single = {value for value in values if 6 <= len(value) <= 200 and len(value.split()) == 1}
    return {
        value
        for value in single
        if MARK not in value
        and BLANK not in value
        and not value.startswith("<private")
        and (len(value) >= 8 if value.isdigit() else is_odd(value))
    }


def is_odd(value: str) -> bool:
    """Whether it is more than words: it has digits of its own, symbols, or random letters."""
    plain = re.sub(_TERMS, "_", value)
    return bool(re.search(r"\d|\w[!@#$%^&*+=?~|]", plain)) or not _is_words(plain)


class _Name:
    """The whole name around a match, with the words before it."""

    def __init__(self, text: str, found: re.Match[str]) -> None:
        ends = re.match(r"[\w.-]+", text[found.start() : found.end()])
        head = text[max(found.start() - 60, 0) : found.start()]
        self.before = re.sub(r"(?<!\\)[\w.-]+\Z", "", head, count=1)
        self.text = head[len(self.before) :] + (ends[0] if ends else "")
        self.words = [word.lower() for word in re.findall(_PIECES, self.text)]
        self.is_variable = self.text.isupper()  # of the environment
        self.is_option = self.text.startswith("--")
        self.in_url = self.before.endswith(("?", "&"))
        self.goes_on = False  # other words follow the telling one
        self.tells = self._tells()

    def _tells(self) -> int:
        spaced = self.before.lower().split()[-1:] if self.before.endswith(" ") else []  # "api key"
        words = spaced + self.words
        for at in range(len(words) - 1, len(words) - len(self.words) - 1, -1):
            word, rest = words[at], [word for word in words[at + 1 :] if not word.isdigit()]
            if word in _ABOUT:
                return _NOTHING
            if word.endswith(_PASSWORDS):
                tells = _PASSWORD
            elif word in _SHORT_PASSWORDS:  # alone, these often mean something else
                tells = _TOKEN if self.text in ("PASS", "pass", "Pass", "PWD") else _PASSWORD
            elif word.endswith(_TOKENS) or (word == "key" and at and words[at - 1] in _SECRET_KEYS):
                tells = _TOKEN
            elif word in _KEYS:
                tells = _TOKEN if word == "auth" and not rest else _KEY
            else:
                continue
            # `DB_PASSWORD_REPLICA` holds a password, but `passwordInput` may hold anything.
            self.goes_on = bool(rest) and not self.is_variable
            return min(tells, _TOKEN) if self.goes_on else tells
        return _NOTHING


class _Value:
    """What stands at a place: the inside of quotes, or all up to a space or the next setting."""

    def __init__(self, text: str, start: int, name: _Name) -> None:
        room = text[start : start + 4000]
        run = room.split(None, 1)[0]
        prefix = re.match(r"[bru](?=[\"'])|", room)
        quoted = re.compile(_QUOTED).match(room, prefix.end() if prefix else 0)
        # A password may begin with a quote, and hold another.
        if quoted and re.fullmatch(r"[^\w\s]*|[,;:)\]}\\/>&.+].*", run[quoted.end() :]):
            first, last = quoted.span(quoted.lastgroup or 0)
            self.quoted = last - first >= 4 or len(run) - quoted.end() < 6 or _is_words(run)
        else:
            self.quoted = False
        if not self.quoted:
            first, last = 0, len(_bare(run, name))
        self.start, self.end = start + first, start + last
        self.text = room[first:last]
        self.rest = room[last:].partition("\n")[0].rstrip()  # of its line


def _bare(run: str, name: _Name) -> str:
    if name.in_url:
        run = re.split(r"[&\"']", run)[0]
    if (line := re.match(r"([a-z]{3,},?)\\+[n\"]", run)) and _is_words(line[1]):
        run = line[1]
    for following in re.compile(_NEXT).finditer(run, 1):
        if not following["setting"] or _is_words(following["setting"]):
            run = run[: following.start()]
            break
    for quote in "\"'`":  # the name stands inside quotes, which end the value too
        if name.before.count(quote) % 2 and (end := re.search(rf"\\?{quote}\W*$|{quote},", run)):
            run = run[: end.start()]
    return run.rstrip(",;.)}") if len(run) > 4 else run


def _is_secret(name: _Name, value: _Value, found: re.Match[str]) -> bool:
    text, sign = value.text, found["sign"]
    if len(text) < 4 or text.startswith((MARK, BLANK)) or _is_placeholder(text, value.rest):
        return False
    if name.tells == _KEY:
        return bool(sign or found["verb"]) and _is_key(name, value)
    if re.fullmatch(r"[\w+/=-]{32,}", text) and is_random(text):  # even if it starts like a path
        return True
    if _is_place(text):
        return False
    if name.before.endswith(("s/", "s/^", "://")):  # a pattern for `sed`, or the user in a URL
        return False
    if not sign and not name.is_option:
        is_apart = found["closed"] or name.goes_on or name.before.endswith("/")
        if is_apart and not found["verb"]:
            return False
        return _is_said(name, value, is_stated=bool(found["verb"]))
    if value.quoted:
        is_cited = value.rest.startswith("`") and _is_code(text, is_setting=False)
        return not is_cited and _is_literal(name, text)
    is_setting = name.is_option or sign == "=" or not value.rest or value.rest.startswith(" #")
    is_password = name.tells == _PASSWORD and not any(w in text.lower() for w in _IN_A_VARIABLE)
    if _is_code(text, is_setting=is_setting and (name.is_variable or is_password)):
        return False
    if is_odd(text):
        if not re.search("[A-Za-z]", text):
            return len(text) >= (6 if name.tells == _PASSWORD else 12)
        if name.tells == _PASSWORD or name.is_variable:
            return True
        is_long = len(text) >= (12 if name.goes_on and "pass" not in name.text.lower() else 8)
        return is_long and bool(re.search(r"\d", text) or not _is_words(text))
    if name.is_variable and sign == "=":
        return name.tells == _PASSWORD or len(text) >= 8
    if not is_setting or value.rest.startswith((",", ")", ";", ".")):
        return False
    if sign and sign.strip() != ":" and sign != "=":
        return False  # `password = other` in a program
    if not sign and value.rest and not value.rest.startswith(" -"):
        return False  # a sentence about the option
    return name.tells == _PASSWORD or len(text) >= 24


def _is_placeholder(text: str, rest: str) -> bool:
    if text.lower().strip("`*'\"\\:?!)") in _NO_VALUE or re.fullmatch(_PLACEHOLDER, text):
        return True
    if re.match(r"(?:true|false|null|nil|pass|password|token)[,})]|(?:this|self)\.|![01],", text):
        return True
    if rest.startswith("...") and len(text) < 12:  # its start, to show which one is meant
        return True
    is_template = re.match(r"[\"']?(?:\$?\{\{?|\$\(|\$env:|#\{|<|\[|\(|!)\s?[\w.$]{2}", text)
    is_closed = re.search(r"[}>)\]]", text + rest) or text.startswith(("$env", "!"))
    return bool(is_template and is_closed) and _is_words(text) and not _has_symbols(text[2:])


def _has_symbols(text: str) -> bool:
    """Those that names and expressions do without."""
    return bool(re.search(r"[@#%^~;]|\w[$!]\w", text))


def _is_place(text: str) -> bool:
    is_path = re.fullmatch(r"(?:~|\.{0,2}|\$\w+|[A-Z]:)[/\\][\w./\\@~ -]*", text)
    return bool(re.match(r"[a-z]{2,}://|arn:", text)) or bool(is_path and _is_words(text))


def _is_key(name: _Name, value: _Value) -> bool:
    """`cache_key` and `primary_key` are no secrets; `STRIPE_KEY` is, and so is `?key=`."""
    text = value.text
    if not re.fullmatch(r"[\w+/=%:.-]{20,}", text) or _is_words(text) or re.fullmatch(_UUID, text):
        return False
    is_header = name.text.startswith("X-") or name.text.endswith(("-Key", "-Signature"))
    if name.is_variable or name.in_url or is_header:
        return True
    return is_random(text) and not {"public", "pub", "cache", "idempotency"} & set(name.words)


def _is_said(name: _Name, value: _Value, *, is_stated: bool) -> bool:
    """In a sentence: "my password is ...", or with no verb, "log in with password ..."."""
    text = value.text
    if name.words[-1] in ("pass", "auth", "sessionid") and not name.is_variable:
        return False
    if value.quoted and is_stated and name.tells == _PASSWORD:
        return _is_literal(name, text) and not _is_code(text, is_setting=False)
    is_foreign_word = not text.isascii() and not re.fullmatch(r"[^\W\d]{3,}\d{2}[!-~]*", text)
    if _is_code(text, is_setting=False) or is_foreign_word or " " in text:
        return False
    if not is_stated and re.fullmatch(r"[(\[`][\w.:=`-]+\]?", text):  # an aside
        return False
    core = text.strip("*_`\"'()[]:?!")
    if name.tells != _PASSWORD:
        is_set = is_stated or "_" in name.text  # as in `ENV API_TOKEN value`
        return len(core) >= (12 if is_set else 20) and not _is_words(core)
    if is_odd(core) or len(re.findall("[a-z][A-Z]", core)) >= 3:
        is_measure = re.fullmatch(r"\d{1,3}\+?(?:-\d+)?-?[a-z]*", core)
        return len(text) >= 6 and not is_measure
    # A plain word counts where it ends the sentence, and does not describe the password.
    describes = text in _STATES or re.search(r"(?:ed|ing|ly|ble|ive|al|ful|less|ous)$", text)
    is_last = value.rest.strip(FILLER) in ("", ".") and _has_owner(name.before)
    return is_stated and is_last and len(text) >= 6 and text.isalpha() and not describes


def _has_owner(before: str) -> bool:
    return bool(re.search(r"(?i)\b(?:my|our|the) (?:\w+ )?$", before))


def _is_literal(name: _Name, text: str) -> bool:
    """A quoted value, unless it is a message or the name of a setting."""
    words = {word.lower() for word in re.findall(_PIECES, text)}
    if " " in text.strip():
        is_message = words & {*name.words, *_NO_VALUE, "is", "the", "must", "not", "your", "to"}
        is_label = text[0].isupper() or not text.isascii() or not re.search(r"\w", text[:2])
        return name.tells == _PASSWORD and not is_message and not is_label
    if is_odd(text) and text.isascii():
        return name.tells == _PASSWORD or len(text) >= 8
    if re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+", text) or words <= {*name.words, *_NO_VALUE, *_ABOUT}:
        return False
    return name.tells == _PASSWORD or (len(text) >= 12 and text.isascii())


def _is_code(text: str, *, is_setting: bool) -> bool:
    """A variable, a type or an expression. In a `NAME=value` line, a plain name is no code."""
    call = re.match(r"[&*]?([a-z]{2,}(?:[._]#?[A-Za-z][a-z]+)[\w.:]*|[a-z]{5,})[({]", text)
    if call and (
        _is_words(call[1][2:]) or re.fullmatch(r"[a-z]+[._][A-Za-z_]{3,}", call[1])
    ):  # whatever its arguments are
        return True
    start = re.match(
        r"[&*!(\[\]]{0,3}\$?[A-Za-z_]\w*(?P<joint>\??\.[A-Za-z_(]|[(\[<{]|::|->)?", text
    )
    if not start or _has_symbols(text) or not _is_words(text):
        return False
    if start["joint"]:
        return not re.search(r"[a-z]\d{2,}[!?*$]*$", re.sub(_TERMS, "_", text))
    if is_setting:
        return bool(re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", text))
    is_compound = re.search(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|^[&*\[]", text)
    is_name = re.fullmatch(r"[&*!(\[\]$]*\w+[\W]*", text)
    return bool(is_name) and not is_odd(text) and bool(is_compound or re.search(_TERMS, text))


def _is_words(text: str) -> bool:
    """Whether most of its letters and digits make up words, as those of random text do not."""
    pieces = re.findall(_PIECES, re.sub(_TERMS, " term ", text))
    total = sum(map(len, pieces))
    is_mixed = re.search("[a-z][A-Z]{3}|[A-Z]{3}[a-z]", text)
    spoken = sum(len(piece) for piece in pieces if _is_word(piece, among_lower=bool(is_mixed)))
    is_short_code = len(pieces) <= 3 and re.fullmatch(r"[a-z]{1,3}[.\[(]\w{1,5}[\])]?", text)
    return bool(is_short_code) or (len(text) <= 2 * total + 2 and spoken >= 0.75 * total)


def _is_word(piece: str, *, among_lower: bool) -> bool:
    if piece.lower() in _ABBREVIATIONS:
        return True
    if among_lower and piece.isupper():
        return False
    piece = piece.lower()
    is_spoken = len(piece) >= 3 and re.search("[aeiouy]", piece)
    return bool(is_spoken) and not re.search(
        r"[^aeiouy]{5}|q[^ul]|[jvx][^aeiouyptc]|[^aeioubdn]j", piece
    )

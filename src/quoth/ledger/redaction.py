"""The one pass that takes secrets out of text before it is stored, logged or sent.

Each pattern is compiled only once one of its hints is in the text, so a hook pays for none that
it does not need. Each starts at a fixed word and consumes what it scans, so time stays linear.
"""

from __future__ import annotations

import re

from quoth.ledger.languages import FILLER, IS, OTHER_SCRIPT, SECRET_NAMES, spaced_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    Span = tuple[int, int]


MARK = "[redacted]"
BLANK = "█"  # stands for one erased character, where the text around it must keep its place
_LONG_RUN = 34
_SECRET_FIELDS = (
    *("password", "passwd", "secret", "api_key", "apikey", "_token", "authorization"),
    *SECRET_NAMES["password"],
)

# What stands around a `<private>` that is only being talked about.
_BEFORE_MENTION = (
    r"(?i)(?:[=`\"'(]|\b(?:the|an?|in|inside|of|about|with|like|does|how|what|and|or|use[sd]?|using"
    r"|(?:support|mention|handle|strip|print|show|say|ignore|add|type|write)s?) )$"
)
_AFTER_MENTION = r"(?i)[`\"']?(?:[.,;?!)](?:\s|$)|$| (?:tag|block|marker|element|section|feature))"

# What secrets look like. Each pattern is compiled only once it is needed.
#
# The providers' prefixes were checked against the rules of Gitleaks. Its rules are not loaded,
# since compiling them all would cost a hook more than the rest of its work.
# How a provider's token starts, and the pattern of the rest.
TOKENS = {
    # OpenAI, Anthropic and others, but not `sk-fading-circle-2`.
    "sk-": r"(?=[\w-]{0,60}(?:[A-Z]|\w{16})|ant-|proj-)[\w-]{20,}",
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[\w+/=]{16,}"),
    **dict.fromkeys(("sk_prod_", "rk_prod_", "sm_aat_", "sm_pat_", "sm_sat_"), r"[^\W_]{16,}"),
    **dict.fromkeys(("glffct-", "glagent-", "FLWSECK-", "FLWSECK_TEST-", "HRKU-"), r"[\w-]{12,}"),
    **dict.fromkeys(("pscale_tkn_", "pscale_oauth_", "pscale_pw_", "hvb."), r"[\w=.-]{31,}[\w=]"),
    **dict.fromkeys(("duffel_live_", "duffel_test_", "fio-u-", "fo1_", "tk-us-"), r"[\w=-]{40,}"),
    **dict.fromkeys(("ops_eyJ", "eyJrIjoi", "fm1a_", "fm1r_", "cmVmd"), r"[\w+/=]{56,}"),
    **dict.fromkeys(("EZAK", "EZTK", "CLOJARS_", "rdme_", "api_org_", "p8e-"), r"[^\W_]{32,}"),
    **dict.fromkeys(("shippo_live_", "shippo_test_", "shppa_", "dor_v1_"), r"[a-fA-F\d]{32,}"),
    **dict.fromkeys(("s-s4t2ud-", "s-s4t2af-", "v1.0-", "sgp_"), r"[a-f\d][a-f\d_-]{39,}"),
    **dict.fromkeys(("dp.pt.", "dp.sa.", "dp.ct."), r"[^\W_]{40,}"),
    "sha256~": r"[\w-]{43}",
    "dt0c01.": r"[^\W_]{24}\.[^\W_]{64}",
    "A3-": r"[A-Z\d]{6}-[A-Z\d-]{11,12}(?:-[A-Z\d]{5}){3}\b",
    "bedrock-api-key-": r"[\w+/=]{28,}",
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(
        [f"gl{kind}-" for kind in ("pat", "dt", "rt", "ptt", "cbt", "oas", "ft", "soat", "imt")],
        r"[\w.-]{15,}\w-*",
    ),
    **dict.fromkeys(("xox", "xoxe.xox"), r"[a-z]-[\w-]{10,}"),
    **dict.fromkeys(("AKIA", "ASIA", "ABIA", "ACCA"), r"[A-Z\d]{16}\b"),
    **dict.fromkeys(
        ("AIza", "ya29.", "1//0", "GOCSPX-", "pypi-AgE", "dckr_pat_", "xapp-", "GR1348941"),
        r"[\w-]{20,}",
    ),
    **dict.fromkeys(
        (
            "hf_",
            "npm_",
            "gsk_",
            "r8_",
            "xai-",
            "pplx-",
            "lin_api_",
            "csk-",
            "napi_",
            "ATBB",
            "AKCp",
        ),
        r"[^\W_]{30,}",
    ),
    **dict.fromkeys(
        ("shpat_", "shpss_", "shpca_", "dop_v1_", "doo_v1_", "dapi", "sbp_", "quoth_", "sk_"),
        r"[a-f\d]{32,}",
    ),
    **dict.fromkeys(
        ("xkeysib-", "PMAK-", "pul-", "lsv2_pt_", "lsv2_sk_", "bkua_", "sqp_", "squ_", "pat-na1-"),
        r"[a-f\d]{8}[\w-]{24,}",
    ),
    **dict.fromkeys(("ntn_", "secret_", "AGE-SECRET-KEY-", "nfp_", "rubygems_"), r"[^\W_]{36,}"),
    **dict.fromkeys(
        ("hvs.", "glsa_", "glc_", "sntrys_", "sntryu_", "sb_secret_", "tskey-", "ATATT3", "figd_"),
        r"[\w+/=-]{24,}",
    ),
    **dict.fromkeys(("sq0atp-", "sq0csp-", "NRAK-", "CCIPAT_", "fm2_", "ABSK"), r"[\w+/=-]{22,}"),
    **dict.fromkeys(("rnd_", "fw_", "re_"), r"(?=\w{0,30}[A-Z]\w{0,30}\d)(?:\w{8}_)?[^\W_]{24,}\b"),
    "SK": r"[a-f\d]{32}\b",
    "EAA": r"[^\W_]{60,}+(?![+/=])",
    "LTAI": r"[^\W_]{16,}",
    "SG.": r"[\w-]{16,80}\.[\w-]{16,}",
    "eyJ": r"[\w-]{8,500}+\.[\w-]{8,}+\.[\w-]*",  # a JSON web token
    **dict.fromkeys(
        [f"hooks.slack.com/{kind}/" for kind in ("services", "workflows", "triggers")],
        r"[\w/]{20,}",
    ),
    "webhook.office.com/webhookb2/": r"[\w@/-]{60,}",
    "discord.com/api/webhooks/": r"[\w/-]{30,}",
}
SHORTEST_TOKEN = 15
# Any other provider's: a short prefix, then a long run, which `redaction` tests for randomness.
PREFIXED = (
    r"(?a)(?<![\w/+.-])(?!sha\d)[A-Za-z][A-Za-z\d]{0,25}+(?:[_.-][A-Za-z\d]{1,10}+){0,4}[_.-]"
    r"(?P<run>[A-Za-z\d][\w-]{31,}+)(?![/+]|\.\w)"
)

_QUOTE = r"""\\?["'`]"""
_PEM = r"-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_VARIABLE = (
    r"""(?:\$(?:[A-Z_][A-Z\d_]*+|[a-z_]++)(?=[\s"'@:]|$)"""
    r"""|\$\{[\w{ :.-]{0,60}\}|\{[\w{ .]{0,60}\}+(?![^\s"'@<])|\$\(\w+ )"""
)
_STAND_IN = rf"""(?:{_VARIABLE}|<[\w -]{{1,40}}>|%[sv]\b(?![^\s"'@])|\*{{3}}|\.{{3}})"""
# A word of a shell command, without the quotes around it.
_ARGUMENT = (
    rf"""(?!["']?{_STAND_IN}|--?[a-z-]+(?:\s|$))(?:'(?P<single>[^'\n]{{1,200}})'"""
    r"""|"(?P<double>[^"\n]{1,200})"|(?P<secret>[^\s"'][^\s"']*))"""
)
_LITERAL = rf"""(?!{_STAND_IN})(?P<secret>[^\s"']{{6,200}})"""
_SETTING = r"[\w.-]{0,60}(?:password|secret|token|api_?key)"
_OPTIONS = r"[^\n|;&]{0,200}?(?<= )"

# (lower-case hints, pattern). The last group that matched is the secret.
RULES = (
    (
        ("private key",),
        rf"(?P<secret>{_PEM}(?:(?s:(?!-----BEGIN).)*?-----END [A-Z\d ]{{0,50}}-----"
        r"|(?:(?:\s|\\n)*+(?:[\w+/=]{16,}|(?:Proc-Type|DEK-Info|Version):.*))+))",
    ),
    (
        ("ls0tls1crudjti",),
        r"(?P<secret>LS0tLS1CRUdJTiB(?:SU0Eg|FQyBQ|QUklW|PUEVO)[\w+/=]+)",
    ),  # base64
    (("private-lines:",), r"Private-Lines: \d+\s+(?P<secret>(?:[\w+/=]{16,}\s{0,2})+)"),
    (  # The user may be a mail address. A port is no password, whatever follows it.
        ("://",),
        rf"://[^\s:/\[\]\"']{{0,200}}+:(?!\d{{2,5}}(?:[/?#\"'\\]|[,)]*(?:\s|$))|{_STAND_IN})"
        rf"(?P<secret>(?:(?!://)[^\s\"']){{1,200}})@(?=[\w\[$<{{])",
    ),
    (
        ("@tcp(", "@unix("),  # Go's MySQL driver
        rf"(?<![\w.-])[\w.-]{{1,60}}+:(?!{_STAND_IN})(?P<secret>\S{{1,200}}?)@(?:tcp|unix)\(",
    ),
    (("://",), r"://(?P<secret>(?=[a-zA-Z_-]{0,99}\d)[\w-]{24,200})@"),
    (
        ("authorization",),
        rf"(?i)authorization(?:{_QUOTE})?\]?[ \t]*+[:=,][ \t]*+(?:{_QUOTE})?"
        r"(?:(?:bearer|basic|token|digest|bot|apikey) ++(?P<secret>[\w.~+/=:-]{6,}+)(?<!token)"
        r"|(?P<bare>(?=[\w.~+/=-]{0,99}\d)[\w.~+/=-]{16,}))",
    ),
    (("bearer ",), r"(?i)\bbearer (?P<secret>(?=[\w.~+/=-]{0,99}\d)[\w.~+/=-]{16,})"),
    (
        ("cookie",),
        rf"""(?i)\bcookie(?:{_QUOTE})?: *+(?:{_QUOTE})?"""
        rf"""(?P<secret>[\w.-]{{1,80}}=(?!{_STAND_IN})[^\n"'\\]{{8,}})""",
    ),
    (
        ("curl ",),
        rf"""\s(?:-b|--cookie)[ =](?=["']?[\w.-]{{1,80}}=(?!{_STAND_IN})){_ARGUMENT}""",
    ),
    (
        ("curl ", "http "),
        rf"""\s(?:-u ?|--user[ =]|--auth[ =])["']?[\w.@+-]{{1,100}}:(?!\d{{1,5}}\s){_ARGUMENT}""",
    ),
    (
        ("mysql", "mariadb", "sshpass"),
        rf"(?:\b(?:mysql|mariadb)[\w-]{{0,9}} {_OPTIONS}-p|\bsshpass -p ?){_ARGUMENT}",
    ),
    (("login -", "mongo"), rf"(?:login (?=-)|\bmongo(?:sh|dump|restore) ){_OPTIONS}-p {_ARGUMENT}"),
    (("redis-cli",), rf"redis-cli {_OPTIONS}-a {_ARGUMENT}"),
    (("sqlcmd",), rf"sqlcmd {_OPTIONS}-P {_ARGUMENT}"),
    (("ldap",), rf"\bldap[a-z]+ {_OPTIONS}-w {_ARGUMENT}"),
    (("htpasswd -",), rf"htpasswd -\w{{0,4}}b\w{{0,4}} \S+ [\w.@-]+ {_ARGUMENT}"),
    ((" pass:",), rf"-pass(?:in|out|word)? pass:{_ARGUMENT}"),
    (("gh secret set",), rf"gh secret set {_OPTIONS}(?:-b|--body)[ =]{_ARGUMENT}"),
    (
        ("sudo -", "-stdin", "chpasswd", "--with-token", "secret set", "secret put"),
        rf"\b(?:echo(?: -n)?|printf(?: '%s(?:\\n)?')?) {_ARGUMENT} ?\| ?(?=[^\n|;&]{{0,200}}?"
        r"(?:sudo (?:-\w+ )?-[a-z]*S|-stdin\b|chpasswd|--with-token|secret (?:set|put)))",
    ),
    (("sudo -",), rf"sudo (?:-\w+ )?-[a-z]*S\b{_OPTIONS}<<< ?{_ARGUMENT}"),
    (("machine ",), rf"machine \S{{1,200}}\s{{1,9}}login \S{{1,200}}\s{{1,9}}password {_ARGUMENT}"),
    (
        ("password '", "identified "),
        r"(?:PASSWORD|(?i:with password|identified (?:with \w+ )?by)) "
        rf"'(?!{_STAND_IN})(?P<secret>[^'\n]{{1,200}})'",
    ),
    (
        ("password>", "secret>", "token>", "key>"),
        rf"(?i)<({_SETTING})>(?!{_STAND_IN})(?P<secret>\S{{6,200}}?)</\1>",
    ),
    # The name and the value side by side: in Kubernetes, in XML, or as arguments of a call.
    (("value:",), rf"""(?i)name: "?{_SETTING}"?\s{{1,40}}value: ["']?{_LITERAL}"""),
    (('" value="',), rf"""(?i)(?:key|name)="{_SETTING}" value="{_LITERAL}"""),
    (("setenv(", "define("), rf"""(?i)(?:setenv|define)\(["']{_SETTING}["'], ?["']{_LITERAL}"""),
    (("password(",), rf"""(?i)(?:set|with)_?password\(["']{_LITERAL}"""),
    (
        ("auth(", "auth=("),
        rf"""(?i)(?:basic_?auth\(|auth=\()["'][^"'\n]{{1,100}}["'], ?["']{_LITERAL}""",
    ),
    ((":aa",), r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{33})"),  # a Telegram bot's
    (("q~",), r"(?<![\w~.])(?P<secret>[\w~.]{3}\dQ~[\w~.-]{31,34})(?![\w~])"),  # Azure's
    ((".atlasv1.",), r"\b(?P<secret>[^\W_]{14}\.atlasv1\.[\w=-]{60,})"),  # Terraform's
)

# Parts of the names under which `secret_values` looks for a value.
NAMES = ("pass", "pw", "secret", "token", "key", "cred", "auth", "sig", "sessionid")
# A quick look, in lower case, which spares most texts the import of that module.
NAMED = (
    rf"(?:{'|'.join(NAMES)})[\w.-]{{0,40}}+(?<!\.(?:py|[jt]s|go|rs|md))[\\\"'`\]*]{{0,3}}+"
    r"(?:[ \t]{0,40}+\??[:=]"
    r"|(?: [\w.@'-]{1,30}+){0,4}? (?:is|was|to)\b(?: now| still| set to)?+"
    r"(?! [a-z]{1,11}+,? )| {1,40}+(?=\S{6})(?![a-z]{1,11}+(?:[.,]?\s|$)))"
)
_OTHER_NAMES = [name for names in SECRET_NAMES.values() for name in names]
_OTHER_VERBS = [f" {verb} " for verb in IS]


def redact(text: str, found: set[str] | None = None) -> str:
    """Text without its secrets, fit to store. Redacting twice changes nothing more.

    `found` is given those of the secrets that could be known again without their names.
    """
    if not text.isascii():  # neither database stores half a surrogate pair, or NUL
        text = text.encode("utf-8", "replace").decode("utf-8")
    return _hide(text.replace("\0", ""), lambda length: MARK, found)


def blank_secrets(text: str, found: set[str] | None = None) -> str:
    """Stored text with its secrets blanked. Its length stays, since quotes point into it."""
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
    if len(text) < 8 or (len(text) < SHORTEST_TOKEN and text.isascii() and text.isidentifier()):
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
    lowered, spaced = text.lower(), spaced_out(text)
    if "<private" in lowered:
        yield from _private_parts(text)
    is_named = any(map(lowered.__contains__, NAMES))
    as_written = _by_form(text, lowered, is_named)
    if spaced == text:
        yield from as_written
    else:
        yield from (span for span in as_written if not _runs_on(text, *span))
        for start, end in _by_form(spaced, spaced.lower(), is_named):
            if spaced[start:end].strip(FILLER):
                yield start, end
    has_verb = is_named and (
        spaced.count(" ") > text.count(" ") or any(map(lowered.__contains__, _OTHER_VERBS))
    )
    if has_verb or any(name[0] in lowered and name in lowered for name in _OTHER_NAMES):
        from quoth.ledger.translated_secrets import translated_values

        yield from translated_values(text, spaced)


def _runs_on(text: str, start: int, end: int) -> bool:
    """Whether a value has taken in some of its sentence, for want of a space to end at."""
    value, before = text[start:end], text[start - 1 : start]
    parts = re.split(f"{OTHER_SCRIPT}+", value)
    if len(parts) == 1 or before in ("'", '"'):
        return False
    if re.search("[、。，；]", value):
        return True
    if text.startswith("@", end):  # in a URL, where it may be a port
        return parts[0].isdigit()
    if before == "=" and len(parts[0]) <= 3:
        return False
    # One value may hold a few such characters, but hiragana join the words of a sentence.
    ends_plainly = len(parts) == 2 and re.fullmatch("[!-~]{3,}", parts[1])
    return not ends_plainly or bool(re.search("[ぁ-ん]", value))


def _by_form(text: str, lowered: str, is_named: bool) -> Iterator[Span]:
    """The secrets that their shape, their place or an English name gives away."""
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
    if is_named and ("--" in text or re.search(NAMED, lowered)):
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

"""What secrets look like. `redaction` applies these; each is compiled only once it is needed."""

# How a provider's token starts, and the pattern of the rest.
TOKENS = {
    # OpenAI, Anthropic and others, but not `sk-fading-circle-2`.
    "sk-": r"(?=[\w-]{0,60}(?:[A-Z]|\w{16})|ant-|proj-)[\w-]{20,}",
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[\w+/=]{16,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    **dict.fromkeys(
        [f"gl{kind}-" for kind in ("pat", "dt", "rt", "ptt", "cbt", "oas", "ft", "soat", "imt")],
        r"[\w.-]{15,}\w-*",
    ),
    **dict.fromkeys(("xox", "xoxe.xox"), r"[a-z]-[\w-]{10,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z\d]{16}\b"),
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
    "hooks.slack.com/services/": r"[\w/]{20,}",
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
_ARGUMENT = r"""["']?(?P<secret>[^\s"'$<-][^\s"']*)"""
_LITERAL = r"""(?P<secret>(?![$<{%])[^\s"'<]{6,200})"""
_SETTING = r"[\w.-]{0,60}(?:password|secret|token|api_?key)"

# (lower-case hints, pattern). The group `secret` is replaced.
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
    (
        ("://",),
        r"://[^\s:/@\[]{0,200}:(?!\d+[/?#]|[$<{])(?P<secret>[^\s/]{1,500})@(?=[\w\[$<{])",
    ),
    (
        ("postgres", "mysql", "mongodb", "redis", "amqp"),  # these have no `@` in their paths
        r"(?:sql|postgres|mongodb|srv|rediss?|amqps?)://[^\s:/@\[]{0,200}:(?!\d+[/?#]|[$<{\[])"
        r"(?P<secret>[^\s@]{1,500})@(?=\w)",
    ),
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
        rf"(?:\bmysql\w{{0,9}} [^\n|;&]{{0,200}}?(?<= )-p|\bsshpass -p ?){_ARGUMENT}",
    ),
    (("login -",), rf"login (?=-)[^\n|;&]{{0,200}}?(?<= )-p {_ARGUMENT}"),
    (("redis-cli",), rf"redis-cli [^\n|;&]{{0,200}}?(?<= )-a {_ARGUMENT}"),
    (("gh secret set",), rf"gh secret set [^\n|;&]{{0,200}}?(?<= )(?:-b|--body)[ =]{_ARGUMENT}"),
    (("machine ",), r"machine \S{1,200}\s{1,9}login \S{1,200}\s{1,9}password (?P<secret>[^\s$<]+)"),
    (
        ("password '", "identified by '"),
        r"(?:PASSWORD|(?i:with password|identified by)) '(?P<secret>[^'\n$<{]{1,200})'",
    ),
    (("password>", "secret>", "token>", "key>"), rf"(?i)<{_SETTING}>{_LITERAL}</"),
    # The name and the value side by side: in Kubernetes, in XML, or as arguments of a call.
    (("value:",), rf"""(?i)name: "?{_SETTING}"?\s{{1,40}}value: ["']?{_LITERAL}"""),
    (('" value="',), rf'''(?i)key="{_SETTING}" value="{_LITERAL}'''),
    (("setenv(", "define("), rf"""(?i)(?:setenv|define)\(["']{_SETTING}["'], ?["']{_LITERAL}"""),
    (("password(",), rf"""(?i)(?:set|with)_?password\(["']{_LITERAL}"""),
    ((":aa",), r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{33})"),  # a Telegram bot's
    (
        ("パスワード", "密码", "密碼"),
        r"(?:パスワード|密[码碼])[:：は是] ?(?P<secret>[!-Z^-~][!-~]{5,})",
    ),
)

# `redaction` also judges the values of these, since most of what follows such a name is code.
NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "signature", "sig=")
NAMED = (  # a quick look, which spares most texts the search for `ASSIGNED`
    r"(?:pass|pwd|secret|token|key|credential|auth|sig)[\w-]{0,20}[\\\"'`\]*]{0,3}[ \t]{0,40}"
    r"(?:[:=]|is\b|for [^\n]{1,30} is\b|[a-z_+/-]{0,20}\d)"
)
_NAME = (
    r"(?:pass(?:wor[dt]|wd|phrase)|(?<![a-z])(?:pass|pwd|sig)|pgpass|secret(?:[_-]?key(?:_base)?)?"
    r"""|token|credentials?|(?<=[_"])auth|(?<=-)signature|(?<=[_?&-])key"""
    r"|(?:api|access|private|account|auth|signing|encryption|master|license|app)[ _-]?key)"
)
_VARIANT = r"(?:_?\d|[_-](?:prod|production|staging|dev|test|live|new|old|data|value))?"
_QUOTED = r"""(?<=")(?:[^"\\\n]|\\[^"\n])++|(?<=')[^'\n]++|(?<=`)[^`\n]++"""
_BARE = r"""[^\s"'`\\]++"""
ASSIGNED = (
    rf"(?i)(?P<name>{_NAME}){_VARIANT}(?:{_QUOTE}|\*\*)?\]?"
    r"(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|: ?(?:str|string) ?=|:(?!:)(?:\*\*)?)[ \t]{0,40}"
    r"|(?: for(?: [\w.@-]{1,30}){1,3}?)? is:? | )"
    rf"(?P<quote>{_QUOTE})?(?P<secret>(?(quote)(?:{_QUOTED})|{_BARE}))"
)

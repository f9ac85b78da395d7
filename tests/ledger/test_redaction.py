import random
import string

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from quoth.ledger.redaction import MARK, redact, redact_all


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "7" + "".join(random.Random(length).choices(alphabet, k=length - 1))


HEX = "0123456789abcdef"
TOKENS = [
    *(start + noise(40) for start in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "whsec_")),
    *(start + noise(36) for start in ("ghp_", "gho_", "github_pat_", "hf_", "npm_", "gsk_")),
    *(start + noise(24) for start in ("glpat-", "xoxb-12-34-", "xoxp-", "xapp-1-", "AIza", "hvs.")),
    "AKIA" + noise(16, string.ascii_uppercase),
    "quoth_" + noise(64, HEX),
    f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}",
    f"SG.{noise(22)}.{noise(43)}",
]
PEM = "-----{} RSA PRIVATE KEY-----"
KEY = "\n".join([PEM.format("BEGIN"), noise(64), noise(63), "ab==", PEM.format("END")])


@pytest.mark.parametrize("token", [*TOKENS, KEY, KEY.replace("\n", "\\n")])
@pytest.mark.parametrize("around", ["use {} here", "({})", "x\\n{}", "鍵は{}です", "A_{} b"])
def test_tokens_and_keys_go(token, around):
    assert redact(around.format(token)) == around.format(MARK)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("postgres://app:{}@db.example.com:5432/shop", "s3cr@t!"),
        *((start + "{}", noise(43)) for start in ("acme_live_", "dp.st.dev.", "x\\ntvly-")),
        ("postgres://app:{}@db/shop", "ab/cd12"),
        ("AWS_SECRET_ACCESS_KEY={}", "/" + noise(39)),
        ("API_KEY_PROD={}", noise(32)),
        ("my api key is {}", noise(32)),
        ("the password for staging is {}", "hunter22"),
        ("**Password:** {}", "hunter22"),
        ("パスワード: {}", "hunter22"),
        ("<password>{}</password>", "swordfish"),
        ("CREATE USER ada WITH PASSWORD '{}';", "swordfish"),
        ("docker login -u ada -p {}", "swordfish"),
        ("machine example.com login ada password {}", "swordfish"),
        ("- name: DB_PASSWORD\n  value: {}", "swordfish"),
        ("https://example.com/map?key={}", noise(32)),
        ("redis://:{}@localhost", "swordfish"),
        ("https://{}@example.com/r.git", noise(40, HEX)),
        ("curl -H 'Authorization: Bearer {}' example.com", "abc.def-ghi"),
        ('{{"Authorization": "Basic {}"}}', "dXNlcjpwYXNz"),
        ("X-Api-Key: {}", noise(24)),
        ("Cookie: {}", "session=abcdef123456; theme=dark"),
        ("curl -u admin:{} example.com", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("export DB_PASSWORD={} && make", "swordfish"),
        ("PGPASSWORD={} psql", "12345678"),
        ("DB_PASS={}", "swordfish"),
        ("AWS_SECRET_ACCESS_KEY={}", noise(19) + "/" + noise(20)),
        ("aws_secret_access_key = {}", noise(40)),
        ("STRIPE_KEY={}", noise(32)),
        ("password: {}\nuser: ada", "swordfish"),
        ("password = '{}'", "correct horse battery"),
        ('{{\\"client_secret\\": \\"{}\\"}}', noise(16)),
        ('api_key: str = "{}"', noise(16)),
        ('env["API_TOKEN"] = "{}"', noise(16)),
        ("login --password {} --verbose", "swordfish"),
        ("https://example.com/?access_token={}&page=2", noise(20)),
        ("the admin password is {}, keep it safe", "hunter22"),
        ("token: $A,password={}", "hunter22"),
        ("a {} b", "<private>codename Marzipan</private>"),
        ("a {} b", "<PRIVATE>one <private>two</private>\nthree</Private>"),
        ("a {}", "<private>never closed"),
        ("cut short: {}\nand so on", KEY[:96]),
    ],
)
def test_passwords_go_and_their_surroundings_stay(around, secret):
    assert redact(around.format(secret)) == around.format(MARK)


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b and a1b2c3d.",
        "session 123e4567-e89b-12d3-a456-426614174000",
        "The token is refreshed hourly; the password is wrong; the secret: patience and care.",
        "max_tokens = 4096, token_count: 12, MAX_TOKEN=4096",
        "token = lexer.next_token()",
        "connect(password=settings.db_password, token=token)",
        "def login(password: str, token: Optional[str]) -> None:",
        'password = os.environ["DB_PASSWORD"]',
        "API_KEY=$API_KEY TOKEN=${TOKEN} PASSWORD=<yours> PWD=/home/ada2",
        "Authorization: Bearer $TOKEN",
        "--- PASS: TestUploadV2 (0.01s)",
        "cache_key = 'user:42:profile', primary_key=True",
        "git@example.com:shop/api.git ssh://git@example.com:22/x http://localhost:3000/@ada",
        "task-queue-with-a-very-long-name-2 and sk-learn-compatible-estimators",
        "https://example.com:8080?to=ada@example.com",
        'class="sk-fading-circle-container-2"',
        "--- PASS: TestUploadOverSSHWithRetriesAndProxyV2 (0.4s)",
        "login(user=pair[0], password=pair[1])",
        "List<private int> and the rest",
        "The `<private>` tag hides text.",
        '"password": "Enter your password"',
        "Test_RunEnableWithStrategyV2PreservesExistingSettings",
        f"integrity sha512-{noise(60)} https://example.com/d/doc_{noise(40)}/edit",
        "A file that starts with -----BEGIN PRIVATE KEY----- is a key.",
    ],
)
def test_ordinary_text_survives(text):
    assert redact(text) == text


PIECES = [
    *TOKENS[::4],
    KEY,
    KEY[:31],
    MARK,
    "<private>",
    "</private>",
    "\0",
    "\ud800",
    *"\n :=@\"'&\\",
]
PIECES += [
    "password",
    "token",
    "TOKEN",
    "://",
    "a1b2c3d4e5",
    "Bearer ",
    "Authorization",
    "curl -u ",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("pass\0word=hunter22")
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once
    once.encode()


def test_fields_named_as_secrets_go():
    value = {"password": "swordfish", "n": [1, TOKENS[0]], TOKENS[0]: None}
    assert redact_all(value) == {"password": MARK, "n": [1, MARK], MARK: None}

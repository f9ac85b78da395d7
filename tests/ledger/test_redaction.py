import random
import string

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from made_up_secrets import made_up, survives

from quoth.ledger.redaction import BLANK, MARK, blank_secrets, redact, redact_all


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
        ("ENV API_TOKEN {}", noise(14)),
        ("set -x DEPLOY_SECRET {}", noise(16)),
        ("the password for staging is {}", "hunter22"),
        ("**Password:** {}", "hunter22"),
        ("パスワード: {}", "hunter22"),
        ("<password>{}</password>", "swordfish"),
        ("CREATE USER ada WITH PASSWORD '{}';", "swordfish"),
        ("docker login -u ada -p {}", "swordfish"),
        ("machine example.com login ada password {}", "swordfish"),
        ("- name: DB_PASSWORD\n  value: {}", "swordfish"),
        ("https://example.com/map?key={}", noise(32)),
        ("https://x-access-token:{}@example.com/shop.git", "ghp_abc123"),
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
        ("DB_PASSWORD_REPLICA={}", "swordfish"),
        ("SECRET_KEY_JWT={}", "swordfish"),
        ("DB_PW={}", "swordfish"),
        ("DB_PASSWORD={}", "$k(9[Zq.a<1!x'Lm"),
        ("DB_PASSWORD={}", 'Ab.cd(e"7`Q\\z#p2'),
        ("password: {}", "{x9!Tq_r]4&mZ~b^"),
        ("my password is {}", "swordfish"),
        ("my password is {} for now", "*Kd(w_Qz%vB-xT!p"),
        ("smtp://bob@x.example:{}@host", "hunter22"),
        ("root:{}@tcp(db)/shop", "hunter22"),
        ('{{"auth": "{}"}}', "YWRhOmh1bnRlcjIy"),
        ("curl -b '{}' example.com", "sessionid=8fk2m1x0qz"),
        ("echo {} | sudo -S make install", "swordfish"),
        ("sudo -S make install <<< {}", "swordfish"),
        ("my api key is {}", noise(40, HEX)),
        ("Server=db;Password={};Encrypt=true", "hunter22"),
        ("A=1\\nDB_PASSWORD={}\\nPORT=2", "hunter22"),
        ("requests.get(url, auth=('ada', '{}'))", "swordfish"),
        ("İİ password: {}", "hunter22"),
        ("Use the `<private>` tag: {} ok", "<private>Marzipan</private>"),
        ("note this {}", "<private> I am leaving in May"),
        ("DB_PASSWORD={0} and again, {0}.", "hunter22"),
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
        "The password is argon2id hashed, and the password is incorrect.",
        "The password is SHA-256 hashed. The password is required.",
        "token: OAuth2Token",
        "secret: Base64String;",
        '{"password": "Password is required"}',
        "errors.password = 'Password is required'",
        "Does it strip <private> tags? Also fix the build.",
        "Wrap it in <private> and go on. Then `<private>...</private>` is hidden.",
        "user=<private> logged in at noon",
        "PASSWORD_FILE=/run/secrets/db TOKEN_URL=https://example.com/t PASSWORD_MIN_LENGTH=12",
        'CONF_PASSWORD = "password"; ENV_TOKEN = "GITHUB_TOKEN"',
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "auth := &http.BasicAuth{Username: user, Password: cfg.Password}",
        'TOKEN_RE = re.compile(r"^pin#[0-9a-f]{8}$")',
        "grep 'Lookup|credential' /tmp/smart_65.go; sed -n 's/^password=//p'",
        '{"truncatedByTokenCap":true},"id":"0977f88b"} credentials: true,\\n})',
        "WIP on credential-migration: 1801c2f2 and auth: `credentialFillInput`",
        "let resp: TokenResponse = serde_json::from_str(json).unwrap();",
        "src/credentials.py:190:class Result",
        "postgres://app:${DB_PASSWORD}@db/shop and echo $PW | sudo -S true",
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


def test_at_most_one_made_up_secret_in_a_thousand_survives():
    left = [text for _, text, secret in made_up(3000) if survives(secret, redact(text))]
    assert len(left) <= 3, left


def test_blanking_keeps_every_other_character_in_its_place():
    assert blank_secrets("a DB_PW=hunter22 b") == f"a DB_PW={BLANK * 8} b"
    assert redact(f"a DB_PW={BLANK * 8} b") == f"a DB_PW={BLANK * 8} b"


def test_a_password_that_is_a_plain_word_stays_where_it_is_only_a_word():
    assert redact("DB_PASSWORD=postgres; run postgres") == f"DB_PASSWORD={MARK}; run postgres"


def test_fields_named_as_secrets_go():
    value = {"password": "swordfish", "n": [1, TOKENS[0]], TOKENS[0]: None}
    assert redact_all(value) == {"password": MARK, "n": [1, MARK], MARK: None}

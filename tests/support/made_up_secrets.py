"""Invented secrets, in the places where sessions hold them. The same seed gives the same ones."""

import base64
import random
import string
from urllib.parse import quote

ALNUM = string.ascii_letters + string.digits
SYMBOLS = "!@#$%^&*()-_=+[]{}:;,.<>?/~|"
WORDS = "amber falcon orchid summer harbor dragon maple copper violet tundra pepper wizard"

PASSWORD_NAMES = """DB_PASSWORD DB_PASSWORD_REPLICA DB_PW DB_PASS MYSQL_PWD PGPASSWORD SMTP_PASSWD
    REDIS_PASSWORD_2 ADMIN_PASSWORD_STAGING GPG_PASSPHRASE KEYSTORE_PASSWORD"""
TOKEN_NAMES = """API_KEY SECRET_KEY_JWT SECRET_KEY_BASE CLIENT_SECRET AUTH_TOKEN GITHUB_TOKEN_CI
    AWS_SECRET_ACCESS_KEY WEBHOOK_SECRET_EU STRIPE_KEY ENCRYPTION_KEY"""
VARIABLES = (
    "NAME=VALUE",
    "export NAME=VALUE",
    "HOST=db\nNAME=VALUE\nPORT=5432",
    "NAME='VALUE' make deploy",
    'NAME="VALUE"',
    "docker run -e NAME=VALUE app",
    'environment:\n  - "NAME=VALUE"',
    "env:\n  NAME: VALUE",
    "ENV NAME=VALUE",
    '$env:NAME = "VALUE"',
    'os.environ["NAME"] = "VALUE"',
)
PASSWORD_PLACES = (
    "database:\n  password: VALUE\n  user: app",
    "password: VALUE # rotate monthly",
    "spring.datasource.password=VALUE",
    "[client]\npassword = VALUE",
    '{"user": "app", "password": "VALUE"}',
    '{\\"dbPassword\\":\\"VALUE\\"}',
    "connect(user='app', password='VALUE')",
    'const adminPassword = "VALUE";',
    'Password: "VALUE",',
    "Server=db;User Id=sa;Password=VALUE;Encrypt=true",
    "my password is VALUE",
    "My password is VALUE, can you log in?",
    "the password for the staging box is VALUE",
    "I changed the password to VALUE just now",
    "log in as admin with password VALUE",
    "The root password is `VALUE`.",
    "**Password:** VALUE",
    "postgres://app:VALUE@db.example.com:5432/shop",
    "smtp://bob@x.example:VALUE@mail.example.com",
    "root:VALUE@tcp(db:3306)/shop",
    "echo 'VALUE' | sudo -S apt-get update",
    "echo 'VALUE' | docker login -u ci --password-stdin",
    "mysql -u root -p'VALUE' shop",
    "sshpass -p 'VALUE' ssh deploy@example.com",
    "curl -u 'admin:VALUE' https://example.com",
    "pg_tool --password=VALUE --verbose",
    "pg_tool --password 'VALUE' --verbose",
    "ALTER USER app WITH PASSWORD 'VALUE';",
    "<password>VALUE</password>",
    "- name: DB_PASSWORD\n  value: VALUE",
)
TOKEN_PLACES = (
    "api_key: VALUE",
    '{"access_token": "VALUE", "expires_in": 3600}',
    '{"auths": {"registry.example.com": {"auth": "VALUE"}}}',
    'clientSecret = "VALUE"',
    "//registry.example.com/:_authToken=VALUE",
    "my api key is VALUE",
    "here is the token: VALUE",
    "curl -H 'Authorization: Bearer VALUE' https://example.com",
    "curl -H 'X-Api-Key: VALUE' https://example.com",
    "curl -b 'sessionid=VALUE' https://example.com",
    "Cookie: session=VALUE; theme=dark",
    "https://example.com/v1/items?api_key=ESCAPED&page=2",
    "deploy --token VALUE",
    "aws configure set aws_secret_access_key VALUE",
)
PLAIN_PLACES = ("use VALUE for now", "it fails with `VALUE`", '["VALUE"]', "tool -k VALUE")
PASSWORD_SENTENCES = (
    *("パスワードはVALUEです", "DBのパスワード：VALUE", "パスワードを「VALUE」に変更しました"),
    *("passwordはVALUEです", "密码是VALUE，请登录", "把密碼改成VALUE", "数据库密码：VALUE。"),
    *("비밀번호는 VALUE 입니다", "비밀번호는 VALUE입니다", "비밀번호: VALUE", "รหัสผ่านคือVALUEครับ"),
    *("das Passwort ist VALUE", "Das Kennwort für die Datenbank lautet VALUE", "Kennwort: VALUE"),
    *("le mot de passe est VALUE", "Mot de passe\u00a0: VALUE", "le mot de passe est « VALUE »"),
    *("la contraseña es VALUE", "la contraseña del servidor es VALUE", "contraseña: VALUE"),
    *("a senha é VALUE", "senha: VALUE", "senha do banco: VALUE", "DB_SENHA=VALUE"),
    *("mudei a senha para VALUE ontem", "la password è VALUE", "la password del server è VALUE"),
    *("пароль VALUE", "Пароль: VALUE", "пароль от базы VALUE", "мой пароль — VALUE"),
)
TOKEN_SENTENCES = (
    *(
        "トークンは VALUE",
        "APIキーはVALUEです",
        "シークレット：VALUE",
        "密钥是VALUE",
        "令牌：VALUE",
    ),
    *("API key是VALUE", "토큰은 VALUE입니다", "API 키는 VALUE", "der API-Schlüssel ist VALUE"),
    *(
        "das Token lautet VALUE",
        "la clé d'API est VALUE",
        "le jeton est VALUE",
        "el token es VALUE",
    ),
    *("la clave secreta es VALUE", "a chave da API é VALUE", "o segredo é VALUE", "токен: VALUE"),
    *("la chiave API è VALUE", "ключ API: VALUE", "секрет — VALUE", "これはBearer VALUEです"),
)
# What stands right against a secret's place, in scripts without spaces.
UNSPACED = ("これは{}です", "请用{}，谢谢", "설정은{}입니다", "ใช้{}ครับ", "（{}）", "設定：{}。")
SHAPES = (
    *(("ghp_", 36), ("github_pat_", 82), ("glpat-", 20), ("sk-ant-api03-", 93), ("sk-proj-", 74)),
    *(("sk_live_", 24), ("xoxb-1234567890-", 24), ("AIza", 35), ("hf_", 34), ("npm_", 36)),
    *(("pscale_pw_", 43), ("dp.pt.", 43), ("hvs.", 90), ("sha256~", 43), ("lin_api_", 40)),
)


def made_up(count, seed=0):
    """Yields (place, text, secret)."""
    chance = random.Random(seed)
    for _ in range(count):
        [(places, names, make)] = chance.choices(
            [
                (VARIABLES, PASSWORD_NAMES, _password),
                (PASSWORD_PLACES, "-", _password),
                (VARIABLES, TOKEN_NAMES, _token),
                (TOKEN_PLACES, "-", _token),
                (PLAIN_PLACES, "-", _shaped),
            ],
            weights=[20, 45, 10, 15, 10],
        )
        place, secret = chance.choice(places), make(chance)
        if "ESCAPED" in place:
            place, secret = place.replace("ESCAPED", "VALUE"), quote(secret, safe="")
        text = place.replace("NAME", chance.choice(names.split())).replace("VALUE", secret)
        yield place, text, secret


def in_other_languages(count, seed=0):
    """Yields (text, secret): secrets named in other languages, and every place amid their text."""
    chance = random.Random(seed)
    for _, text, secret in made_up(count // 2, seed):
        yield chance.choice(UNSPACED).format(text), secret
        places, make = chance.choice([(PASSWORD_SENTENCES, _password), (TOKEN_SENTENCES, _token)])
        secret = make(chance)
        yield chance.choice(places).replace("VALUE", secret), secret


def survives(secret, redacted):
    """Whether any six characters of it in a row are left. A provider's prefix is no secret."""
    own = next((secret.removeprefix(p) for p, _ in SHAPES if secret.startswith(p)), secret)
    return any(own[at : at + 6] in redacted for at in range(len(own) - 5))


def _run(chance, alphabet, length):
    return "".join(chance.choices(alphabet, k=length))


def _password(chance):
    first, second = chance.sample(WORDS.split(), 2)
    number = chance.randrange(10, 2030)
    by_hand = (
        f"{first}{number}",
        f"{first.title()}{number}!",
        f"{first.title()}{chance.choice('_-.@#')}{second.title()}{number}",
        first.title().translate(str.maketrans("aeio", "@310")) + str(number),
    )
    return chance.choice(
        [
            _run(chance, ALNUM + SYMBOLS, 16),
            _run(chance, ALNUM + SYMBOLS, chance.randrange(12, 33)),
            _run(chance, ALNUM + "!@#$%^&*", chance.randrange(12, 25)),
            _run(chance, ALNUM, chance.randrange(12, 33)),
            chance.choice(by_hand),
        ]
    )


def _token(chance):
    return chance.choice(
        [
            chance.randbytes(chance.choice([16, 20, 32])).hex(),
            base64.b64encode(chance.randbytes(chance.choice([24, 30, 32]))).decode(),
            base64.urlsafe_b64encode(chance.randbytes(30)).decode(),
            _run(chance, ALNUM, chance.randrange(24, 49)),
        ]
    )


def _shaped(chance):
    prefix, length = chance.choice(SHAPES)
    return prefix + _run(chance, ALNUM, length)

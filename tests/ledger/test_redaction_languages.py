"""Secrets in other languages than English, and beside scripts without spaces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_secrets import (
    PASSWORD_SENTENCES,
    TOKEN_SENTENCES,
    UNSPACED,
    in_other_languages,
    survives,
)

from quoth.ledger.redaction import BLANK, MARK, blank_secrets, redact, redact_all

PASSWORD, TOKEN = "Zx9Qw7Lm2", "Zx9Qw7Lm2Np4Rt6Vy8Bd1"
PLACES = (
    *("Bearer VALUE", "password=VALUE", 'token="VALUE"', "mysql -u root -pVALUE", "--token VALUE"),
    *("sshpass -p VALUE", "echo VALUE | sudo -S", "my password is VALUE", "api_key：VALUE"),
)


def test_the_secret_goes_and_the_sentence_stays():
    cases = [(place, PASSWORD) for place in PASSWORD_SENTENCES if "«" not in place]
    cases += [(place, TOKEN) for place in TOKEN_SENTENCES]
    cases += [(around.format(place), TOKEN) for around in UNSPACED for place in PLACES]
    cases += [
        ("密码VALUE", "12345678"),
        ("パスワードはVALUEです", "swordfish"),
        ("パスワード：VALUE", "Ｚｘ９Ｑｗ７Ｌｍ２"),
        ("İİ senha: VALUE", "senha123"),
        ("DB_PASSWORD=VALUE", "ひみつのことば"),
        ('password: "VALUE"', "ひみつabc123"),
        ("postgres://app:VALUE@db/shop", "秘密abc123"),
        ("DB_PASSWORD=VALUE", "Summer2024🔥Secret99"),
        ("SECRET_KEY=VALUE", "秘密Zx9Qw7Lm2Np4"),
        ("mysql -u root -pVALUE shop", "秘密abc123"),
        ("curl -u admin:VALUE https://shop.example", "Zx9Qw密7Lm2"),
        ("<password>VALUE</password>", "秘密abc123"),
        ("Cookie: VALUE", "name=“ada”; session=Zx9Qw7Lm2"),
        ("La contraseña es VALUE", "España2024"),
        ("пароль — VALUE", "Привет2024!"),
        ("senha: VALUE", "minhasenha"),
        ("mdp: VALUE", "soleil"),
        *((f"{name}: VALUE", PASSWORD) for name in ("wachtwoord", "Hasło", "lösenord", "şifre")),
        ("密码是VALUE，再用VALUE登录", PASSWORD),
    ]
    for place, secret in cases:
        text = place.replace("VALUE", secret)
        assert redact(text) == place.replace("VALUE", MARK)
        assert blank_secrets(text) == place.replace("VALUE", BLANK * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "パスワードはbcryptでハッシュ化し、トークンはlocalStorageに保存します。",
        "パスワードはv1.2.3から必須です。パスワードをconfig2.yamlに書かないでください。",
        "password: 8文字以上で入力してください",
        "sshpass -p オプションは使いません。主キーはuser_idです。",
        "tokenの検証は3f786850e387550fdab836ed7e6dc881de23001bで直しました",
        "密码是必填项，密码为空时返回400，密钥是从AWS_SECRET_ACCESS_KEY读取的。",
        "비밀번호는 SHA-256으로 해시하고 암호화는 AES256GCM을 씁니다.",
        "Das Passwort ist verschlüsselt. Das Passwort ist falsch.\nKennwort: erforderlich",
        "Le mot de passe est obligatoire et la clé est user_id.",
        "La contraseña es incorrecta y el token es demasiado largo.",
        "A senha é obrigatória. Ele desenha Figura12b. senha = request.form['senha']",
        "La password è scaduta, la chiave è primaria.",
        "Пароль хранится в Vault2024, а токен истекает через 3600 секунд.",
        "URLはhttp://localhost:3000で、メールはadmin@example.comです",
        "接続先はhttp://localhost:3000ですが@tanakaさんに確認します",
        "パスワードをsrc/auth/login.tsx:42で検証し、パスワードを2026-01-02T10:00に変更しました",
        'senha: novaSenha\nsenha=senha\n"contraseña": "Contraseña"\n"password": "Passwort"',
        "def login(usuario, senha=None):\ndef login(user, password=None):",
        "Je moet je wachtwoord wijzigen. Inget lösenord angavs.",
        "Suppose that the MDP is deterministic.",
    ],
)
def test_talk_about_secrets_stays_whole(text):
    assert redact(text) == text


def test_at_most_one_made_up_secret_in_a_thousand_survives():
    left = [text for text, secret in in_other_languages(3000) if survives(secret, redact(text))]
    assert len(left) <= 3, left


PIECES = [PASSWORD, MARK, "senha", "密码", "password", "ключ", " é ", *'は是：=「」 "İ\n']


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_a_second_pass_changes_nothing_and_blanking_moves_nothing(text):
    assert redact(redact(text)) == redact(text)
    assert all(new in (old, BLANK) for old, new in zip(text, blank_secrets(text), strict=True))


def test_a_field_named_in_another_language_goes():
    assert redact_all({"senha": "peixe", "名前": "ada"}) == {"senha": MARK, "名前": "ada"}

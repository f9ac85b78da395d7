"""What quoth's guards know of languages other than English: their scripts and their words.

The words are in lower case, in the order ja, zh, ko, th, de, fr, es, pt, it, ru.
The word for a password is known in some more.
"""

from __future__ import annotations

import re

# Any script past Latin, Greek and Cyrillic. A class of what it is not compiles ten times faster.
OTHER_SCRIPT = "[^\x00-\u052f\u1e00-\u27ff]"
FILLER = " …"
_ASCII = bytes(range(128))
_WIDE = "[０-９Ａ-Ｚａ-ｚ：＝]"
_WIDE_OFFSET = ord("Ａ") - ord("A")
_MARKS = {**dict.fromkeys("「」『』«»„“”", '"'), **dict.fromkeys("\u00a0\u202f", " ")}


def _listed(words: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in words.split(","))


# The names of secrets, under the English word that tells as much.
SECRET_NAMES = {
    "password": _listed(
        """パスワード, パスフレーズ, パスコード, 暗証番号, 密码, 密碼, 口令, 비밀번호, 비밀 번호,
        비번, 패스워드, 암호, รหัสผ่าน, passwort, kennwort, mot de passe, mdp, contraseña,
        contrasena, senha, palavra-passe, parola d'ordine, пароль, паролем, wachtwoord, hasło,
        heslo, lösenord, passord, adgangskode, salasana, jelszó, şifre, kata sandi, mật khẩu"""
    ),
    "token": _listed(
        """トークン, シークレットキー, シークレット, アクセスキー, 秘密鍵, 令牌, 權杖, 密钥, 秘钥,
        密鑰, 金鑰, 토큰, 시크릿 키, 시크릿, 액세스 키, 비밀 키, 비밀키, โทเค็น, geheimnis,
        zugangsschlüssel, jeton, secreto, segredo, segreto, токеном, токен, секрет"""
    ),
    "key": _listed("キー, 鍵, 키, คีย์, schlüssel, clé, clef, clave, chave, chiave, ключом, ключ"),
}
IN_ENGLISH = ("mdp is ", "mdp was ", "mdp to ")  # there, it is a Markov decision process
# After a name, what makes another word of it: "encryption", "cryptography", "keyword".
NOT_A_NAME = ("화", "学", "學", "ワード", "워드")
# After a word for "key", what makes it a secret one: "clé d'API", "chave secreta".
SECRET_KEY = r" (?:d[eai] (?:la )?|d['’]|de l['’])?(?:api|se[cg]r[eè]t[ae]|ac+[eè]s+o?|доступа)"
# What joins a name to its value as "is" does, in scripts without spaces and in the others.
IS_UNSPACED = (
    r"(?:の値)?[はがを]|として|[就还還]?是|(?:已?[修更]?改|[设設][置定]?|重置|[换換])?[为為成]"
    r"|[는은이가을를]|คือ|เป็น"
)
IS = _listed("ist, lautet, est, c'est, es, é, è, это")
NOW = r"jetzt|nun|maintenant|désormais|ahora|agora|ora|adesso|теперь"
OF = r"für|vo[mn]|de[rsl]?|du|pour|para|d[oai]s?|dell[ao]|per|для|от|к"
CHANGED_TO = r"auf|en|par|a|por|para|in|на|[—–]"
# After a value, what ends the statement.
ENDS = r"です|だよ|입니다|이에요|예요|[。.]?$"
# Where a value would stand, these only say that there should be one.
NO_VALUE = r"erforderlich|obligatoire|requis|obligatori[ao]|requerid[ao]|obbligatori[ao]|op[cz]ion"

# In the head of a list, what turns its items into things not to do.
FORBIDS = (
    r"ない|ません|禁[止じ]|厳禁|避[け免]|ダメ|だめ|不[要得可能]|切勿|[请請]勿|[严嚴]禁"
    r"|금지|마세요|말 것|않|안 [되됩]|ห้าม|อย่า(?!ง)"
    r"|\b(?:nie(?:mals)?|nicht|kein\w*|verboten|vermeide\w*|jamais|pas|[ée]vit(?:e[rz]?|a|are?)"
    r"|interdit\w*|nunca|não|proh?ibid[oa]s?|non(?= )|mai|vietat[oaie]|не|нельзя|никогда|запрещ\w+"
    r"|избега\w+)\b"
)

# How people hand over a text that is not theirs. See `hosts.transcripts.authorship`.
PRESENTS_TEXT = (
    r"\b(?:übersetze|fasse|tradui[st]|résume|traduce|traduza|traduci|resuma|riassumi|vertaal"
    r"|przetłumacz|översätt|переведи|переклади|перескажи|підсумуй|çevir|ترجم)\b"
    r"|\b(?:kam vom?|bekommen|reçu|voici|llegó|recibí|recebi|ricevuto|kreeg|dostał\w+|прислал\w*"
    r"|schrieb|escribió|escreveu|ha scritto|a écrit|написал\w*)\b"
    r"|翻译|总结|发来|收到了?[这以一]|如下|翻訳|要約|届きました|[がも]来ました|貼り(?:付け)?ます"
    r"|번역|요약|받은|받았"
)
# Just before a colon: who said it, and what kind of text it is.
SAID = (
    r"\b(?:sagte?|schreibt|dit|dice|dijo|diz|disse|scrive|ha detto|сказал\w*|пишет|говорит)"
    r"|[说說]|写道|によると|曰く|(?:言|書)[っいかわ][ぁ-ん]{1,7}|말했\w*|따르면"
)
TEXT_KINDS = (
    r"(?:以下|下記|下面|メール|メッセージ|コメント|レビュー|指摘|エラー|ログ|出力|記事|返信|邮件|消息"
    r"|评论|反馈|错误|报错|日志|输出|아래|메일|메시지|댓글|리뷰|오류|에러|로그(?!인))[^:：。]{0,20}"
    r"|\b(?:folgende[ns]?|nachricht|kommentar|fehler|antwort|suivante?s?|commentaire|courriel"
    r"|erreur|réponse|siguientes?|mensaje|comentario|correo|respuesta|seguintes?|abaixo|mensagem"
    r"|comentário|revisão|erro|resposta|seguent[ei]|messaggio|commento|errore|risposta|следующ\w+"
    r"|письмо|сообщение|комментарий|ошибк[ау]|ответ)\b[^:]{0,30}"
)
MAIL_OPENS = (
    r"(?:差出人|送信者|宛先|件名|发件人|收件人|主题|보낸 ?사람|받는 ?사람|제목"
    r"|von|betreff|objet|asunto|assunto|oggetto|от кого|тема) ?[:：]"
    r"|(?:de|da|от) ?: .*@|いつもお世話になって|お世話になっております|尊敬的"
    r"|(?:sehr geehrte\w?|estimad[oa]|cher|chère|prezad[oa]s?|gentile|уважаем\w+)"
    r" [^.!?]{1,40}[,:!]$"
)
MAIL_CLOSES = (
    r"敬具|此致|mit freundlichen grüßen|viele grüße|cordialement|saludos|atentamente|atenciosamente"
    r"|(?:cordiali|distinti) saluti|с уважением"
)


def spaced_out(text: str) -> str:
    """The text as patterns made for English can read it, with every character in its place.

    To a pattern, the `は` of `はabc123` is a letter like the `a`, so no word starts between them.
    Here each run of another script is filler that starts with a space, and full-width letters,
    signs and quotation marks are plain ones.
    """
    if text.isascii():
        return text
    for mark, plain in _MARKS.items():
        text = text.replace(mark, plain)
    # Most such text is English with a dash or two, so only what is not ASCII is searched.
    if not re.search(OTHER_SCRIPT, text.encode(errors="replace").translate(None, _ASCII).decode()):
        return text
    text = re.sub(_WIDE, lambda wide: chr(ord(wide[0]) - _WIDE_OFFSET), text)
    return re.sub(f"{OTHER_SCRIPT}{OTHER_SCRIPT}*", _filler, text)


def read_both_ways(text: str) -> str:
    """The text and then its spaced-out copy, for finding names, which may be in any script."""
    spaced = spaced_out(text)
    return text if spaced == text else f"{spaced}\n{text}"


def word_count(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(spaced_out(text).split())


def lower_in_place(text: str) -> str:
    return text.replace("İ", "I").lower()  # the one letter that would grow, and shift the rest


def _filler(run: re.Match[str]) -> str:
    length = run.end() - run.start()
    return (FILLER * ((length - 1) // 2)).ljust(length) if length != 2 else FILLER

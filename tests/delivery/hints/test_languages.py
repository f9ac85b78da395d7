"""Hints for a user who does not write English, with the multilingual model and with none."""

import pytest
from hooks import context, hook
from transcripts import Claude

ASKED = "請求書の合計が消費税の端数処理で1円ずれるのはなぜ？"
CAUSE = "原因は、tax.pyの`round_vat`が合計ではなく明細ごとに消費税の端数を丸めていたことです。"
OTHER_WORK = [
    (
        "フッターのリンクを新しいタブで開くようにして",
        "フッターのリンクは新しいタブで開くようになりました。",
    ),
    (
        "ログイン画面が遅いのはなぜ？",
        "ログイン画面がすべてのフォントを読み込んでいたので、二つに減らしました。",
    ),
    (
        "設定にダークテーマを追加して",
        "設定画面にテーマの切り替えを追加し、選択はブラウザに保存されます。",
    ),
    ("注文履歴を日付順に並べてください", "注文履歴は日付の新しい順に並ぶようになっています。"),
    (
        "商品画像をキャッシュするようにして",
        "商品のサムネイルはプロキシで一日キャッシュされるようになりました。",
    ),
]


@pytest.fixture(autouse=True)
def hook_path():
    """Nothing here depends on the standby, so each test runs once."""


@pytest.fixture(params=[False, True], ids=["by keyword", "by meaning"])
def diagnosed(request, project):
    if request.param:
        request.getfixturevalue("meaning")
    memory = request.getfixturevalue("memory")
    sessions = [Claude(project, 20 + n).user(a).agent(b) for n, (a, b) in enumerate(OTHER_WORK)]
    sessions.append(Claude(project, 1).user(ASKED).edit("tax.py").agent(CAUSE))
    sessions.append(
        Claude(project, 0.5).user("新しい版に移して").edit("tax.py").agent("完了です。")
    )
    memory.ingest([session.path for session in sessions])
    memory.index()


def prompt(text, **fields):
    return context(hook("UserPromptSubmit", prompt=text, **fields))


def test_a_problem_brings_its_cause_and_shared_grammar_brings_nothing(diagnosed):
    hint = prompt("また請求書の合計が1円ずれてる。消費税の端数処理がおかしい？")
    assert f"; tax.py changed since] {CAUSE}" in hint
    unrelated = "水彩の灯台を描くようにしてください。空が暗くなっているのはなぜ？"
    assert CAUSE not in prompt(unrelated, session_id="other")

"""A project in another language is searched with a model that reads it. With the real models."""

import pytest
from basics import make_repo
from transcripts import chat

import quoth

pytestmark = pytest.mark.usefixtures("meaning")

GERMAN = [
    "Warum läuft die Sicherung nicht mehr jede Nacht?",
    "Bitte ändere die Farbe der Schaltfläche auf Grün",
    "Wir müssen die Rechnungen in Euro ausstellen",
]
JAPANESE = [
    "請求書の金額を変更してください",
    "ボタンの色を緑にして",
    "バックアップは毎晩動いていますか",
]
ENGLISH = ["Why is `die()` not in the la/de locale?", "Fix the café menu", "ok", "go on with it"]


def said(project, prompts):
    return chat(project / "talk.jsonl", *(text for prompt in prompts for text in (prompt, "OK")))


def embedded(cli):
    return [row["name"] for row in cli.json("profile", "list") if row["embedded"]]


def test_only_that_project_gets_the_multilingual_model(memory, project, tmp_path):
    memory.ingest([said(project, GERMAN + JAPANESE[:1])])
    with quoth.open(ferry := make_repo(tmp_path / "ferry")) as english:
        english.ingest([said(ferry, ENGLISH)])
        memory.index()
        assert "read English" in english.search("請求書の金額", deep=True).note
    assert memory.search("welche Währung", deep=True)[0].text == GERMAN[2]
    hits = memory.search("代金の修正", deep=True)
    assert (hits[0].text, hits.note) == (JAPANESE[0], None)


@pytest.mark.parametrize(("prompts", "has_chosen"), [(ENGLISH * 2, False), (JAPANESE, True)])
def test_english_or_a_persons_choice_adds_no_model(cli, memory, project, prompts, has_chosen):
    if has_chosen:
        cli("profile", "use", "default", person=True)
    memory.ingest([said(project, prompts)])
    memory.index()
    assert embedded(cli) == ["default"]


def test_status_tells_of_the_model_and_how_to_decline_it(cli, memory, project):
    assert cli.json("status")["language"] is None
    memory.ingest([said(project, JAPANESE)])
    assert "multilingual model" in cli.json("status")["language"]
    cli("profile", "use", "default", person=True)
    assert cli.json("status")["language"] is None

"""With the real models."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from basics import eventually, needs
from hooks import context, hook
from transcripts import chat

import quoth
from quoth.recall.search import similar

pytestmark = pytest.mark.usefixtures("meaning")

PARAPHRASES = {
    "We invoice in EUR": "currency",
    "All timestamps are stored in UTC": "time zone handling",
    "Deploys go out on Tuesdays after the standup": "release schedule",
    "Backups are kept for thirty days in cold storage": "snapshot retention period",
    "Customers sign in with a magic link sent by mail": "authentication",
    "Translations are in the locales folder": "i18n",
}


def test_paraphrases_are_found_and_unrelated_queries_are_not(memory, project):
    memory.remember_many(PARAPHRASES)
    memory.ingest([chat(project / "s.jsonl", "Please rename the module", "It is renamed.")])
    for text, query in PARAPHRASES.items():
        assert memory.search(query)[0].text == text
    for query in ("what is the weather", "how to bake sourdough bread", "capital of Mongolia"):
        assert memory.search(query, deep=True) == []


def test_the_middle_of_a_long_turn_is_found_by_meaning(memory, project):
    filler = "\n\n".join(f"Step {n} renames a variable in module {n}. " * 12 for n in range(12))
    aside = "My automobile broke down on the motorway and had to be towed to a garage. " * 4
    memory.ingest([chat(project / "s.jsonl", "Go on", f"{filler}\n\n{aside}\n\n{filler}")])
    memory.index()
    hit = memory.search("car trouble", deep=True)[0]
    assert hit.turn == "1"
    assert "automobile" in hit.snippet


def test_similar_suggests_a_conflict(ctx, memory):
    kept = memory.remember_many(["Enable the cache in production", "We invoice in EUR"])[0]
    assert [found.id for found in similar(ctx, "Turn caching off on prod")] == [kept.id]


def test_the_multilingual_profile_crosses_languages(cli):
    notes = ["請求書の金額を変更した", "Die Sicherung läuft jede Nacht", "El gato duerme"]
    with quoth.open() as memory:
        memory.remember_many(notes)
        hits = memory.search("金額")
        assert [hit.text for hit in hits] == notes[:1]
        assert "multilingual" in hits.note
        assert (
            memory.search("the amount on the bill was changed", profile="multilingual")[0].text
            == notes[0]
        )
        assert memory.search("nightly backup", profile="multilingual")[0].text == notes[1]


def test_the_prompt_hook_recalls_by_meaning_through_the_worker(cli):
    cli("config", "set", "worker.enabled", "true")
    with quoth.open() as memory:
        memory.remember_many(PARAPHRASES)
    cli("search", "warm up")
    prompt = "Are our invoices in euros or dollars?"
    told = eventually(lambda: context(hook("UserPromptSubmit", prompt=prompt)))
    assert [text for text in PARAPHRASES if text in told] == ["We invoice in EUR"]
    assert hook("UserPromptSubmit", prompt="Rewrite the shader so that shadows are softer") == {}


def test_quality_holds_on_a_slice_of_the_public_sets():
    needs(os.environ.get("QUOTHTEST_DATA"), "public data: set QUOTHTEST_DATA")
    script = Path(__file__).parents[2] / "benchmarks/recall_quality.py"
    command = [sys.executable, script, "locomo", "devmembench"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    figures = dict(re.findall(r"(\w+, \w+ at \d+) +([\d.]+)", done.stdout))
    assert float(figures["locomo, turns at 10"]) >= 0.78
    assert float(figures["devmembench, all at 5"]) >= 0.86


def test_an_id_finds_no_other_hash_by_its_looks(memory):
    made = memory.remember_many(["The rounding was mended in e9bd1a07", "Revert d755e2cd first"])
    assert memory.search("e9bd1d52", deep=True) == []
    assert [hit.id for hit in memory.search("e9bd1a07")] == [made[0].id]

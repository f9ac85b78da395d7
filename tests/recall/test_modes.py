import json

import pytest
from basics import files_holding
from transcripts import Claude, chat

import quoth
from quoth.hosts.transcripts.own_output import without_own_output


def types(hits):
    return [hit.type for hit in hits if hit.kind != "summary"]


def test_modes(memory, cli, project):
    memory.ingest([chat(project / "s.jsonl", "How is the tax rounded?", "The ledger is in EUR.")])
    memory.remember("Tax is rounded half to even")
    assert types(memory.search("tax rounded")) == ["memory"]
    assert types(memory.search("ledger")) == ["turn"]
    assert cli.json("mode", "deep") == cli.json("mode") == {"mode": "deep"}
    assert [hit["type"] for hit in cli.json("search", "tax rounded")] == ["memory", "turn"]
    cli("mode", "curated")
    assert {hit["type"] for hit in cli.json("search", "ledger")} <= {"memory"}
    assert cli.json("search", "ledger", "--deep")[0]["type"] == "turn"


def test_turns_never_crowd_out_a_good_memory(memory, project):
    kept = memory.remember("After a long discussion we settled that tax is rounded half to even")
    memory.ingest([chat(project / "s.jsonl", *(f"tax rounded {n}" for n in range(80)))])
    assert memory.search("tax rounded", deep=True, limit=3)[0].id == kept.id


def test_a_quoted_turn_comes_once_and_no_checkpoint_repeats_it(memory, project):
    session = Claude(project).user("Never use floats for money in this project.").agent("Noted.")
    memory.ingest([session.path])
    [turn] = memory.search("floats money", deep=True, kinds=["user"])
    [hit] = memory.search("floats money", deep=True)
    assert (hit.type, hit.record.trust) == ("memory", "verbatim")
    assert (hit.turn, hit.session) == (turn.turn, session.id)


@pytest.mark.parametrize("mode", ["auto", "deep"])
def test_a_models_lessons_never_crowd_out_or_replace_exchanges(memory, person, project, mode):
    said = [f"The tax is rounded in step {n} of the invoice run." for n in range(8)]
    session = Claude(project)
    for n, text in enumerate(said):
        session.user(f"Look at part {n}").agent(text)
    memory.ingest([session.path])
    before = [hit.id for hit in memory.search("tax rounded", mode=mode)]
    lessons = [{"text": f"Tax is rounded, rule {n}.", "quote": text} for n, text in enumerate(said)]
    answer = {"memories": lessons, "summary": "Tax is rounded.", "context": "Tax is rounded now."}
    kept = memory.consolidate(json.dumps(answer), session.id)
    hits = memory.search("tax rounded", mode=mode)
    assert [hit.type for hit in hits] == (["memory"] + ["turn"] * 4) * 2
    assert [hit.id for hit in hits if hit.type == "turn"] == before
    person.pin(kept[3].id)
    assert kept[3].id in [hit.id for hit in memory.search("tax rounded", deep=True)[:2]]


def test_a_checkpoint_stands_in_when_turns_are_not_kept(cli, project):
    cli("config", "set", "keep_turns", "none")
    cli("ingest", Claude(project).user("Move the invoices to Postgres").agent("Done.").path)
    assert [hit["kind"] for hit in cli.json("search", "invoices postgres")] == ["summary"]


def test_a_speakers_name_counts_as_a_word_and_no_more(memory, project):
    for name in ("Ada", "Grace"):
        said = chat(project / f"{name}.jsonl", "Ada and Grace like tabs", name=f"{name} L.")
        memory.ingest([said])
    for name in ("Ada", "Grace"):
        first = memory.search(f"what does {name} like", deep=True)[0]
        assert (first.session, first.why.get("speaker", 0)) == (name, 0)


def test_explain_adds_up(memory, cli, project):
    memory.ingest([chat(project / "s.jsonl", "How is the tax rounded?", "Tax: half to even.")])
    for hit in cli.json("search", "tax", "--deep"):
        assert abs(sum(hit["why"].values()) - hit["score"]) < 0.05
    shown = cli("search", "tax", "--deep", "--explain")
    assert "keywords +" in shown
    assert "session s" in shown


def test_printed_hits_are_not_captured_again(memory, cli, project):
    memory.remember("Tax is rounded")
    memory.ingest([chat(project / "the tax-talk.jsonl", "How is the tax rounded?")])
    printed = cli("search", "tax", "--deep")
    assert printed.count("rounded") == 2
    assert without_own_output(printed) == ""


def test_forget_leaves_no_word_and_no_vector(endpoint, home, sql):
    with quoth.open(as_person=True) as person:
        doomed = person.remember("The xylophonic launch is secret")
        person.remember("Tax is rounded")
        person.index()
        assert person.search("xylophonic")
        person.close(doomed.id)
        assert sql("SELECT COUNT(*) FROM vectors") == [(2,)]
        person.forget(doomed.id)
        assert person.search("xylophonic", history=True) == []
    assert sql("SELECT COUNT(*) FROM vectors") == [(1,)]
    assert files_holding(home, "xylophon") == []

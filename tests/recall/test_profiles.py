import pytest
from basics import eventually, files_holding
from embeddings import serving_embeddings
from mcp_support import connected
from transcripts import Claude, chat

import quoth
from quoth.doors.mcp.stdio import local_server
from quoth.recall import embed_backlog, manage_profiles
from quoth.recall.models import endpoint as models_endpoint
from quoth.recall.profiles import index_state

NOTES = [f"Note number{n} about topic{n}" for n in range(20)]
KEY = "plain-words-as-a-key"


def found(memory, query, **options):
    return [hit.text for hit in memory.search(query, **options)]


def test_a_profile_from_first_to_last(cli, memory, home):
    memory.remember_many(["Invoice EUR", "Wash the car"])
    with serving_embeddings() as endpoint:
        options = ("--url", endpoint.url, "--key-env", "THE_KEY", "--dimensions", 128)
        cli(
            "profile", "add", "Far", "qwen", *options, "--query-prefix", "Q: ", env={"THE_KEY": KEY}
        )
        assert cli.json("profile", "backfill", "far")["added"] == 2
        assert cli.json("profile", "backfill", "far")["added"] == 0
        assert cli.json("search", "currency") == []
        assert cli.json("search", "currency", "--profile", "far")[0]["text"] == "Invoice EUR"
        shown = cli("profile", "compare", "off", "far", stdin="\ufeffcurrency\r\n\r\ncar\r\n")
        assert "currency (0 in both)" in shown
        assert "car (1 in both)" in shown
        cli("profile", "use", "far")
        [far] = [row for row in cli.json("profile", "list") if row["active"]]
        assert (far["name"], far["embedded"], far["waiting"]) == ("far", 2, 0)
        assert "in use" in cli.fails("profile", "drop", "far")
    assert "Q: currency" in endpoint.texts()
    assert {request["key"] for request in endpoint.requests} == {f"Bearer {KEY}"}
    assert files_holding(home, KEY) == ["profiles.key"]
    cli("profile", "use", "off")
    cli("profile", "drop", "far")
    assert files_holding(home, KEY) == []
    assert "no profile 'far'" in cli.fails("search", "car", "--profile", "far")


def test_an_agent_cannot_send_the_store_elsewhere(cli, endpoint):
    inside = {"CLAUDECODE": "1"}
    assert "cannot" in cli.fails("profile", "add", "x", "y", "--url", endpoint.url, env=inside)
    assert "cannot" in cli.fails("profile", "use", "off", env=inside)
    assert endpoint.requests == []


def test_vectors_of_different_models_never_mix(ctx, endpoint, memory, sql):
    memory.remember_many(NOTES)
    for dimensions, weights in ((8, "first"), (12, "second"), (12, "third")):
        endpoint.dimensions, endpoint.weights = dimensions, weights
        hits = memory.search("topic7")
        assert hits.keyword_only
        assert "--anew" in hits.note
        assert [hit.text for hit in hits] == [NOTES[7]]
        with pytest.raises(quoth.QuothError, match="not the one"):
            memory.remember(f"Another of {weights}")
            memory.index()
        manage_profiles.backfill(ctx, "remote", anew=True)
        hits = memory.search("topic7")
        assert not hits.keyword_only
        assert NOTES[7] in [hit.text for hit in hits]
        assert sql("SELECT DISTINCT LENGTH(vector) FROM vectors") == [(dimensions,)]


def test_batch_limits_refusals_and_time_outs_are_ridden_out(endpoint, memory, monkeypatch):
    monkeypatch.setattr(models_endpoint, "BATCH_SECONDS", 0.4)
    memory.remember_many([*NOTES, "Invoice EUR"])
    endpoint.batch_limit, endpoint.script = 3, [429, "slow", 503]
    assert memory.index() == 21
    assert found(memory, "currency") == ["Invoice EUR"]


def test_a_backfill_goes_on_where_it_stopped_newest_first(ctx, endpoint, memory, monkeypatch):
    monkeypatch.setattr(embed_backlog, "_FULL_SLICE", 400)
    memory.remember_many(NOTES)
    endpoint.script = [None, 401]
    with pytest.raises(quoth.QuothError, match="401"):
        memory.index()
    first = [text for text in endpoint.requests[0]["input"] if text in NOTES]
    assert first == NOTES[::-1][: len(first)]
    assert index_state(ctx, "remote")["waiting"] == 20 - len(first)
    endpoint.requests.clear()
    memory.remember("One more")
    assert memory.index() == 21 - len(first)
    assert not set(first) & set(endpoint.texts())


@pytest.mark.parametrize("fault", [500, 429, "short"])
def test_a_failing_endpoint_leaves_keywords(endpoint, memory, fault):
    memory.remember("Invoice EUR")
    endpoint.script = [fault]
    hits = memory.search("invoice")
    assert [hit.text for hit in hits] == ["Invoice EUR"]
    assert "keyword only" in hits.note


def test_no_secret_reaches_an_endpoint_or_an_error(ctx, endpoint, memory):
    token = "ghp_" + "a1B2" * 9
    memory.remember(f"The token is {token}")
    memory.search(f"who has {token}")
    assert not any(token in text for text in endpoint.texts())
    endpoint.script = [401]
    with pytest.raises(quoth.QuothError) as refusal:
        manage_profiles.add_profile(ctx, "other", "model", url=endpoint.url, key=KEY)
    assert KEY not in str(refusal.value)


def test_no_door_skips_embedding(endpoint, cli, memory, project):
    memory.remember("Invoice EUR")
    cli("remember", "Wash car")
    with connected(local_server()) as tools:
        tools("remember", text="Call doctor")
    memory.ingest([chat(project / "s.jsonl", "Doctor visit")])
    assert found(memory, "currency") == ["Invoice EUR"]
    assert found(memory, "automobile") == ["Wash car"]
    assert set(found(memory, "physician", deep=True)) == {"Call doctor", "Doctor visit"}


def test_a_large_backlog_is_searched_by_keyword_and_says_so(endpoint, memory):
    memory.remember_many([f"Note {n} on topic{n}" for n in range(600)])
    hits = memory.search("topic7")
    assert hits[0].text == "Note 7 on topic7"
    assert "not embedded yet" in hits.note
    memory.index()
    assert memory.search("topic7").note is None


def test_a_tool_step_is_not_embedded_and_still_comes_first(endpoint, memory, project):
    session = Claude(project).user("Build it").shell("make", "error: ENOSPC in linker", failed=True)
    memory.ingest([session.agent("The build broke.").path])
    memory.index()
    assert not any("ENOSPC" in text for text in endpoint.texts())
    assert memory.search("ENOSPC linker", deep=True)[0].kind == "tool"


def test_the_worker_embeds_and_answers(endpoint, cli, sql):
    cli("config", "set", "worker.enabled", "true")
    cli("remember", "Invoice EUR")
    eventually(lambda: sql("SELECT 1 FROM vectors"))
    done = cli.run("search", "currency", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Invoice EUR" in done.stdout
    assert "numpy" not in done.stderr

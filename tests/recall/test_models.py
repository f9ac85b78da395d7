import json
from math import erf
from os.path import getsize
from unittest.mock import patch

import numpy as np
import pytest
from basics import eventually, make_repo
from embeddings import serving_hub, tiny_bert
from hooks import hook
from safetensors.numpy import save_file
from transcripts import chat, write_rows

from quoth.recall.models import files
from quoth.recall.models.bert import convert
from quoth.recall.models.download import prepare
from quoth.recall.models.local import load_model
from quoth.recall.profiles import RERANKER


def reference(weights, ids):
    """BERT's forward pass in floating point, for one layer and one head."""

    def dense(x, name):
        return (
            x @ weights[f"encoder.layer.0.{name}.weight"].T
            + weights[f"encoder.layer.0.{name}.bias"]
        )

    def normalised(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, place, type = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    x = normalised(word[ids] + place[: len(ids)] + type[0], "embeddings")
    query, key, value = (dense(x, f"attention.self.{name}") for name in ("query", "key", "value"))
    attention = np.exp(query @ key.T / np.sqrt(x.shape[1]))
    attended = attention / attention.sum(1, keepdims=True) @ value
    x = normalised(
        x + dense(attended, "attention.output.dense"), "encoder.layer.0.attention.output"
    )
    wide = dense(x, "intermediate.dense")
    wide *= (1 + np.vectorize(erf)(wide / np.sqrt(2))) / 2
    return normalised(x + dense(wide, "output.dense"), "encoder.layer.0.output").mean(0)


def test_a_converted_model_agrees_with_its_weights(tmp_path):
    weights, config = tiny_bert(tmp_path / "tiny"), {"recall.models": str(tmp_path)}
    prepare(config, "tiny")
    [vector] = load_model(config, "tiny").embed(["a b c z"])
    assert np.abs(vector - reference(weights, [1, 2, 3, 26])).max() < 0.05


def test_a_text_gets_its_own_vector_wherever_it_stands_and_a_repeat_is_not_run(tmp_path):
    tiny_bert(tmp_path / "tiny")
    prepare(config := {"recall.models": str(tmp_path)}, "tiny")
    model, texts = load_model(config, "tiny"), ["a", "b", "long one", "b", "c d", "long one"]
    with patch.object(model, "session", wraps=model.session) as session:
        together = model.embed(texts)
    assert session.run.call_count == len(set(texts))
    assert np.array_equal(together, [model.embed([text])[0] for text in texts])


def test_a_large_table_of_words_is_kept_beside_the_graph(tmp_path):
    weights, config = tiny_bert(tmp_path / "tiny"), {"recall.models": str(tmp_path)}
    table = "embeddings.word_embeddings.weight"
    weights[table] = np.resize(weights[table], (70_000, 32))
    save_file(weights, tmp_path / "tiny/model.safetensors")
    prepare(config, "tiny")
    assert getsize(files.manifest(files.prepared_folder(config, "tiny"))["graph"]) < 100_000
    [vector] = load_model(config, "tiny").embed(["a b c z"])
    assert np.abs(vector - reference(weights, [1, 2, 3, 26])).max() < 0.05


def test_a_folder_is_a_profile_and_swapping_its_weights_is_noticed(cli, tmp_path):
    tiny_bert(tmp_path / "tiny")
    cli("remember", "Invoice EUR")
    cli("profile", "add", "tiny", tmp_path / "tiny")
    cli("profile", "use", "tiny")
    assert cli.json("index")["embedded"] == 1
    tiny_bert(tmp_path / "tiny", seed=1)
    cli("remember", "Wash the car")
    assert "--anew" in cli.fails("index")
    assert "Invoice EUR" in cli("search", "invoice")


def test_a_folder_with_no_model_is_refused(cli, tmp_path):
    assert "config.json" in cli.fails("profile", "add", "empty", tmp_path)
    assert [row["name"] for row in cli.json("profile", "list")] == ["default", "multilingual"]


def test_the_worker_downloads_once_for_all_stores_at_pinned_revisions(
    cli, sql, tmp_path, monkeypatch
):
    tiny_bert(tmp_path / "tiny")
    with serving_hub(tmp_path / "tiny") as (url, fetched):
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE")
        cli("profile", "use", "default")
        cli("config", "set", "worker.enabled", "true")
        cli("remember", "Invoice EUR")
        eventually(lambda: sql("SELECT COUNT(*) FROM vectors") == [(1,)])
        assert any(path.startswith(f"/{RERANKER}/resolve/81d1926") for path in fetched)
        fetched.clear()
        (other := tmp_path / "other-home").mkdir()
        (other / "config.toml").write_text("worker.enabled = false", encoding="utf-8")
        assert cli.json("index", env={"QUOTH_HOME": str(other)})["ready"]
        assert fetched == []


@pytest.mark.parametrize("fault", [{"model.safetensors": "half"}, {"1_Pooling/config.json": 403}])
def test_a_broken_download_leaves_no_model_and_the_next_one_mends_it(
    cli, tmp_path, monkeypatch, fault
):
    tiny_bert(tmp_path / "tiny")
    (tmp_path / "tiny/1_Pooling").mkdir()
    (tmp_path / "tiny/1_Pooling/config.json").write_bytes(b'{"pooling_mode_cls_token": true}')
    faults = dict(fault)
    with serving_hub(tmp_path / "tiny", faults) as (url, _):
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE")
        cli("profile", "use", "multilingual")
        cli("remember", "Invoice EUR")
        assert "could not be downloaded" in cli.fails("index")
        assert "keyword only" in cli.run("search", "invoices").stderr
        faults.clear()
        model = cli.json("index")["model"]
    assert files.manifest(files.prepared_folder({"recall.models": ""}, model))["pooling"] == "first"
    assert cli("index").strip() == "Everything is embedded."


@pytest.mark.parametrize("is_pinned", [True, False])
def test_a_mirrors_main_branch_serves_only_if_it_is_the_pinned_revision(
    cli, tmp_path, monkeypatch, is_pinned
):
    tiny_bert(tmp_path / "tiny")
    pinned = files.REVISIONS["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
    with serving_hub(tmp_path / "tiny", only_main=pinned if is_pinned else "b" * 40) as (url, _):
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE")
        cli("profile", "use", "multilingual")
        cli("remember", "Invoice EUR")
        done = cli.run("index")
    assert (done.returncode == 0) == is_pinned
    assert (f"lacks its revision {pinned}" in done.stderr) != is_pinned


@pytest.fixture
def own_models(cli, tmp_path):
    """Puts a model in the folder that `recall.models` names."""
    cli("config", "set", "recall.models", tmp_path / "models")
    cli("profile", "use", "default")
    tiny_bert(tmp_path / "models/sentence-transformers/all-MiniLM-L6-v2")
    return lambda name: tiny_bert(tmp_path / "models" / name)


@pytest.mark.parametrize("reranker", [RERANKER, "cross-encoder/ms-marco-MiniLM-L6-v2"])
def test_a_folder_of_models_serves_with_either_reranker(cli, own_models, tmp_path, reranker):
    own_models(reranker)
    cli("remember", "Invoice EUR")
    assert cli.json("index")["embedded"] == 1
    assert files.is_ready({"recall.models": str(tmp_path / "models")}, reranker)


def test_only_a_project_of_chats_needs_the_second_model(cli, own_models, project, tmp_path, sql):
    own_models(RERANKER)
    row = {"type": "user", "sessionId": "s", "uuid": "u", "message": {"content": "Invoice EUR"}}
    cli("ingest", write_rows(project / "s.jsonl", [row]), "--project", project)
    cli("ingest", chat(project / "talk.jsonl", "Wash the car"), "--project", project)
    assert "e5" not in cli.json("index")["model"]

    ferry = make_repo(tmp_path / "ferry")
    cli("ingest", chat(ferry / "talk.jsonl", "The ferry leaves at six"), "--project", ferry)
    assert "e5-small-v2 could not be read" in cli.fails("index")
    assert "keyword only" not in cli.run("search", "ferry", cwd=ferry).stderr
    own_models("intfloat/e5-small-v2")
    assert "e5" in cli.json("index", cwd=ferry)["model"]
    assert "e5" not in cli.json("index")["model"]

    read_twice = """SELECT text FROM vectors JOIN entries ON entries.id = entry
        JOIN records ON records.seq = entries.seq
        WHERE entries.type = 'turn' GROUP BY text HAVING COUNT(*) = 2 ORDER BY text"""
    assert sql(read_twice) == [("The ferry leaves at six",), ("Wash the car",)]
    assert cli.json("index", cwd=ferry)["waiting"] == 0


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The paths fetched from a hub that serves the folder `tiny` as every model."""
    tiny_bert(tmp_path / "tiny")
    with serving_hub(tmp_path / "tiny") as (url, fetched):
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield fetched


def test_the_multilingual_model_comes_as_its_export_where_the_hub_has_one(cli, hub, tmp_path):
    tiny, export = tmp_path / "tiny", "onnx/model_quint8_avx2.onnx"
    (tiny / "onnx").mkdir()
    convert(
        tiny / "model.safetensors", json.loads((tiny / "config.json").read_bytes()), tiny / export
    )
    cli("profile", "use", "multilingual")
    cli("remember", "Invoice EUR")
    assert cli.json("index")["embedded"] == 1
    assert [path.endswith(export) for path in hub if "/model" in path] == [True]


def test_the_user_is_told_of_a_model_that_they_did_not_ask_for_once(cli, hub, project):
    cli("config", "unset", "recall.profile")
    prompts = ["請求書の金額を変更して", "ボタンの色を緑にして", "バックアップは動いていますか"]
    cli("ingest", chat(project / "talk.jsonl", *(t for p in prompts for t in (p, "OK"))))
    assert "130 MB" in cli.run("index").stderr
    assert "130 MB" not in cli.run("index").stderr
    told = [hook("SessionStart").get("systemMessage", "") for _ in range(2)]
    assert ["130 MB" in text and "profile use default" in text for text in told] == [True, False]


def test_offline_search_is_by_keyword_and_says_so(cli):
    cli("profile", "use", "default")
    cli("remember", "Invoice EUR")
    done = cli.run("search", "invoices")
    assert "Invoice EUR" in done.stdout
    assert "keyword only" in done.stderr
    assert "could not be downloaded" in cli.fails("index")
    assert not cli.json("status")["index"]["ready"]

import json
from pathlib import Path

import pytest
from basics import make_repo
from hooks import context, hook
from transcripts import Claude, write_rows

import quoth
from quoth.access.context import open_home
from quoth.ledger.store import jobs

RULE = "Never edit the generated client."
AGENT = {"CLAUDECODE": "1"}


def test_a_new_store_is_healthy(cli):
    status = cli.json("status")
    assert (status["ok"], status["last_capture"], status["queue"]["waiting"]) == (True, None, 0)
    assert "No faults." in cli("doctor")
    assert cli("heal") == "Nothing to heal.\n"


def test_a_format_change_shows_everywhere_until_it_is_healed(cli, project, tmp_path):
    path = write_rows(tmp_path / "s.jsonl", [{"type": "utterance", "words": "hello there"}])
    hook("SessionEnd", transcript_path=path)
    assert "Cannot read" in context(hook("SessionStart"))
    assert cli.json("status")["last_capture"]["outcome"] == "failed"
    assert str(path) in cli("status")
    assert cli.run("doctor").returncode == cli.run("heal").returncode == 1
    path.unlink()
    Claude(project, path=path).user(RULE)
    assert cli.json("heal")["mended"] == 1
    assert RULE in context(hook("SessionStart"))
    assert cli.json("doctor")["ok"]


def test_a_job_that_used_up_its_retries_needs_force(cli, project, home, tmp_path):
    session = Claude(project, path=tmp_path / "s.jsonl").user(RULE)
    hook("SessionEnd", transcript_path=session.path)
    with open_home(home, role="program") as ctx:
        for _ in range(jobs.MAX_ATTEMPTS):
            jobs.fail(ctx.db, jobs.claim(ctx.db, ["checkpoint"]), "The disk was full.")
            jobs.retry_failed(ctx.db)
    assert cli.json("status")["queue"]["given_up"] == 1
    assert "quoth heal --force" in cli.run("heal").stdout
    assert cli.json("heal", "--force") == {"mended": 1, "cleared": 0, "failures": []}
    assert RULE in cli("list")


def test_an_agent_hears_nothing_of_another_projects_health(cli, tmp_path):
    other = make_repo(tmp_path / "other")
    cli("ingest", Claude(other).user(RULE).path)
    hook("Stop", cwd=other, transcript_path=tmp_path / "quince.jsonl")
    assert "quince" in cli("status", person=True)
    status = cli.json("status", env=AGENT)
    assert (status["last_capture"], status["failures"], status["queue"]["waiting"]) == (None, [], 0)
    stats = cli.json("stats", env=AGENT)
    assert (stats["memories"], stats["turns"], "store_bytes" in stats) == (0, 0, False)
    assert "quince" not in context(hook("SessionStart"))


def test_stats_count_by_kind_trust_and_speaker(memory, project):
    memory.remember_many(["We invoice in EUR", "We ship on Mondays"], kind="decision")
    memory.close(memory.remember("Fix it", kind="todo").id)
    memory.ingest([Claude(project).user(RULE).shell("ls").agent("Done.").path])
    stats = memory.stats()
    assert stats["kinds"] == {"decision": 2, "rule": 1, "summary": 1}
    assert (stats["trust"]["verbatim"], stats["status"]["closed"], stats["sessions"]) == (1, 1, 1)
    assert stats["speakers"] == {"user": 1, "tool": 1, "assistant": 1}
    assert memory.status()["last_capture"]["turns"] == 3


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda settings: settings | {"disableAllHooks": True}, "Remove disableAllHooks"),
        (lambda settings: settings | {"hooks": {}}, "quoth setup --host claude-code"),
        (lambda settings: [], "JSON object"),
    ],
)
def test_doctor_finds_wiring_that_no_longer_works(cli, change, told):
    cli("setup", "--yes", "--host", "claude-code")
    assert "claude-code: wired" in cli("doctor")
    path = Path.home() / ".claude/settings.json"
    path.write_text(json.dumps(change(json.loads(path.read_bytes()))), encoding="utf-8")
    done = cli.run("doctor")
    assert (done.returncode, told in done.stdout) == (1, True)


def test_doctor_misses_wiring_that_was_wiped_but_not_one_that_was_removed(cli):
    cli("setup", "--yes", "--host", "gemini-cli")
    (Path.home() / ".gemini/settings.json").write_text("{}", encoding="utf-8")
    assert "has gone" in cli.run("doctor").stdout
    cli("setup", "--remove", "--yes", "--host", "gemini-cli")
    assert cli.json("doctor")["ok"]


def test_broken_settings_of_our_own_are_named(cli, home):
    (home / "config.toml").write_text("review = 7", encoding="utf-8")
    assert "config.toml" in hook("SessionStart")["systemMessage"]
    for command in ("status", "doctor"):
        done = cli.run(command)
        assert (done.returncode, "review must be" in done.stdout) == (1, True)


def test_status_stops_counting_what_waits_to_be_embedded(cli, memory, monkeypatch):
    memory.remember_many([f"Port {number} is taken" for number in range(9)])
    cli("config", "set", "recall.profile", "default")
    monkeypatch.setattr("quoth.recall.profiles._MOST_COUNTED", 3)
    monkeypatch.setattr("quoth.recall.models.files.is_ready", lambda *given: True)
    with quoth.open() as again:
        assert again.status()["index"]["note"].startswith("Over 3 records wait")

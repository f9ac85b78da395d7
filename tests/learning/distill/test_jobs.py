import json
import re

import pytest
from basics import eventually, files_holding
from hooks import context, hook
from models import Status, work
from transcripts import Claude

from quoth.system.settings import set_config


def echo(prompt):
    """Keeps each of the user's messages."""
    return {
        "memories": [{"kind": "decision", "text": s} for s in re.findall(r"\[user\] (.+)", prompt)]
    }


def decisions(memory):
    return sorted(each.text for each in memory.list("decision"))


def test_nothing_is_sent_until_the_user_agrees(api, cli, end, project):
    assert "--yes" in cli.fails("configure", "--url", api.url)
    assert "Nothing was changed" in cli("configure", "--url", api.url, person=True, stdin="n\n")
    assert "agent" in cli.fails("configure", "--url", api.url, "--yes", env={"CLAUDECODE": "1"})
    assert end(Claude(project).user("We invoice in EUR.")) == []
    assert not api.requests


def test_only_new_redacted_turns_are_sent(model, end, project):
    token = "glpat-" + "x1" * 10
    session = Claude(project).user(f"First use {token}. <private>codename Marzipan</private>")
    end(session.shell("cat big.log", "line\n" * 1000).agent("Done. <private>Marzipan</private>"))
    end(session.user("Second, add the footer."))
    end(session.user("thanks"))
    first, second = model.prompts
    assert "First use" in first and "Second" in second and "First use" not in second
    assert not any(word in first for word in (token, "Marzipan", "big.log"))


def test_a_long_session_goes_in_chunks_and_keeps_one_summary(model, end, project, memory):
    model.usual = lambda prompt: echo(prompt) | {"summary": f"Up to call {len(model.requests)}."}
    session = Claude(project)
    for number in range(20):
        session.user(f"Step number {number} stays.\n" + f"More on step {number}. " * 150)
        session.agent(f"That settles step {number} for good.")
    assert end(session) == []
    assert len(decisions(memory)) == 20
    for prompt in model.prompts:
        assert re.findall(r"\[user\] Step number (\d+)", prompt) == re.findall(
            r"step (\d+) for", prompt
        )
    assert ["context" in body["messages"][0]["content"] for _, _, body in model.requests] == [
        False,
        False,
        True,
    ]
    assert len(model.prompts) == 3 and "Up to call 2." in model.prompts[-1]
    assert [m.text for m in memory.list("summary") if "distilled" in m.meta] == ["Up to call 3."]


@pytest.mark.parametrize("event", ["PreCompact", "SessionEnd"])
def test_the_hook_asks_even_when_all_is_captured(model, project, memory, event):
    session = Claude(project).user("We invoice in EUR.")
    memory.ingest([session.path])
    assert work() == [] and not model.requests
    hook(event, session_id=session.id, transcript_path=session.path)
    work()
    assert len(model.requests) == 1


def test_a_dead_back_end_is_reported_and_its_sessions_are_done_later_once(
    model, end, project, memory, cli
):
    model.usual = "Session expired"
    said = [f"The {thing} stays as it is." for thing in ("footer", "header", "logo", "menu")]
    for words in said[:3]:
        end(Claude(project).user(words))
    assert len(memory.list("summary")) == 3
    for _ in range(10):
        left = work(retry=True)
    assert [job.given_up for job in left] == [True] * 3 and len(model.requests) == 15
    assert "Session expired" in context(hook("SessionStart", source="startup"))
    model.usual = echo
    assert end(Claude(project).user(said[3])) == []
    assert decisions(memory) == said and len(model.requests) == 19
    assert "Session expired" not in cli("brief") + cli("status")


def test_heal_runs_a_failed_job(model, end, project, memory, cli):
    model.replies, model.usual = [Status(401)], echo
    assert len(end(Claude(project).user("We invoice in EUR."))) == 1
    cli("heal")
    assert decisions(memory) == ["We invoice in EUR."]


def test_a_failure_does_not_repeat_the_session(model, end, project, sql):
    model.usual = lambda prompt: Status(403, prompt)
    [job] = end(Claude(project).user("The codename is quince."))
    assert "403" in job.error
    assert "quince" not in job.error + str(sql("SELECT value FROM local WHERE name LIKE 'fail%'"))


def edits(project, count):
    session, content = Claude(project).user("Renumber the table, row by row."), "row\n" * 75_000
    for number in range(count):
        session.user(f"Now row {number}, which is the next one in the table. " * 4)
        session.call("Edit", file_path=f"{project}/table.txt", new_string=f"row {number}")
        session.row(
            "user",
            [{"type": "tool_result", "tool_use_id": session.call_id, "content": "Updated."}],
            toolUseResult={"originalFile": content},
        )
    return session


def test_spending_grows_linearly_and_stops_at_the_cap(model, end, project, home, cli):
    sent = []
    for count in (100, 200):
        model.requests.clear()
        end(session := edits(project, count))
        session.path.unlink()
        sent.append(sum(map(len, model.prompts)))
    assert sent[1] < 2.1 * sent[0] < 100_000
    cap = cli.json("stats")["tokens_spent"]["today"] + 9000
    set_config(str(home), "distil.daily_tokens", cap)
    model.requests.clear()
    [job] = end(edits(project, 200))
    assert len(model.requests) == 1 and not job.error
    assert cap - 9000 < cli.json("stats")["tokens_spent"]["today"] <= cap
    assert "daily cap" in cli("brief")


def test_backfill_gives_the_cost_first_and_resumes(model, project, memory, cli):
    said = [f"The {thing} stays as it is." for thing in ("footer", "header", "logo")]
    for days, words in zip((30, 20, 10), said, strict=True):
        Claude(project, days_ago=days).user(words)
    Claude(project.parent).user("This is of another project.")
    cost = cli.json("backfill", "distil", "--estimate")
    assert cost["waiting"] == 3 and cost["estimate"] > 0
    assert f"3, at about {cost['estimate']:,} tokens" in cli.fails("backfill", "distil")
    assert not model.requests
    model.replies, model.usual = [echo], Status(401)
    assert json.loads(cli.run("backfill", "distil", "--yes", "--json").stdout)["left"] == 2
    model.requests.clear()
    model.usual = echo
    cli("backfill", "distil", "--yes")
    assert decisions(memory) == said
    assert [re.findall(r"\[user\] (.+)", prompt)[0] for prompt in model.prompts] == said[1::-1]
    assert cli.json("backfill", "distil", "--yes", "--everywhere")["sessions"] == 1


def test_what_a_model_worded_is_erased_with_its_session(model, end, project, person, home):
    model.usual = {
        "memories": ["It is all about quince."],
        "summary": "Quince.",
        "context": "Quince",
    }
    end(session := Claude(project).user("The codename is a fruit."))
    assert files_holding(home, "uince")
    person.forget(session=session.id)
    assert not files_holding(home, "uince")


def test_the_real_worker_distils_after_the_hook_has_returned(model, project, memory, home):
    set_config(str(home), "worker.enabled", True)
    model.usual, session = echo, Claude(project).user("We invoice in EUR.")
    hook("SessionEnd", session_id=session.id, transcript_path=session.path)
    assert eventually(lambda: decisions(memory)) == ["We invoice in EUR."]
    assert len(model.requests) == 1


def test_an_episode_is_offered_at_a_prompt_as_unverified(model, end, project):
    said = "Purging the webpack cache cured the stale sourcemaps."
    episode = {"situation": "Stale webpack sourcemaps", "action": "Purged", "outcome": "Cured"}
    model.usual = {"episodes": [episode | {"quotes": [said]}]}
    end(Claude(project).agent(said))
    offered = context(hook("UserPromptSubmit", prompt="Why are the webpack sourcemaps stale?"))
    assert "unverified historical example" in offered and "Action: Purged" in offered


@pytest.mark.parametrize(
    "commands", [["configure --daily-tokens 9000"], ["config set distil.daily_tokens 9000", "heal"]]
)
def test_a_raised_cap_lets_waiting_sessions_go_on(model, end, project, cli, commands):
    cli("configure", "--daily-tokens", "0")
    assert end(Claude(project).user("We invoice in EUR."))
    for command in commands:
        cli(*command.split(), person=True)
    assert (work(), len(model.requests)) == ([], 1)
    assert "daily cap" not in cli("brief")


def test_switching_off_ends_the_warnings_and_leaves_the_estimate(model, end, project, cli):
    model.usual = "Session expired"
    end(Claude(project).user("We invoice in EUR."))
    cli("configure", "--off")
    assert "Session expired" not in cli("brief") + cli("status")
    assert cli.json("backfill", "distil", "--estimate")["waiting"] == 1
    assert "Distillation is off" in cli.fails("backfill", "distil", "--yes")

"""One developer, who has neither shared nor connected, hears of projects and memories only."""

import re

from transcripts import Claude

JARGON = r"(?i)guild|estate|charter|steward|\bkeys?\b|clearance|cleared for|compartment|roster"


def test_everyday_output_has_no_words_of_sharing(cli, project, tmp_path):
    Claude(project).user("Rework the refund flow").agent("The refunds are done.")
    id = cli.json("remember", "Refunds are in cents")["id"]
    cli("remember", "Invoices are in EUR", "--shared")  # an agent's request, which waits
    commands = [
        *("setup --host claude-code --yes", "backfill", "status", "doctor", "stats", "list", "due"),
        *("search refunds --deep", f"show {id}", f"access {id}", "brief", "pending"),
        *("project list", "show 0000", "list --agent nobody", "forget --text shop --yes"),
    ]
    for command in commands:
        done = cli.run(*command.split(), person=True, env={"PATH": ""})
        said = (done.stdout + done.stderr).replace(str(tmp_path), "")
        assert said.strip(), command
        assert not re.findall(JARGON, said), (command, said)


def test_status_names_the_agent_only_when_it_is_not_the_projects(cli):
    assert not re.search(r"(?m)^agent ", cli("status"))
    assert cli.json("status")["agent"] == "shop"
    cli("agent", "rename", "shop", "clerk")
    assert re.search(r"(?m)^agent +clerk", cli("status"))


def test_plain_backfill_reads_and_checkpoints_this_projects_sessions(cli, project):
    Claude(project, days_ago=30).user("Rework the refund flow").agent("The refunds are done.")
    assert "1 session" in cli("backfill")
    assert "Rework the refund flow" in cli("brief")


def test_setup_ends_with_what_to_try(cli):
    said = cli("setup", "--host", "claude-code", "--yes", env={"PATH": ""})
    steps = said.partition("Try next\n")[2].splitlines()
    assert "new session of Claude Code" in steps[0]
    assert [step.split()[:2] for step in steps[1:]] == [
        ["quoth", name] for name in ("search", "remember", "brief", "ui")
    ]


def test_switching_a_project_on_speaks_of_the_project_alone(cli):
    assert cli("project", "on", person=True).strip() == "shop is remembered."

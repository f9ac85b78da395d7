"""Reading another project does not adopt its rules, its sessions or its blocks."""

import pytest
from committing import caught_up, commit
from guilds import another, in_process
from hooks import hook
from transcripts import Claude

from quoth.memories.rules.manage import list_rules


@pytest.fixture
def ferry(project, person):
    """The folder of a project that may read shop."""
    with another(project):
        person.guild.grant("ferry", keys="shop", clearances="shop")
    return project.parent / "ferry"


def is_denied(folder):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    return "deny" in str(hook("PreToolUse", cwd=folder, session_id=folder.name, **call))


@pytest.mark.parametrize(
    ("scope", "binds"), [("private", False), ("project", False), ("guild", True)]
)
def test_a_rule_binds_only_those_it_was_written_for(project, person, ferry, cli, scope, binds):
    cli("rule", "add", "Never run make", "--deny-command", "make*", "--scope", scope, person=True)
    assert (is_denied(project), is_denied(ferry)) == (True, binds)
    with another(project) as agent:
        assert [rule["binds"] for rule in list_rules(agent._ctx)] == [binds]
        assert ("Never run make" in agent.brief()) == binds


def test_every_line_of_shops_is_marked_as_shops(project, memory, ferry):
    id = memory.remember("We invoice in EUR", kind="decision").id
    memory.remember("Rotate the invoice keys", kind="todo")
    with another(project) as agent:
        agent.remember("Invoice numbers have six digits", kind="decision")
        lines = [line for line in agent.brief().splitlines() if "nvoice" in line]
        assert sorted("from project shop" in line for line in lines) == [False, True, True]
        marks = {hit.text: hit.labels for hit in agent.search("invoice")}
        assert marks["We invoice in EUR"] == ["from project shop"]
        assert marks["Invoice numbers have six digits"] == []
    for words in (["list"], ["search", "invoice"], ["show", id]):
        assert "from project shop" in in_process(*words, "--project", ferry)
        assert "from project shop" not in in_process(*words)


def test_shops_hand_over_and_commits_are_marked_as_shops(project, memory, ferry):
    session = Claude(project).user("Drop the invoice table.").agent("It is dropped.")
    made = commit(project, "Drop the invoice table", session.time, tax="1")
    caught_up(memory, session)
    for words in (["resume", session.id], ["why", made]):
        assert "from project shop" in in_process(*words, "--project", ferry)
        assert "from project shop" not in in_process(*words)


def test_shops_session_and_blocks_are_not_ferrys(project, memory, ferry):
    memory.ingest([Claude(project).user("Rework the quince refunds").agent("They are done.").path])
    memory.set_block("context", "We sell quince")
    assert memory.brief().count("quince") >= 2
    with another(project) as agent:
        assert "quince" not in agent.brief()
        assert "from project shop" in agent.search("quince", deep=True, kinds="user")[0].labels


def test_the_same_rule_can_be_given_to_ferry_too(project, ferry, cli):
    for folder in (project, ferry):
        cli("rule", "add", "Never run make", "--deny-command", "make*", person=True, cwd=folder)
    assert (is_denied(project), is_denied(ferry)) == (True, True)


def test_an_instruction_said_in_both_stands_in_both(project, memory, ferry):
    said = "Always use pnpm for installs."
    memory.ingest([Claude(project).user(said).agent("Done.").path])
    with another(project) as agent:
        agent.ingest([Claude(ferry).user(said).agent("Done.").path])
        assert sorted(rule.elsewhere or "" for rule in agent.list("rule")) == ["", "project shop"]

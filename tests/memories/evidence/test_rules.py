import time

import pytest
from hooks import context, hook

AGENT = {"CLAUDECODE": "1"}


def verdict(command, host="claude-code"):
    answer = hook("PreToolUse", host, tool_name="Bash", tool_input={"command": command})
    output = answer.get("hookSpecificOutput", {})
    return output.get("permissionDecision"), output.get("permissionDecisionReason")


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_matching_call_is_refused_with_the_rule(cli, host):
    cli("rule", "add", "Use pnpm here", "--deny-command", "npm install*", person=True)
    decision, reason = verdict("cd web && npm install left-pad", host)
    assert decision == "deny"
    assert '"Use pnpm here"' in reason
    assert verdict("pnpm install", host) == (None, None)
    [rule] = cli.json("rule", "list")
    assert (rule["stopped"]["count"], rule["stopped"]["last"][0]["pattern"]) == (1, "npm install*")
    cli("rule", "remove", rule["id"], person=True)
    assert verdict("npm install", host) == (None, None)


def test_a_rule_asks_where_the_host_can(person):
    person.add_rule("Check with me before pushing", commands=["git push"], ask=True)
    assert verdict("git push origin")[0] == "ask"
    assert verdict("git push origin", "codex")[0] == "deny"
    person.add_rule("Never force", commands=["git push*--force*"])
    assert verdict("git push --force")[0] == "deny"


def test_edits_are_refused_and_reads_are_not(person, project):
    person.add_rule("The client is generated", paths=["gen/**"])
    file = {"file_path": project / "gen/api/client.ts"}
    patch = {"command": "*** Begin Patch\n*** Update File: gen/client.ts\n@@\n*** End Patch"}
    assert "generated" in str(hook("PreToolUse", tool_name="Edit", tool_input=file))
    assert "generated" in str(
        hook("PreToolUse", "codex", tool_name="apply_patch", tool_input=patch)
    )
    assert hook("PreToolUse", tool_name="Read", tool_input=file) == {}


def test_an_agent_can_only_propose_a_rule_and_cannot_lift_one(cli, person):
    proposed = cli.json("rule", "add", "No make", "--deny-command", "make", env=AGENT)
    assert proposed["status"] == "pending"
    assert "refuses `make`" in cli("show", proposed["id"])
    assert verdict("make") == (None, None)
    rule = person.add_rule("Use pnpm here", commands=["npm install*"])
    cli.run("rule", "remove", rule.id, env=AGENT)
    cli.run("close", rule.id, env=AGENT)
    cli.run("supersede", rule.id, "Use anything", env=AGENT)
    cli.run("rule", "add", "Use pnpm here", "--deny-command", "x", "--ask", env=AGENT)
    assert verdict("npm install")[0] == "deny"


def test_a_rule_keeps_its_check_through_new_patterns_and_new_words(person):
    person.remember("Use pnpm here", "rule")
    person.add_rule("Use pnpm here", commands=["npm install*"])
    rule = person.add_rule("Use pnpm here", commands=["yarn"])
    assert person.add_rule("Use pnpm here", commands=["yarn"]).id == rule.id
    person.supersede(rule.id, "Only pnpm")
    [only] = person.rules()
    assert (only["text"], only["check"]) == ("Only pnpm", {"commands": ["npm install*", "yarn"]})


def test_rules_never_fade_and_subagents_get_them(person, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: 1_500_000_000.0)
        person.add_rule("Use pnpm here", commands=["npm install*"])
    person.remember_many([f"Newer decision number {n}" for n in range(300)], "decision")
    for answer in (hook("SessionStart", source="startup"), hook("SubagentStart", agent_id="a")):
        assert "Use pnpm here" in context(answer)


@pytest.mark.parametrize("pattern", ["*.{ts,js}", "!gen/keep.ts", "../other/**"])
def test_a_path_that_would_match_nothing_is_refused(cli, pattern):
    assert "match nothing" in cli.fails("rule", "add", "No", "--deny-path", pattern, person=True)

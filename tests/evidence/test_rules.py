import time

import pytest
from hooks import context, hook
from hypothesis import given
from hypothesis import strategies as st
from support import git

from quoth.access.projects import Place
from quoth.evidence.checks import Call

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


def breaks(command, **check):
    return Call(Place("."), ".", command).breaks(check)


@pytest.mark.parametrize(
    "command",
    [
        "npm install", "  npm   install  x", "cd web && npm install", "false || npm install",
        "yes | npm install", "a; npm install &", "a\nnpm install", "CI=1 A='b c' npm install",
        "sudo -u me env CI=1 /usr/bin/npm install", "timeout 60 npm install", "(npm install)",
        "if true; then npm install; fi", 'echo "$(npm install)"', "echo `npm install`",
        "npm \\\n install", 'npm "install"', "2>&1 npm install >log", "bash -lc 'npm install'",
        "cat <<EOF\nit's text\nEOF\nnpm install", "# don't\nnpm install", "ls | xargs npm install",
    ],
)  # fmt: skip
def test_commands_are_seen_through(command):
    assert breaks(command, commands=["npm install*"])


@pytest.mark.parametrize(
    "command",
    [
        "pnpm install", "npm test", "echo npm install", 'echo "a && npm install"',
        "git commit -m 'x; npm install'", "cat <<'EOF'\nnpm install\nEOF", "ls # ; npm install",
        "echo '$(npm install)'", "echo a \\; npm install", 'echo "\\"; npm install"',
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nnpm install\nEOF\n)\"", "",
    ],
)  # fmt: skip
def test_quoted_text_is_not_a_command(command):
    assert not breaks(command, commands=["npm install*"])


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("git push", "git -C web push origin", "git pushy"),
        ("*--no-verify*", "git commit --no-verify", 'git commit -m "avoid --no-verify"'),
        ("curl * | sh", "curl -s x | sudo sh", "curl -s x | less"),
        ("sudo *", "sudo ls", "ls sudo x"),
        ("./deploy.sh prod", "cd ops; ../deploy.sh prod", "./deploy.sh test"),
    ],
)
def test_patterns(pattern, matching, other):
    assert breaks(matching, commands=[pattern])
    assert not breaks(other, commands=[pattern])


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("gen/**", "echo x >> gen/a/b.ts", "cat gen/a.ts > src/gen/a.ts"),
        ("gen/", "cd gen && sed -i s/a/b/ c.ts", "sed s/a/b/ gen/c.ts"),
        ("*.lock", "rm web/yarn.lock", "cp yarn.lock backup"),
        ("src/*.g.ts", "x | tee ./lib/../src/a.g.ts", "touch src/deep/a.g.ts"),
        ("~/.zshrc", "echo x > ~/.zshrc", "echo x > .zshrc"),
    ],
)
def test_paths(project, pattern, matching, other):
    assert breaks(matching, paths=[pattern])
    assert not breaks(other, paths=[pattern])


def test_paths_hold_in_every_worktree(project, tmp_path):
    git(project, "worktree", "add", "-q", tmp_path / "second")
    assert breaks(f"rm {tmp_path}/second/gen/a.ts", paths=["gen/**"])
    assert not breaks(f"rm {tmp_path}/unrelated/gen/a.ts", paths=["gen/**"])


@given(st.text(alphabet="a '\"\\`$()<>&|;#\n=-", max_size=60))
def test_any_line_is_read_to_its_end_and_what_precedes_it_still_counts(noise):
    assert breaks(f"npm install; {noise}", commands=["npm install"])
    assert not breaks(noise, commands=["npm install"], paths=["gen/**"])


def test_rules_never_fade_and_subagents_get_them(person, monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: 1_500_000_000.0)
        person.add_rule("Use pnpm here", commands=["npm install*"])
    person.remember_many([f"Newer decision number {n}" for n in range(300)], "decision")
    for answer in (hook("SessionStart", source="startup"), hook("SubagentStart", agent_id="a")):
        assert "Use pnpm here" in context(answer)

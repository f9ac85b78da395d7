import time

import pytest
from hooks import context, hook
from transcripts import Claude

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432\n    at /srv/app/db.js:10:3"
HELP = "\n".join(f"  --option-{n} string   Display the diff in another way" for n in range(9))


def trap(project, days_ago=1):
    session = (
        Claude(project, days_ago).user("Run the tests.").shell("npm test", REFUSED, failed=True)
    )
    session.shell("ls").shell("docker compose up -d db").shell("npm test", "3 passed")
    return session


def reminder(output, host="claude-code", command="npm run dev", **fields):
    fields |= {"tool_name": "Bash", "tool_input": {"command": command}}
    if host == "codex":
        return context(hook("PostToolUse", host, tool_response=output, **fields))
    return context(hook("PostToolUseFailure", error=f"Exit code 1\n{output}", **fields))


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_same_error_brings_up_what_followed(project, memory, host):
    memory.ingest([trap(project).path])
    assert reminder(REFUSED.replace("5432", "6379"), host) == ""
    assert reminder(REFUSED, host, command="cat old.log | head") == ""
    shown = reminder(f"starting\n{REFUSED.replace('10:3', '88:1')}", host)
    assert "unverified historical example" in shown
    assert "`docker compose up -d db`" in shown and "`ls`" not in shown
    assert reminder(REFUSED, host) == ""
    assert reminder(REFUSED, host, session_id="another")


def test_a_prompt_brings_it_up_only_with_its_error(project, memory):
    memory.ingest([trap(project).path])
    alike = "Does npm test need docker compose up for the db?"
    assert "[experience" not in context(hook("UserPromptSubmit", prompt=alike))
    assert "[experience" in context(hook("UserPromptSubmit", prompt=f"npm test: {REFUSED}"))


def test_an_episode_may_span_checkpoints_and_is_kept_once(project, memory):
    session = Claude(project).shell("npm test", REFUSED, failed=True)
    memory.ingest([session.path])
    session.shell("docker compose up -d db").shell("npm test", "3 passed")
    memory.ingest([session.path, trap(project, 0).path])
    assert len(memory.list("experience")) == 1


@pytest.mark.parametrize(
    ("command", "error", "between", "again", "is_kept"),
    [
        ("pytest", "bash: pytest: command not found", [], "uv run pytest -q", True),
        ("python app.py", "ModuleNotFoundError: No module named 'yaml'", ["pip install pyyaml"],
         "python app.py", True),
        ("make", "error: the frobnicator cache is corrupt", ["rm -rf .cache"], "make", True),
        ("make", "error: the frobnicator needs a region", [], "REGION=eu make", True),
        ("npm run build", "error: heap limit reached in worker", ["@package.json"],
         "npm run build", True),
        ("pytest", "FAILED test_a.py::test_x - assert 0\n1 failed", ["@a.py"], "pytest", False),
        ("pytest", "FAILED test_a.py::test_x - assert 1 == 2", ["git stash"], "pytest", False),
        ("pytest", "ModuleNotFoundError: No module named 'tax'", ["@tax.py"], "pytest", False),
        ("go build", "./a.go:3:1: undefined: Invoice", ["sed -i s/a/b/ a.go"], "go build", False),
        ("tsc -b", "bash: tsc: command not found", [], "npx tsc -b", True),
        ("vitest run", "zsh:1: command not found: vitest", [], "pnpm exec vitest run", True),
        ("pip install a", "bash: pip: command not found", [], "uv pip install a", True),
        ("./build.sh", "bash: ./build.sh: Permission denied", [], "bash build.sh", True),
        ("jq . a.json", "bash: jq: command not found", ["brew install jq"], "jq . a.json", True),
        ("tsc", "a.ts(3,1): error TS2305: Module 'db' has no exported member 'User'",
         ["npx prisma generate"], "tsc", True),
        ("npm test", REFUSED, ["@a.js", "docker compose up -d"], "npm test", True),
        ("pytest", "FAILED a.py::test_authentication - assert 0", ["@a.py", "python b.py"],
         "pytest", False),
        ("mypy .", "a.py:1: error: Incompatible return value type", ["@a.py", "git add ."],
         "mypy .", False),
        ("git commit -am x && git push", "error: failed to push some refs to 'origin'",
         ["git pull --rebase"], "git push", True),
        ("gh api a?b=1", "zsh:1: no matches found: a?b=1", [], "gh api 'a?b=1'", True),
        ("gh pr diff --stat", f"unknown flag: --stat\n{HELP}", [], "gh pr diff --patch", True),
        ("make", "error: the frobnicator cache is corrupt", ["python notes.py"], "make", False),
        ("make", "make: *** [lint] Error 1\n[lint] ERROR task failed", ["rm a"], "make", False),
        ("cargo run", "Compiling the shop\nConnecting to the shop's store\nListening on port 80",
         ["rm shop.db"], "cargo run", False),
        ("go test | grep '--- FAIL'", "grep: unrecognized option `--- FAIL'", [],
         "go test | grep FAIL", False),
        ("pytest", "FAILED a.py::test_x - unsupported currency", [], "pytest -x", False),
        ("go test", "zsh:1: command not found: go", ["ls"] * 4, "mise exec -- go test", True),
        ("pytest", "/home/a/.bashrc: line 3: nvm: command not found\n1 failed", ["rm a"], "pytest",
         False),
        ("grep -n lock a.go && go vet", 'a.go:19:func open() { return path + ".lock" }',
         ["mkdir b"], "go vet", False),
        ("yamllint ci.yml", "error: the line is longer than is allowed", ["@ci.yml"],
         "yamllint ci.yml", False),
        ("npm test", REFUSED, [], "npm test || true", False),
        ("npm test", REFUSED, [], "npm test 2>&1 | tail", False),
        ("npm test", REFUSED, ["git diff"] * 4, "npm test -- --silent", False),
        ("npm test", REFUSED, [], "npm test", False),
        ("npm test", REFUSED, ["docker compose up"], "npm run lint", False),
        ("cat a.txt", "cat: a.txt: No such file or directory", ["touch a.txt"], "cat a.txt", False),
    ],
)  # fmt: skip
def test_traps_are_kept_and_ordinary_work_is_not(
    project, memory, command, error, between, again, is_kept
):
    session = Claude(project).shell(command, error, failed=True)
    for step in between:
        session.edit(step[1:]) if step.startswith("@") else session.shell(step)
    memory.ingest([session.shell(again).path])
    assert len(memory.list("experience")) == is_kept
    assert not is_kept or again in reminder(error, command=command)


def test_only_the_steps_that_can_have_mended_it_are_kept(project, memory):
    session = Claude(project).shell("npm test", REFUSED, failed=True).shell("npm install")
    session.shell("npm test", REFUSED, failed=True).shell("node notes.js").shell("docker start db")
    memory.ingest([session.shell("npm test").path])
    [kept] = memory.list("experience")
    assert kept.data["cure"] == ["`docker start db`", "`npm test`"]


@pytest.mark.parametrize(("output", "is_kept"), [(REFUSED, False), ("Seeded.", True)])
def test_an_exit_code_after_a_pipe_is_no_pass_by_itself(project, memory, output, is_kept):
    session = Claude(project).shell("npm run seed", REFUSED, failed=True).shell("docker start db")
    memory.ingest([session.shell("npm run seed 2>&1 | tail", output).path])
    assert len(memory.list("experience")) == is_kept


@pytest.mark.parametrize("recurs", [False, True])
def test_it_expires_after_90_days_unless_it_recurs(project, memory, monkeypatch, recurs):
    now = time.time()
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: now - 50 * 86_400)
        memory.ingest([trap(project, days_ago=45).path])
        if recurs:
            memory.ingest([Claude(project).shell("npm start", REFUSED, failed=True).path])
    assert bool(reminder(REFUSED)) == recurs
    memory.ingest([Claude(project).shell("make", "error: something else", failed=True).path])
    assert len(memory.list("experience")) == recurs


def test_a_model_words_the_lesson(project, memory):
    memory.ingest([(session := trap(project)).path])
    [episode] = memory.list("experience")
    assert episode.id[:8] in memory.digest()
    lesson = f'{{"lessons": [{{"id": "{episode.id}", "text": "Start the database first."}}]}}'
    memory.consolidate(lesson, session.id)
    shown = reminder(REFUSED)
    assert "Start the database first." in shown and "docker compose up" in shown


def test_a_rule_is_tried_against_past_sessions(project, memory, cli):
    memory.ingest([trap(project).edit("gen/client.ts").path])
    found = cli.json("rule", "test", "--deny-command", "docker *", "--deny-path", "gen/**")
    assert [match["pattern"] for match in found["matches"]] == ["gen/**", "docker *"]
    rule = memory.add_rule("No npm", commands=["npm"])
    assert "stopped 2 of the last 5 calls" in cli("rule", "test", rule.id)

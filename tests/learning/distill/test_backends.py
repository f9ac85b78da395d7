import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import basics
import pytest
from basics import files_holding
from models import Status, work
from transcripts import Claude

from quoth.system.settings import set_config

GOOD = json.dumps({"memories": [{"kind": "decision", "text": "We invoice in EUR."}]})
REPLIES = [
    (f"Here it is:\n```json\n{GOOD}\n```\nAnything else?", None),
    (f'<think>Perhaps {{"a": 1}}.</think>{GOOD}', None),
    (GOOD[:-10], "cut off"),
    (f"<think>Perhaps {GOOD}, or", "cut off"),
    ("", "empty"),
    ("I cannot help with that", "not JSON"),
    ('{"error": "overloaded"}', "none of the parts"),
    ('{"memories": "many"}', "not a list"),
]
# It answers as the program that it is named after would, with the text of the file `reply`.
PROGRAM = """\
import json, os, pathlib, sys
here, words = pathlib.Path(__file__), sys.argv[1:]
given = open(words[-1]).read() if "--from" in words else sys.stdin.read() or words[-1]
here.with_name("seen").write_text(json.dumps({"prompt": given, "env": dict(os.environ)}))
text = here.with_name("reply").read_text()
if text == "429":
    sys.exit("Rate limit reached")
item = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
print({"claude": json.dumps({"result": text}), "codex": json.dumps(item)}.get(here.name, text))
"""


@pytest.fixture
def program(tmp_path):
    def make(name, source=PROGRAM):
        path = tmp_path / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!{sys.executable} -S\n{source}", encoding="utf-8")
        path.chmod(0o755)
        path.with_name("reply").write_text(GOOD, encoding="utf-8")
        return path

    return make


@pytest.mark.parametrize("name", ["anthropic", "openai", "claude", "codex", "command"])
def test_each_back_end_with_each_kind_of_reply(name, api, program, cli, end, project, memory):
    path, is_api = program(name), name in ("anthropic", "openai")
    where = ["--url", api.url] if is_api else ["--command", path]
    cli("configure", "--backend", name, *where, "--yes")
    for reply, problem in [*REPLIES, ("429", "429" if is_api else "Rate limit")]:
        api.usual = Status(429) if reply == "429" else reply
        path.with_name("reply").write_text(reply, encoding="utf-8")
        session = Claude(project).user("We invoice in EUR.")
        errors = [job.error for job in end(session) if session.id in job.key]
        assert problem in errors[0] if problem else not errors
    assert [found.trust for found in memory.list("decision")] == ["verbatim"]
    api.usual = GOOD
    path.with_name("reply").write_text(GOOD, encoding="utf-8")
    assert work(retry=True) == []


def test_a_brief_rate_limit_is_waited_out_and_a_long_one_is_not(model, end, project):
    model.replies = [Status(429), Status(503), GOOD, Status(429, retry_after="3600")]
    assert end(Claude(project).user("We invoice in EUR.")) == []
    assert len(end(Claude(project).user("We invoice in USD."))) == 1
    assert len(model.requests) == 4


def test_a_server_that_refuses_schemas_is_asked_without_one(model, end, project):
    model.replies = [Status(400), GOOD]
    assert end(Claude(project).user("We invoice in EUR.")) == []
    for name in ("response_format", "max_tokens"):
        assert [name in body for _, _, body in model.requests] == [True, False]


def reply_with(usage, stop="stop"):
    """A whole answer in the shapes of both APIs."""
    choice = {"message": {"content": GOOD}, "finish_reason": stop}
    both = {"choices": [choice], "content": [{"type": "text", "text": GOOD}], "stop_reason": stop}
    return Status(200, json.dumps(both | {"usage": usage}))


@pytest.mark.parametrize(("name", "stop"), [("openai", "length"), ("anthropic", "max_tokens")])
def test_an_answer_that_hit_its_limit_is_paid_for_and_not_kept(
    name, stop, api, cli, end, project, memory
):
    cli("configure", "--backend", name, "--url", api.url, "--yes")
    api.usual = reply_with({"total_tokens": 16_000, "output_tokens": 16_000}, stop)
    [job] = end(Claude(project).user("We invoice in EUR."))
    assert "cut off" in job.error and not memory.list("decision")
    assert cli.json("stats")["tokens_spent"]["today"] == 16_000


@pytest.mark.parametrize(("read", "is_cut"), [(4096, True), (1500, True), (4500, False)])
def test_a_prompt_that_the_server_cut_is_a_failure(model, end, project, memory, read, is_cut):
    model.usual, session = reply_with({"prompt_tokens": read}), Claude(project)
    for number in range(20):
        session.user(f"Rename table {number} " + "and its rows " * 70)
    errors = [job.error for job in end(session.user("We invoice in EUR."))]
    assert ["only part of the prompt" in error for error in errors] == ([True] if is_cut else [])
    assert bool(memory.list("decision")) != is_cut


@pytest.mark.parametrize(
    ("name", "key", "sign_in"),
    [
        ("claude", "ANTHROPIC_API_KEY", ".claude.json"),
        ("codex", "CODEX_API_KEY", ".codex/auth.json"),
    ],
)
def test_a_sign_in_pays_before_a_key_that_happens_to_be_set(name, key, sign_in, program, cli):
    path = program(name)

    def is_given_the_key(*words):
        chosen = ("--backend", name, "--command", path, "--yes", "--test", *words)
        cli("configure", *chosen, env={key: "plum"})
        return key in json.loads(path.with_name("seen").read_text(encoding="utf-8"))["env"]

    assert is_given_the_key()
    (Path.home() / sign_in).parent.mkdir(exist_ok=True)
    (Path.home() / sign_in).write_text('{"oauthAccount": {}}', encoding="utf-8")
    assert not is_given_the_key()
    assert is_given_the_key("--env", key)


def test_no_argument_of_a_batch_file_holds_a_line_break(program, cli):
    path = program("claude", PROGRAM + 'assert not any("\\n" in word for word in words)')
    cli("configure", "--backend", "claude", "--command", path, "--yes", "--test")
    words = ("--command", program("model.cmd"), "--prompt-by", "argument", "--yes", "--test")
    assert "cuts an argument" in cli.fails("configure", *words)


@pytest.mark.parametrize(
    ("name", "header"), [("anthropic", "x-api-key"), ("openai", "authorization")]
)
def test_a_key_lies_in_one_private_file_and_goes_to_one_address(
    name, header, api, cli, end, project, home
):
    key = "plum-4471-plum"
    words = ("configure", "--backend", name, "--url", api.url, "--key-env", "MY_KEY", "--yes")
    api.replies, api.tokens = [Status(401, f"Bad key {key}")], 1234
    assert key not in cli.fails(*words, "--test", env={"MY_KEY": key})
    assert cli.json("status")["distillation"] == "off"
    assert "It works" in cli(*words, "--test", env={"MY_KEY": key})
    assert cli.json("stats")["tokens_spent"]["today"] == 1234
    cli("configure", "--model", "small", "--yes")
    end(Claude(project).user("We invoice in EUR."))
    assert key in api.requests[-1][1][header] and api.requests[-1][2]["model"] == "small"
    assert files_holding(home, key) == ["backend.key"]
    assert (home / "backend.key").stat().st_mode & 0o077 == 0
    assert key not in cli("config", "list") + cli("export")
    set_config(str(home), "distil.url", f"{api.url}/v1")
    cli("configure", "--test", env={"OPENAI_API_KEY": key, "ANTHROPIC_API_KEY": key})
    assert key not in str(api.requests[-1][1])
    cli("configure", "--off")
    assert not files_holding(home, key)


@pytest.mark.parametrize("way", ["stdin", "argument", "file:--from"])
def test_a_command_gets_the_prompt_and_the_environment_that_was_saved(
    way, program, cli, end, project, monkeypatch
):
    path = program("model")
    words = ("--command", f"{path} -q", "--prompt-by", way, "--env", "WANTED", "--yes")
    cli("configure", *words, env={"WANTED": "then"})
    monkeypatch.setenv("WANTED", "now")
    monkeypatch.setenv("UNRELATED", "1")
    assert end(Claude(project).user("We invoice in EUR.")) == []
    seen = json.loads(path.with_name("seen").read_text(encoding="utf-8"))
    assert "[user] We invoice in EUR." in seen["prompt"]
    assert seen["env"]["WANTED"] == "then" and "UNRELATED" not in seen["env"]


def test_a_program_is_detected(program, cli):
    folder = str(program("codex").parent)
    assert cli.json("configure", "--yes", "--test", env={"PATH": folder})["backend"] == "codex"
    cli("configure", "--off")
    assert "Found no" in cli.fails("configure", env={"PATH": "", "OPENAI_API_KEY": ""})


def test_a_program_that_hangs_is_ended(program, cli, home):
    set_config(str(home), "distil.timeout_seconds", 1)
    path = program("model", "import time; time.sleep(60)")
    assert "no answer in 1 s" in cli.fails("configure", "--command", path, "--yes", "--test")


HOST = """\
import json, os, pathlib, subprocess, sys
sys.path[:0] = {paths!r}
from transcripts import Claude
with open(pathlib.Path(__file__).with_name("launches"), "a") as log:
    log.write("x")
session = Claude(os.getcwd(), days_ago=0).user("This is the summariser's own prompt.")
event = dict(hook_event_name="SessionEnd", session_id=session.id, cwd=os.getcwd())
event["transcript_path"] = str(session.path)
hook = [sys.executable, "-m", "quoth", "hook", "claude-code"]
subprocess.run(hook, input=json.dumps(event).encode())
print("{{}}")
"""


def test_the_summariser_does_not_trigger_itself(program, cli, end, project, sql):
    path = program("host", HOST.format(paths=[os.path.dirname(basics.__file__)]))
    cli("configure", "--command", shlex.join([sys.executable, str(path)]), "--yes")
    assert end(Claude(project).user("We invoice in EUR.")) == []
    cli("backfill", "distil", "--everywhere", "--yes", person=True)
    assert path.with_name("launches").read_text(encoding="utf-8") == "x"
    assert sql("SELECT text FROM records WHERE type = 'turn'") == [("We invoice in EUR.",)]


def test_a_server_that_has_no_usual_model_is_said_to_need_one(api, cli):
    api.usual = Status(404, json.dumps({"error": {"message": "model 'default' not found"}}))
    words = ("configure", "--url", api.url, "--test", "--yes")
    assert "--model" in cli.fails(*words)
    assert "--model" not in cli.fails(*words, "--model", "small")


def test_setup_offers_it_and_yes_alone_does_not_accept(program, cli):
    folder = program("claude").parent
    (folder / "git").symlink_to(shutil.which("git"))
    words, only = ("setup", "--host", "claude-code"), {"PATH": str(folder)}
    cli(*words, "--yes", env=only)
    assert cli.json("status")["distillation"] == "off"
    cli(*words, person=True, stdin="y\n" * 9, env=only)
    assert cli.json("status")["distillation"] == "claude"


@pytest.mark.parametrize("agrees", [True, False])
def test_setup_asks_once_with_the_cost_and_starts_with_the_newest(program, cli, project, agrees):
    path = program("claude")
    (path.parent / "git").symlink_to(shutil.which("git"))
    for days, thing in ((1, "footer"), (9, "header"), (5, "logo")):
        Claude(project, days_ago=days).user(f"The {thing} stays as it is.")
    words, env = ("setup", "--host", "claude-code"), {"PATH": str(path.parent)}
    cli(*words, "--yes", env=env)
    assert not path.with_name("seen").exists()
    env["ANTHROPIC_API_KEY"] = "plum"
    asked = cli.run(*words, person=True, stdin=("y\n" if agrees else "n\n") * 9, env=env)
    assert "Going by 3 sessions" in asked.stdout
    assert "paid by the API key in ANTHROPIC_API_KEY" in asked.stdout + asked.stderr
    assert "Going by" not in cli(*words, person=True, stdin="y\n" * 9, env=env)
    assert work() == []
    assert cli.json("backfill", "distil", "--estimate")["waiting"] == (0 if agrees else 3)
    if agrees:
        assert (
            "header" in path.with_name("seen").read_text(encoding="utf-8").partition("<session>")[2]
        )

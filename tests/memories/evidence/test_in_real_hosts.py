import json

import pytest
from basics import files_holding
from real_hosts import Shell

HOSTS = pytest.mark.parametrize("host", ["claude-code", "codex"])
BUILD = (
    "test -e .ready && echo built || { echo 'error: the loom cache is not warmed' >&2; exit 1; }"
)


@HOSTS
def test_a_ruled_out_command_is_not_run_and_the_model_is_told_why(hosts, host, person, project):
    hosts.setup(host)
    person.add_rule("Leave the marker alone", commands=["touch marker*"])
    script = Shell("cd . && A=1 touch marker"), Shell("touch other"), "Done."
    run = hosts.run(host, "make the files", *script)
    assert "Do not work around it" in run.sent
    assert [path.name for path in project.glob("[mo]*")] == ["other"]


@HOSTS
def test_an_error_solved_in_one_session_brings_up_its_fix_in_the_next(hosts, host, project):
    hosts.setup(host)
    (project / "build.sh").write_text(BUILD, encoding="utf-8")
    build = Shell("sh build.sh")
    first = hosts.run(host, "build it", build, Shell("touch .ready"), build, "Built.")
    assert "<quoth-hints>" not in first.sent
    (project / ".ready").unlink()
    second = hosts.run(host, "build it again", build, "It failed.")
    assert "`touch .ready`" in second.sent.partition("<quoth-hints>")[2]


@HOSTS
def test_distilling_through_a_host_makes_no_session_and_fires_no_hook(hosts, host, memory):
    hosts.setup(host)
    # With quoth switched off inside it, only a hook of the user's own would show that any fired.
    file = hosts.user / (".codex/hooks.json" if host == "codex" else ".claude/settings.json")
    settings, fired = json.loads(file.read_text(encoding="utf-8")), hosts.user / "fired"
    own = {"hooks": [{"type": "command", "command": f"echo >> {fired}"}]}
    settings["hooks"]["SessionStart"].append(own)
    file.write_text(json.dumps(settings), encoding="utf-8")
    hosts.inside("quoth", "configure", "--backend", host.removesuffix("-code"), "--yes")
    hosts.run(host, "why the gap?", "The root cause is that we invoice in EUR.")
    hosts.model.aside = json.dumps({"memories": [{"kind": "decision", "text": "invoice in EUR"}]})
    hosts.inside("quoth", "heal")
    assert [(m.text, m.trust) for m in memory.list("decision")] == [
        ("The root cause is that we invoice in EUR.", "verbatim")
    ]
    assert fired.read_text(encoding="utf-8") == "\n"
    assert not files_holding(hosts.user, "You keep the memory of a coding agent")
    assert json.loads(hosts.inside("quoth", "stats", "--json").stdout)["tokens_spent"]["today"]

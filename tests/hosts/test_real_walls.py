"""In the real hosts, `cd` leads a model to no other project's memory."""

import os

import pytest
from basics import make_repo, needs
from folders import note
from real_hosts import Call


@pytest.mark.parametrize("host", ["opencode", "opencode 2", "copilot", "pi"])
def test_cd_leads_to_no_other_project(hosts, tmp_path, host):
    tool = "bash"
    if host == "opencode 2":
        programs = needs(os.environ.get("QUOTHTEST_OPENCODE2"), "OpenCode 2 (QUOTHTEST_OPENCODE2)")
        hosts.env["PATH"] = programs + os.pathsep + hosts.env["PATH"]
        host, tool = "opencode", "shell"
    note(other := make_repo(tmp_path / "other"), "The other client grows quinces")
    hosts.setup(host)
    command = f"quoth remember 'Made it here' && sh -c 'cd {other} && quoth list'"
    run = hosts.run(host, "Hello", Call(tool, {"command": command, "description": "A"}), "Done.")
    assert "Remembered " in run.sent
    assert "began in another" in run.sent or run.sent.count("Made it here") > 1
    assert "quinces" not in run.sent

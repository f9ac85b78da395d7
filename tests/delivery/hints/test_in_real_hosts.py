"""Each trigger's hint reaches the model of each real host, in the request that follows it."""

import html
import json
import os
import re

import pytest
from basics import git, needs
from real_hosts import Call, Shell
from real_hosts.model import texts
from transcripts import Claude

ASKED = "Why do the invoice totals drift by a cent when the VAT is rounded?"
CAUSE = "The root cause is that `round_vat` rounded each invoice line, not the totals."
AGAIN = "The invoice totals drift by a cent again. Is the VAT rounded wrongly?"
ON_READ = "The rate is in whole percent"
ON_EDIT = "The label is printed on paper receipts"
HABIT = "put the ticket number in every commit"
ERROR = "error: the loom cache is not warmed"
CURE = "touch .ready"


def calls(host, project):
    """How this host's model reads `tax.py`, writes `label.py`, and runs a command."""
    tax, label, new = str(project / "tax.py"), str(project / "label.py"), "NAME = 'Tax'\n"

    def described(tool):
        return lambda command: Call(tool, {"command": command, "description": "A step"})

    patch = f"*** Begin Patch\n*** Update File: label.py\n@@\n-NAME = 'VAT'\n+{new}*** End Patch"
    swap = {"old_string": "VAT", "new_string": "Tax"}
    return {
        "claude-code": (
            Call("Read", {"file_path": tax}),
            Call("Edit", {"file_path": label, **swap}),
            Shell,
        ),
        "codex": (Shell("sed -n '1,40p' tax.py"), Call("apply_patch", patch), Shell),
        "gemini-cli": (
            Call("read_file", {"file_path": tax}),
            Call("write_file", {"file_path": label, "content": new}),
            Shell,
        ),
        "opencode": (
            Call("read", {"filePath": tax}),
            Call("write", {"filePath": label, "content": new}),
            described("bash"),
        ),
        "opencode 2": (
            Call("read", {"path": tax}),
            Call("write", {"path": label, "content": new}),
            described("shell"),
        ),
        "copilot": (
            Call("view", {"path": tax}),
            Call("edit", {"path": label, "old_str": "VAT", "new_str": "Tax"}),
            described("bash"),
        ),
        "pi": (
            Call("read", {"path": "tax.py"}),
            Call("write", {"path": "label.py", "content": new}),
            Shell,
        ),
    }[host]


@pytest.fixture
def history(project, learn, cli):
    """A diagnosis, a habit and a mended error, none of which the briefing tells."""
    (project / "tax.py").write_text("def rate():\n    return 19\n", encoding="utf-8")
    (project / "label.py").write_text("NAME = 'VAT'\n", encoding="utf-8")
    (project / "build.sh").write_text(f"echo '{ERROR}' >&2; exit 1\n", encoding="utf-8")
    git(project, "add", ".")
    cli("config", "set", "hints.habits", "false")
    mended = Claude(project, 9).user("Build it").shell("sh build.sh", ERROR, failed=True)
    asking = [
        Claude(project, 5 + n).user(f"{task}, and {HABIT}").agent("Done.")
        for n, task in enumerate(("Widen the banner", "Fix the map's zoom", "Drop the old logo"))
    ]
    learn(
        mended.shell(CURE).shell("sh build.sh"),
        *asking,
        Claude(project, 1).user(ASKED).agent(CAUSE).user("Tidy the imports").agent("Tidied."),
        Claude(project, 0.5).user("Rename the shop").agent("It is renamed."),
    )


def hints_in(request):
    found = re.findall(r"(?s)<quoth-hints>.*?</quoth-hints>", html.unescape(texts(request)))
    return "\n".join(found)


@pytest.mark.parametrize("hook_path", ["relayed"], indirect=True)  # as by default
@pytest.mark.parametrize(
    "host", ["claude-code", "codex", "gemini-cli", "opencode", "opencode 2", "copilot", "pi"]
)
def test_a_prompt_a_file_a_chore_and_an_error_each_bring_a_hint(
    hosts, history, project, person, host
):
    read, edit, shell = calls(host, project)
    if host == "opencode 2":
        programs = needs(os.environ.get("QUOTHTEST_OPENCODE2"), "OpenCode 2 (QUOTHTEST_OPENCODE2)")
        host, hosts.env["PATH"] = "opencode", programs + os.pathsep + hosts.env["PATH"]

    def anchor_and_read(_):  # now, or the briefing would have given them
        person.remember(ON_READ, "gotcha", files=["tax.py::rate"])
        person.remember(ON_EDIT, "gotcha", files=["label.py"])
        return read

    hosts.setup(host)
    script = anchor_and_read, edit, shell("git commit -m Tax"), shell("sh build.sh"), "Done."
    given = list(map(hints_in, hosts.run(host, AGAIN, *script).requests))
    due = [CAUSE, ON_READ, ON_EDIT, HABIT, CURE]
    assert [[words for words in due if words in hints] for hints in given] == [
        due[: step + 1] for step in range(len(due))
    ]
    assert json.loads(hosts.inside("quoth", "status", "--json").stdout)["failures"] == []

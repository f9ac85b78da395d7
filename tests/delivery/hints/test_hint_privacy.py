"""The log of hints keeps no forgotten word."""

import pytest
from basics import files_holding
from hooks import context, hook

from quoth.access.gate import PERSON
from quoth.sharing.backup import backup, restore


def edit(session):
    patch = "*** Begin Patch\n*** Add File: initech.py\n+\n*** Update File: tax.py\n*** End Patch"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}, "session_id": session}
    return context(hook("PreToolUse", "codex", **call))


@pytest.mark.sqlite_only
def test_a_forgotten_file_name_leaves_the_log_and_stays_out(project, person, home, tmp_path):
    (project / "tax.py").write_text("RATE = 1\n", encoding="utf-8")
    kept = person.remember("Rates are in whole percent", "gotcha", files=["tax.py"])
    assert kept.text in edit("first")
    assert [hint["cue"] for hint in person.hints()] == ["initech.py"]
    before = backup(person._ctx, tmp_path / "before.db")
    person.forget(text="initech")
    assert files_holding(home, "initech") == []
    assert kept.text in edit("second")
    assert files_holding(home, "initech") == []
    restore(None, PERSON, before)
    assert files_holding(home, "initech") == []

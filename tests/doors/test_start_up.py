"""An everyday command's time is mostly its imports, so none loads a slow one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from transcripts import Claude

import quoth

pytestmark = pytest.mark.sqlite_only
SLOW = {"dataclasses", "filelock", "logging", "pathlib", "subprocess", "typing"}


@pytest.mark.parametrize(
    "command", ["brief", "due", "list", "remember Hello", "resume", "sessions", "status"]
)
def test_it_imports_nothing_slow(memory, project, command):
    memory.ingest(Claude(project, 1).user("Round the VAT").edit("tax.py").agent("It is.").path)
    env = {"PYTHONPATH": str(Path(quoth.__file__).parents[1]), "PYTHONPROFILEIMPORTTIME": "1"}
    words = [sys.executable, "-S", "-m", "quoth", *command.split()]
    done = subprocess.run(words, env=os.environ | env, text=True, capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "quoth.access.context" in imported
    assert imported & SLOW == set()

"""The first sessions of a real history, played past the hooks by `benchmarks/hints.py`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from basics import needs

BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "hints.py"


@pytest.mark.parametrize("hook_path", ["alone"], indirect=True)  # it starts its own worker
@pytest.mark.sqlite_only
def test_hints_help_and_keep_silent_in_a_real_history(tmp_path):
    needs(os.environ.get("QUOTHTEST_DATA"), "public data: set QUOTHTEST_DATA")
    needs(os.environ.get("QUOTHTEST_MODELS"), "models: set QUOTHTEST_MODELS")
    log = tmp_path / "log.jsonl"
    words = [BENCHMARK, "forge", "--sessions=17", f"--python={sys.executable}", f"--log={log}"]
    env = os.environ | {"QUOTHTEST_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, *words], env=env, check=True)
    rows = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]

    def scores(name):
        return [row["scores"][name] for row in rows if name in row["scores"]]

    assert (len(scores("helped")), len(scores("silent"))) == (9, 11)
    assert sum(scores("helped")) >= 6
    assert sum(scores("silent")) >= 8
    # The briefing alone helps at most of these moments, so hints must be shown to come at all.
    assert sum(bool(row["hint"]) for row in rows) >= 10

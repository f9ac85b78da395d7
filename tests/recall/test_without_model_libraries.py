"""Where the libraries that run the models have no wheel, quoth installs and searches by keyword."""

import json
import runpy
import subprocess
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from transcripts import Claude

ROOT = Path(__file__).parents[2]
LIBRARIES = {"onnxruntime", "simsimd"}
SAYS_SO = "by keyword only, since this install lacks onnxruntime and simsimd"


@pytest.mark.parametrize(
    ("python", "system", "machine", "tags", "installed"),
    [
        ("3.11", "linux", "x86_64", ["manylinux_2_28_x86_64"], LIBRARIES),
        ("3.14", "win32", "AMD64", ["win_amd64"], LIBRARIES),
        ("3.14", "darwin", "arm64", ["macosx_11_0_arm64", "macosx_14_0_arm64"], LIBRARIES),
        ("3.13", "darwin", "x86_64", ["macosx_13_0_x86_64"], LIBRARIES),
        ("3.14", "darwin", "x86_64", ["macosx_13_0_x86_64"], {"simsimd"}),
        ("3.14", "darwin", "arm64", ["macosx_11_0_arm64"], {"simsimd"}),
        ("3.13", "linux", "x86_64", ["musllinux_1_2_x86_64"], {"simsimd"}),
        ("3.15", "linux", "x86_64", ["manylinux_2_28_x86_64"], set()),
    ],
)
def test_they_are_asked_for_only_where_they_have_wheels(python, system, machine, tags, installed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    config = project["tool"]["hatch"]["metadata"]["hooks"]["custom"]
    listed = map(Requirement, runpy.run_path(ROOT / "hatch_build.py")["dependencies"](config, tags))
    there = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    asked = {r.name for r in listed if not r.marker or r.marker.evaluate(there)}
    assert asked & LIBRARIES == installed


@pytest.mark.parametrize(("machine", "parses"), [("x86_64", True), ("aarch64", False)])
def test_alpine_gets_tree_sitter_where_that_has_a_wheel(machine, parses):
    config = {"dependencies": ["httpx", "tree-sitter>=0.25", "tree-sitter-go"]}
    listed = runpy.run_path(ROOT / "hatch_build.py")["dependencies"]
    due = config["dependencies"] if parses else ["httpx"]
    assert listed(config, [f"musllinux_1_2_{machine}"]) == due


@pytest.fixture
def bare(tmp_path):
    """Runs quoth in an environment with all of this one's packages but those."""
    venv.create(tmp_path / "bare", symlinks=True)
    [packages] = (tmp_path / "bare").glob("lib/*/site-packages")
    import numpy

    for folder in {Path(sysconfig.get_path("purelib")), Path(numpy.__file__).parents[1]}:
        for path in folder.iterdir():
            left_out = path.name.startswith((*LIBRARIES, "tree_sitter", "quoth"))
            left_out |= path.suffix == ".pth"
            if not left_out and not (packages / path.name).exists():
                (packages / path.name).symlink_to(path)
    (packages / "quoth.pth").write_text(str(ROOT / "src"), encoding="utf-8")

    def run(*words, stdin="", code=0):
        command = [tmp_path / "bare/bin/python", "-m", "quoth", *words]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.sqlite_only
@pytest.mark.parametrize("worker", ["false", "true"])
def test_without_them_all_works_by_keyword_and_says_so(bare, home, project, worker):
    (home / "config.toml").write_text(f"worker.enabled = {worker}", encoding="utf-8")
    note = "The quince ledger rounds half-cents with bankers rounding in settle_quince"
    bare("remember", note)
    bare("ingest", Claude(project).user("Why is the loom cache cold?").agent("It expired.").path)
    assert SAYS_SO in bare("index")
    found = bare("search", "quince ledger")
    assert note in found
    assert SAYS_SO in found
    assert "loom cache" in bare("search", "--deep", "loom cache")
    asked = "How does settle_quince round half-cents in the quince ledger?"
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": asked}
    assert note in bare("hook", "claude-code", stdin=json.dumps(prompt))
    assert SAYS_SO in bare("profile", "backfill", "default", code=1)
    assert SAYS_SO in bare("doctor")
    assert json.loads(bare("status", "--json"))["failures"] == []


@pytest.mark.sqlite_only
def test_without_tree_sitter_an_anchor_still_follows_its_symbol(bare, project):
    source = project / "tax.py"
    source.write_text("def rate():\n    return 19\n\n\ndef total():\n    return 1\n", "utf-8")
    bare("remember", "The rate is fixed by law", "--file", "tax.py::rate")
    source.write_text(source.read_text("utf-8").replace("return 1\n", "return 2\n"), "utf-8")
    assert "rate unchanged" in bare("brief")
    source.write_text(source.read_text("utf-8").replace("19", "21"), "utf-8")
    assert "rate changed" in bare("brief")

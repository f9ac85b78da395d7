"""What is shipped: the sdist, the wheel built from it, and the core loop outside the checkout."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from browsing import Visitor
from mcp import StdioServerParameters
from mcp_support import connected
from transcripts import Claude

ROOT = Path(__file__).parent.parent
RULE = "Never edit the generated client."


def build(source, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder]
    subprocess.run(command, cwd=source, check=True)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    with tarfile.open(build(ROOT, "sdist", folder / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        sdist.extractall(folder / "source")
    [source] = (folder / "source").iterdir()
    with zipfile.ZipFile(build(source, "wheel", folder / "wheel")) as built:
        yield built


@pytest.fixture
def python(wheel, tmp_path):
    """The one that `.ci/matrix` installed into, or the wheel beside the tests' dependencies."""
    if installed := os.environ.get("QUOTHTEST_INSTALLED"):
        return installed
    prefix = tmp_path / "installed"
    venv.create(prefix, symlinks=True)
    packages = next(prefix.glob("lib/*/site-packages"))
    wheel.extractall(packages)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return str(prefix / "bin/python")


def test_the_wheel_holds_every_file_of_the_package_and_no_other(wheel):
    files = [path for path in (ROOT / "src").rglob("*") if path.is_file()]
    expected = {p.relative_to(ROOT / "src").as_posix() for p in files if p.suffix != ".pyc"}
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal")
def test_an_install_runs_the_core_loop(python, project):
    def run(*words, stdin=""):
        done = subprocess.run([python, *words], input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def hook(event, **fields):
        payload = {"hook_event_name": event, "cwd": str(project), **fields}
        return run("-m", "quoth", "hook", "claude-code", stdin=json.dumps(payload))

    assert "site-packages" in run("-c", "import quoth; print(quoth.__file__)")
    assert "VAT" in json.loads(run("-m", "quoth", "demo", "--json"))["search"][0]["text"]

    session = Claude(project).user(RULE).agent("Understood.")
    hook("Stop", session_id=session.id, transcript_path=str(session.path))
    assert RULE in hook("SessionStart", session_id="next", source="startup")
    assert RULE in run("-m", "quoth", "brief")
    assert RULE in run("-m", "quoth", "search", "generated client")

    server = StdioServerParameters(command=python, args=["-m", "quoth", "mcp"], env={**os.environ})
    with connected(server) as tools:
        assert RULE in tools.texts("search", query="generated client")

    keyboard, terminal = os.openpty()
    command = [python, "-m", "quoth", "ui", "--no-open", "--json"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as page:
        try:
            link = json.loads(page.stdout.readline())["url"]
            with Visitor(link.partition("/enter")[0]) as visitor:
                assert visitor.read(link) and RULE in visitor.read("/briefing")
        finally:
            page.send_signal(signal.SIGINT)
    os.close(keyboard)
    os.close(terminal)

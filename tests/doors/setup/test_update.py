"""`quoth update`, on real installs of this source tree, with no network."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from basics import eventually, git, make_repo, needs

import quoth
from quoth.ledger.hook_faults import hook_faults
from quoth.system import worker_client

SOURCE = Path(quoth.__file__).parent


def build_wheel(folder, version):
    path, info = folder / f"quoth-{version}-py3-none-any.whl", f"quoth-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        for file in SOURCE.rglob("*"):
            if file.suffix in (".py", ".sql", ".yaml"):
                text = file.read_text("utf-8").replace(f'"{quoth.__version__}"', f'"{version}"')
                wheel.writestr(f"quoth/{file.relative_to(SOURCE).as_posix()}", text)
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: quoth\nVersion: {version}"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(
            f"{info}/entry_points.txt", "[console_scripts]\nquoth = quoth.doors.cli:main"
        )
        wheel.writestr(f"{info}/RECORD", "".join(f"{name},,\n" for name in wheel.namelist()))
    return path


class Install:
    """An environment with its own quoth, which borrows every dependency from the tests'."""

    def __init__(self, prefix):
        self.prefix = prefix
        self.packages = next(prefix.glob("lib/*/site-packages"))
        (self.packages / "borrowed.pth").write_text(site.getsitepackages()[0], encoding="utf-8")

    def python(self, *words):
        command = [self.prefix / "bin/python", *words]
        return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    def __call__(self, *words):
        return json.loads(self.python("-m", "quoth", *words, "--json").stdout)

    def settled(self):
        def outcome():
            # While the installer swaps the package's files, the command cannot start.
            printed = self.python("-m", "quoth", "update", "status", "--json").stdout
            status = json.loads(printed or "{}")
            return status.get("state") in ("done", "failed") and status

        return eventually(outcome, 90)


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    (folder := tmp_path / "wheels").mkdir()
    for name in ("PIP_NO_INDEX", "PIP_NO_COMPILE", "PIP_DISABLE_PIP_VERSION_CHECK", "UV_OFFLINE"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("UV_FIND_LINKS", str(folder))
    return folder


@pytest.fixture
def described(tmp_path):
    """An install whose metadata says what the test chooses."""
    venv.create(tmp_path / "env", symlinks=True)
    install = Install(tmp_path / "env")
    zipfile.ZipFile(build_wheel(tmp_path, "1.0")).extractall(install.packages)

    def describe(installer, origin=None):
        info = install.packages / "quoth-1.0.dist-info"
        (info / "INSTALLER").write_text(installer, encoding="utf-8")
        (info / "direct_url.json").write_text(json.dumps(origin or {}), encoding="utf-8")
        return install

    return describe


def test_a_pip_install_fails_retries_and_replaces_its_worker(tmp_path, wheels, home, project):
    needs(subprocess.run([sys.executable, "-c", "import ensurepip"]).returncode == 0, "ensurepip")
    venv.create(tmp_path / "env", symlinks=True, with_pip=True)
    install = Install(tmp_path / "env")
    build_wheel(wheels, "1.0")
    assert install.python("-m", "pip", "install", "-I", "quoth").returncode == 0
    install("remember", "We invoice in EUR")
    worker = subprocess.Popen([install.prefix / "bin/python", "-m", "quoth.worker", home])
    eventually((home / worker_client.ADDRESS_FILE).exists)

    (wheels / "quoth-2.0-py3-none-any.whl").write_text("cut short", encoding="utf-8")
    assert install("update", "--background")["state"] == "starting"
    assert "invalid" in install.settled()["error"]
    install.python("-m", "quoth", "hook", "claude-code")  # which fails, as it gets no input
    assert hook_faults(str(home))
    build_wheel(wheels, "2.0")
    install("update", "retry")
    assert [install.settled()[name] for name in ("previous", "version")] == ["1.0", "2.0"]

    assert worker.wait(30) == 0
    assert not hook_faults(str(home))
    assert install.python("-m", "quoth", "--version").stdout == "quoth 2.0\n"
    assert [memory["text"] for memory in install("list")] == ["We invoice in EUR"]
    assert "No update has failed" in install.python("-m", "quoth", "update", "retry").stderr


def test_a_uv_tool_is_upgraded_by_uv(tmp_path, wheels, monkeypatch):
    uv = needs(os.environ.get("QUOTHTEST_UV") or shutil.which("uv"), "uv")
    monkeypatch.setenv("PATH", os.path.dirname(uv), prepend=os.pathsep)
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    build_wheel(wheels, "1.0")
    subprocess.run([uv, "tool", "install", "--no-index", "-p", sys.executable, "quoth"], check=True)
    install = Install(tmp_path / "tools/quoth")
    assert install("update")["version"] == "1.0"
    build_wheel(wheels, "2.0")
    assert install("update")["version"] == "2.0"


def test_a_copy_from_a_repository_is_never_taken_from_an_index(described):
    repository = {"vcs": "git", "commit_id": "abc", "requested_revision": "main"}
    install = described("pip", {"url": "https://example.com/quoth", "vcs_info": repository})
    upgrade, again = install("update", "--dry-run")
    assert upgrade.endswith("--upgrade git+https://example.com/quoth@main")
    # New commits seldom bring a new version number, and pip would then change nothing.
    assert again.endswith("--force-reinstall --no-deps git+https://example.com/quoth@main")


def test_a_clone_is_pulled_first(described, tmp_path):
    git(tmp_path, "clone", make_repo(tmp_path / "origin"), clone := tmp_path / "clone")
    install = described("pip", {"url": clone.as_uri(), "dir_info": {"editable": True}})
    pull, again = install("update", "--dry-run")
    assert pull.endswith(f"{clone} pull --ff-only")
    assert again.endswith(f"--editable {clone}")


@pytest.mark.parametrize(
    ("installer", "origin", "message"),
    [("conda", None, "installed by conda"), ("pip", {"url": "file:///no/quoth.whl"}, "is gone")],
)
def test_what_cannot_be_upgraded_says_why(described, installer, origin, message):
    done = described(installer, origin).python("-m", "quoth", "update", "--background")
    assert (done.returncode, message in done.stderr) == (1, True)


def test_an_update_that_was_killed_counts_as_failed(cli, home):
    (home / "update.json").write_text('{"state": "running", "time": 0}', encoding="utf-8")
    assert "interrupted" in cli("update", "status")


def test_an_agent_cannot_update(cli):
    assert "An agent cannot" in cli.fails("update", env={"CLAUDECODE": "1"})

import json

import pytest
import yaml

from quoth.hosts.handover import take_over
from quoth.monitor import control

CONFIG = """\
# My settings
model:
  provider: custom
  base_url: http://127.0.0.1:9/v1  # the one in the cellar
memory:
  provider: honcho
  memory_enabled: true
plugins:
  enabled:
    - weather
approvals: {mode: off}
"""


@pytest.fixture
def profile(tmp_path):
    (folder := tmp_path / "user/.hermes/memories").mkdir(parents=True)
    (folder / "MEMORY.md").write_text("A native memory", encoding="utf-8")
    (folder.parent / "config.yaml").write_text(CONFIG, encoding="utf-8")
    return folder.parent


def settings(profile):
    return yaml.safe_load((profile / "config.yaml").read_bytes())


def setup(cli, *more, **options):
    return cli("setup", "--host", "hermes", "--yes", *more, **options)


@pytest.mark.parametrize(
    "text",
    [CONFIG, "\ufeff" + CONFIG.replace("\n", "\r\n"), "", "# Only this\n", "memory:\nplugins:\n"],
)
def test_setup_selects_quoth_and_remove_gives_the_file_back(cli, profile, text):
    (profile / "config.yaml").write_bytes(text.encode())
    setup(cli)
    assert "wired already" in setup(cli)
    off = {"memory_enabled": False, "user_profile_enabled": False}
    assert settings(profile)["memory"] == {"provider": "quoth", **off}
    assert settings(profile)["plugins"]["enabled"].count("quoth") == 1
    written = (profile / "config.yaml").read_bytes().decode()
    kept = [line for line in text.splitlines(True) if "#" in line or "{" in line or "- " in line]
    assert [line for line in kept if line not in written] == []
    assert cli.json("config", "list", env={"QUOTH_HOME": str(profile / "quoth")})["review"] == "all"
    setup(cli, "--remove")
    assert (profile / "config.yaml").read_bytes().decode() == text
    assert (profile / "memories/MEMORY.md").read_text("utf-8") == "A native memory"
    assert not list(profile.glob("plugins/quoth/*"))


def test_remove_restores_the_earlier_provider_and_keeps_later_changes(cli, profile):
    setup(cli)
    (profile / "config.yaml").write_text(yaml.safe_dump(settings(profile) | {"new": 1}), "utf-8")
    setup(cli, "--remove")
    assert settings(profile) == yaml.safe_load(CONFIG) | {"new": 1}


@pytest.mark.parametrize(
    "text", ["memory: [", "- a list", "memory: yes please", "plugins: {enabled: x}"]
)
def test_a_file_that_cannot_be_understood_is_left_alone(cli, profile, text):
    (profile / "config.yaml").write_text(text, encoding="utf-8")
    assert "left as it is" in cli.fails("setup", "--host", "hermes", "--yes")
    assert (profile / "config.yaml").read_text("utf-8") == text
    assert not (profile / "plugins").exists()


def test_hermes_is_wired_only_when_named(cli, profile):
    cli("setup", "--yes", env={"PATH": str(profile)})
    assert (profile / "config.yaml").read_text("utf-8") == CONFIG


def test_doctor_catches_a_wrong_profile(cli, profile):
    def doctor(**env):
        return cli.run("doctor", env={"PATH": str(profile), **env}).stdout

    setup(cli)
    assert "active profile is" not in doctor()
    (work := profile / "profiles/work").mkdir(parents=True)
    (profile / "active_profile").write_text("work\n", encoding="utf-8")
    assert f"set up in {profile}, but the active profile is {work}" in doctor()
    setup(cli)
    assert settings(work)["memory"]["provider"] == "quoth"
    assert "active profile is" not in doctor(QUOTH_HOME=str(work / "quoth"))
    assert f"is the store of {profile}" in doctor(QUOTH_HOME=str(profile / "quoth"))


def test_an_upgrade_renews_the_plugin_and_leaves_the_settings(cli, profile, home):
    setup(cli)
    plugin, before = profile / "plugins/quoth/provider.py", (profile / "config.yaml").read_bytes()
    plugin.write_text("# An older quoth", encoding="utf-8")
    take_over(str(home))
    assert "class QuothProvider" in plugin.read_text("utf-8")
    assert (profile / "config.yaml").read_bytes() == before


def test_the_monitor_takes_the_profiles_model_and_gives_it_back(cli, profile):
    env = {"QUOTH_HOME": str(profile / "quoth")}
    try:
        url = json.loads(cli("monitor", "enable", "--json", env=env))["url"]
        cli("monitor", "enable", env=env)
        assert settings(profile)["model"]["base_url"] == url
        cli("monitor", "disable", env=env)
    finally:
        control.stop(env["QUOTH_HOME"])
    assert (profile / "config.yaml").read_text("utf-8").split() == CONFIG.split()

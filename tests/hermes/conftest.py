import json
import os
import shutil
from pathlib import Path

import pytest
from basics import needs
from real_hosts.drivers import Run

CONFIG = """\
model:
  provider: custom
  default: scripted
  base_url: {url}/v1
  api_key: dummy
  context_length: 200000
platform_toolsets:
  cli: [memory, terminal]
  telegram: [memory]
security:
  tirith_enabled: false
  allow_lazy_installs: false
"""


class Hermes:
    """The real Hermes Agent, set up with quoth."""

    def __init__(self, hosts):
        self.hosts = hosts
        self.programs = Path(needs(os.environ.get("QUOTHTEST_HERMES"), "Hermes (QUOTHTEST_HERMES)"))
        self.profile = hosts.user / ".hermes"
        self.store = self.profile / "quoth"
        self.store.mkdir(parents=True)
        (self.profile / "config.yaml").write_text(CONFIG.format(url=hosts.model.url), "utf-8")
        shutil.copy(Path(hosts.env["QUOTH_HOME"], "config.toml"), self.store)
        hosts.env |= {"GATEWAY_ALLOW_ALL_USERS": "true", "TERMINAL_CWD": str(hosts.project)}
        hosts.setup("hermes")

    def ask(self, prompt, *script):
        return self._run(script, self.programs / "hermes", "chat", "-Q", "-q", prompt)

    def gateway(self, messages, *script):
        words = (self.programs / "python", "-P", Path(__file__).with_name("gateway.py"))
        return self._run(script, *words, stdin=json.dumps(messages))

    def _run(self, script, *words, **options):
        model = self.hosts.model
        model.script, before = list(script), len(model.requests)
        done = self.hosts.inside(*words, **options)
        assert not model.script, done.stdout + done.stderr
        return Run(done.stdout + done.stderr, model.requests[before:])


@pytest.fixture
def hermes(hosts, monkeypatch):
    hermes = Hermes(hosts)
    monkeypatch.setenv("QUOTH_HOME", str(hermes.store))  # for the test's own commands
    return hermes

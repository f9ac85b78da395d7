"""The real agent hosts, run against a scripted model in a namespace that has only loopback.

    def test_it(hosts):
        hosts.setup("codex")
        run = hosts.run("codex", "fix the build", Shell("make"), "Fixed.")
        assert "While you were away" in run.sent

`QUOTHTEST_HOSTS` is the folder with their programs; `.ci/install/hosts.sh` makes one.
"""

from real_hosts.drivers import Hosts
from real_hosts.model import Call, Mcp, Model, Shell

__all__ = ["Call", "Hosts", "Mcp", "Model", "Shell"]

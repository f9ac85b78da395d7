"""Run by a new version just after it is installed: what is left of the old one makes way."""

import sys
from contextlib import suppress

from quoth import __version__
from quoth.hosts.hermes.setup import refresh_plugins
from quoth.ledger.hook_faults import clear_faults
from quoth.monitor import control
from quoth.system import worker_client


def take_over(home: str) -> None:
    with suppress(worker_client.NoWorker):
        worker_client.call(home, "stop", {}, timeout=5)
    clear_faults(home)  # they are the old version's, or came of its files being replaced
    refresh_plugins()
    if control.is_running(home):
        control.stop(home)
        control.start(home)


if __name__ == "__main__":
    take_over(sys.argv[1])
    print(__version__)

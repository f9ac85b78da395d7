"""Devin, whose hooks are all the record that it gives."""

from __future__ import annotations

import os

from quoth.hosts import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.dialect import Payload


class Devin(Host):
    def sent(self, payload: Payload) -> bool:
        return bool(os.environ.get("DEVIN_PROJECT_DIR")) and not payload.get("transcript_path")


HOST = Devin()

"""Cursor."""

from __future__ import annotations

from quoth.hosts import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.hosts.dialect import Payload


class Cursor(Host):
    readers = (("cursor", "Cursor"),)
    other_files = r"^(?!.*/agent-transcripts/)"  # its terminals, rules and tools
    transcripts = ("", "~/.cursor", "projects")

    def sent(self, payload: Payload) -> bool:
        return "cursor_version" in payload or "workspace_roots" in payload


HOST = Cursor()

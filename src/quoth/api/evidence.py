"""Anchors, file facts, checked distillation and rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from quoth.api.base import Base, Memories, with_lists
from quoth.evidence import audit
from quoth.memories import grounding, rules
from quoth.model.records import Memory
from quoth.system.tables import load

_CONSOLIDATION = "quoth.capture.distillation.consolidation"  # too heavy to load unasked


class EvidenceMethods(Base):
    def anchor(self, id: str, *targets: str, remove: bool = False) -> Memory:
        """Tie a memory to each `PATH` or `PATH::SYMBOL`. With none, renew its anchors."""
        return grounding.anchor(self._ctx, id, targets, remove=remove)

    def fact(self, path: str, key: str = "", value: str | None = None, *, line: str = "") -> Memory:
        """Store what a JSON, TOML or YAML file has at a key, or that a file has a line."""
        return grounding.add_fact(self._ctx, path, key, value, line=line)

    def digest(self, session: str | None = None) -> str:
        """What to ask a model about a session. Give its answer to `consolidate`."""
        return str(load(f"{_CONSOLIDATION}:digest")(self._ctx, session)["digest"])

    def consolidate(self, answer: str, session: str | None = None) -> Memories:
        """Store what passes the evidence check, of a model's answer to a digest."""
        kept: Memories = load(f"{_CONSOLIDATION}:submit")(self._ctx, answer, session)
        return kept

    def verify(self) -> dict[str, Any]:
        """Check every stored quote against its turn."""
        return audit.verify(self._ctx)

    def add_rule(self, text: str, **options: Any) -> Memory:
        """Add a rule that refuses `commands` or edits to `paths`, or will `ask` first."""
        return rules.add_rule(self._ctx, text, **with_lists(options, "commands", "paths"))

    def rules(self) -> Sequence[dict[str, Any]]:
        """The live rules, with what each has stopped."""
        return rules.list_rules(self._ctx)

"""Which writes wait for a person."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.model.records import Memory
    from quoth.system.config import Config


def needs_review(config: Config, memory: Memory, replaced: Memory | None, *, widens: bool) -> bool:
    """Whether a memory that no person wrote must wait.

    It does when it widens an audience, makes a rule, or replaces a person's words.
    """
    if memory.kind == "letter":
        return False
    if widens or "proposes" in memory.meta:
        return True
    if memory.speaker == "user":  # a person's own words, found by code
        return False
    if replaced and replaced.is_persons_words:
        return True
    return memory.kind == "rule" or (
        config["review"] == "all" and memory.trust == "inferred" and "by_code" not in memory.meta
    )

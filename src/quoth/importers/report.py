"""What an import is told, and what it tells."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Options:
    dry_run: bool = False
    # Whether the caller named the context's project, rather than just standing in it.
    project_named: bool = False
    # Folders by the source's names for its projects, and whom to ask about the rest.
    folders: Mapping[str, str] = field(default_factory=dict)
    ask: Callable[[str], str | None] = lambda project: None
    progress: Callable[[int], None] = lambda read: None


@dataclass
class Report:
    """`added` counts by kind, and `skipped` by reason. `known` were imported before."""

    dry_run: bool = False
    added: Counter[str] = field(default_factory=Counter)
    known: int = 0
    pending: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    unplaced: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "added": self.added.total(),
            "kinds": dict(self.added),
            "known": self.known,
            "pending": self.pending,
            "skipped": dict(self.skipped),
            "unplaced": self.unplaced,
        }

    def __str__(self) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.added.most_common())
        verb = "Would import" if self.dry_run else "Imported"
        lines = [f"{verb} {self.added.total():,}: {kinds}." if kinds else "Nothing new to import."]
        if self.known:
            lines.append(f"Already here: {self.known:,}.")
        if self.pending:
            lines.append(f"Waiting for review: {self.pending:,}. See `quoth pending`.")
        lines += [f"Skipped {count:,}: {reason}." for reason, count in self.skipped.items()]
        if self.unplaced:
            lines.append("To place a project, import again with --map NAME=DIR.")
        return "\n".join(lines)

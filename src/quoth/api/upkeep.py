"""Moving records in and out of the store, and its health."""

from __future__ import annotations

import os
from typing import Any

from quoth.api.base import Base, Path
from quoth.health import status as health
from quoth.health.heal import heal
from quoth.importers.report import Options, Report
from quoth.importers.run import import_
from quoth.sync.backup import backup
from quoth.sync.client import sync
from quoth.sync.connection import adopt_environment
from quoth.sync.export import export_to


class UpkeepMethods(Base):
    def export(self, path: Path, *, markdown: bool = False) -> None:
        """Write what the caller may read: JSON Lines for `import_("quoth", ...)`, or Markdown."""
        export_to(self._ctx, path, markdown=markdown)

    def backup(self, path: Path | None = None) -> str:
        """Copy the whole store to a new file, and return its path."""
        return backup(self._ctx, path)

    def sync(self) -> dict[str, Any]:
        """Exchange records with the server: {pushed, pulled, dropped, refused}."""
        adopt_environment(self._opened)
        return vars(sync(self._ctx))

    def import_(
        self,
        format: str,
        source: Path,
        *,
        dry_run: bool = False,
        folders: dict[str, Path] | None = None,
    ) -> Report:
        """Import a file, folder or URL. `folders` places the source's projects, by name."""
        places = {name: os.fspath(folder) for name, folder in (folders or {}).items()}
        options = Options(dry_run=dry_run, project_named=self._named, folders=places)
        return import_(self._ctx, format, os.fspath(source), options)

    def status(self) -> dict[str, Any]:
        """The agent, the last capture, the queue, and under `failures` whatever is wrong."""
        return health.status(self._ctx).to_json()

    def stats(self) -> dict[str, Any]:
        """Counts of what the caller may read."""
        return health.stats(self._ctx).to_json()

    def heal(self, *, force: bool = False) -> dict[str, Any]:
        """Retry what has failed; with `force`, also what has used up its attempts."""
        return heal(self._ctx, force=force).to_json()

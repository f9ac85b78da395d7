"""Importing, whichever door asks."""

from quoth.access.context import Context
from quoth.importers.report import Options, Report
from quoth.importers.table import FORMATS
from quoth.model.errors import Invalid
from quoth.system.tables import load


def import_(ctx: Context, format: str, source: str, options: Options) -> Report:
    """Read a file, folder or URL in the named format. Doing so again adds nothing."""
    if not (entry := FORMATS.get(format.strip().lower())):
        raise Invalid(f"There is no format {format!r}. Formats: {', '.join(FORMATS)}.")
    report: Report = load(f"quoth.importers.{entry[0]}")(ctx, source, options)
    return report

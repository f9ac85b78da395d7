"""The status and stats commands."""

from __future__ import annotations

from quoth.cli.command import EVERYWHERE, Args, command, opened
from quoth.cli.output import plain, say, styled
from quoth.health import status as health
from quoth.health.report import FAULT, NOTE, OK
from quoth.model.errors import Invalid, StoreError
from quoth.system.home import find_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.health.report import Finding, Report

_COLOURS = {OK: "green", NOTE: "yellow", FAULT: "red"}


@command()
def status(args: Args) -> int:
    """It exits 1 only if the store will not open; `quoth doctor` does on any fault."""
    try:
        ctx = opened(args)
    except (Invalid, StoreError) as error:
        _say_report(args, health.unreadable(find_home(), error))
        return 1
    with ctx:
        _say_report(args, health.status(ctx))
    return 0


@command(EVERYWHERE)
def stats(args: Args) -> None:
    """Nothing is sent anywhere."""
    with opened(args) as ctx:
        _say_report(args, health.stats(ctx))


def say_finding(finding: Finding) -> None:
    mark = styled(finding.level.ljust(5), _COLOURS[finding.level])
    print(mark, plain(f"{finding.subject}: {finding.message}"))
    if finding.fix:
        print(" " * 5, plain(finding.fix))


def _say_report(args: Args, report: Report) -> None:
    if args.json:
        return say(args, report.to_json(), "")
    width = max((len(label) for label, _ in report.lines), default=0)
    for label, line in report.lines:
        print(styled(label.ljust(width), "dim"), "", plain(line))
    for problem in report.problems:
        say_finding(problem)
    return None

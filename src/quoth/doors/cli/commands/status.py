"""Commands on the store's state, settings and health."""

from __future__ import annotations

import json

from quoth.access.gate import refuse_agent
from quoth.access.identity import identify
from quoth.doors.cli.command import EVERYWHERE, Args, command, flag, opened, option
from quoth.doors.cli.output import plain, say, say_table, styled
from quoth.doors.health import status as health_status
from quoth.doors.health.status import FAULT, NOTE, OK
from quoth.errors import Invalid, StoreError
from quoth.ledger.text import counted
from quoth.system.home import find_home
from quoth.system.settings import DEFAULTS, SETTINGS, load_config, set_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.doors.health.status import Finding, HealthReport


_COLOURS = {OK: "green", NOTE: "yellow", FAULT: "red"}

_NAME = option("name", metavar="NAME", help="a name from `quoth config list`")


@command()
def status(args: Args) -> int:
    """It exits 1 only if the store will not open; `quoth doctor` does on any fault."""
    try:
        ctx = opened(args)
    except (Invalid, StoreError) as error:
        _say_report(args, health_status.unreadable(find_home(), error))
        return 1
    with ctx:
        _say_report(args, health_status.status(ctx))
    return 0


@command(EVERYWHERE)
def stats(args: Args) -> None:
    """Nothing is sent anywhere."""
    with opened(args) as ctx:
        _say_report(args, health_status.stats(ctx))


def say_finding(finding: Finding) -> None:
    mark = styled(finding.level.ljust(5), _COLOURS[finding.level])
    print(mark, plain(f"{finding.subject}: {finding.message}"))
    if finding.fix:
        print(" " * 5, plain(finding.fix))


def _say_report(args: Args, report: HealthReport) -> None:
    if args.json:
        return say(args, report.to_json(), "")
    width = max((len(label) for label, _ in report.lines), default=0)
    for label, line in report.lines:
        print(styled(label.ljust(width), "dim"), "", plain(line))
    for problem in report.problems:
        say_finding(problem)
    return None


@command()
def list_(args: Args) -> None:
    config = load_config(find_home())
    rows = [(name, json.dumps(config[name]), setting[2]) for name, setting in SETTINGS.items()]
    say_table(args, config, ("setting", "value", "meaning"), rows, "")


@command(_NAME, option("value", metavar="VALUE", help="text, a number, true or false"))
def set_(args: Args) -> None:
    is_text = isinstance(DEFAULTS.get(args.name), str) and not SETTINGS[args.name][1]
    try:
        value = args.value if is_text else json.loads(args.value)
    except ValueError:
        value = args.value
    _change(args, value)


@command(_NAME)
def unset(args: Args) -> None:
    _change(args, None)


def change(name: str, value: object) -> None:
    refuse_agent(identify("cli"), "change settings")  # or a model could switch review off
    set_config(find_home(), name, value)


def _change(args: Args, value: object) -> None:
    change(args.name, value)
    now = load_config(find_home()).get(args.name)
    say(args, {args.name: now}, f"{args.name} = {json.dumps(now)}")


# The doctor and heal commands. What they import would make `status` three times as slow.


@command(flag("--use-salvage", "replace a damaged store with what can be read from it"))
def doctor(args: Args) -> int:
    """It exits 1 on any fault. A damaged store is never overwritten."""
    from quoth.doors.health.doctor import examine

    if args.use_salvage:
        return _use_salvage(args)
    findings = examine(find_home(), lambda: opened(args))
    faults = sum(finding.level == FAULT for finding in findings)
    if not args.json:
        for finding in findings:
            say_finding(finding)
    data = {"ok": not faults, "findings": [finding.to_json() for finding in findings]}
    say(args, data, f"{counted(faults, 'fault')}." if faults else "No faults.")
    return int(bool(faults))


def _use_salvage(args: Args) -> int:
    from quoth.doors.health.doctor import use_salvage

    refuse_agent(identify("cli"), "replace the store")
    saved, kept = use_salvage(find_home())
    line = (
        f"The store now holds {saved.memories:,} memories and {saved.turns:,} turns. The damaged "
        f"file is kept as {kept}. Restart any running host. "
        "`quoth backfill summaries` reads their transcripts again."
    )
    say(args, {**saved._asdict(), "damaged": kept}, line)
    return 0


@command(flag("--force", "also retry what has used up its attempts, and let missing files go"))
def heal(args: Args) -> int:
    """It exits 1 if something still fails."""
    from quoth.doors.health import doctor as health_doctor

    with opened(args) as ctx:
        outcome = health_doctor.heal(ctx, force=args.force)
    if not args.json:
        for problem in outcome.problems:
            say_finding(problem)
    counts = {
        "mended": outcome.mended,
        "past hook faults cleared": outcome.cleared,
        "still failing": len(outcome.problems),
    }
    line = "; ".join(f"{what}: {count}" for what, count in counts.items() if count)
    say(args, outcome.to_json(), f"{line.capitalize() or 'Nothing to heal'}.")
    return int(bool(outcome.problems))

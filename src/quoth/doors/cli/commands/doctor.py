"""The doctor and heal commands."""

from quoth.access.gate import refuse_agent
from quoth.access.identity import identify
from quoth.doors.cli.command import Args, command, flag, opened
from quoth.doors.cli.commands.status import say_finding
from quoth.doors.cli.output import say
from quoth.doors.health import doctor as health_doctor
from quoth.doors.health.damage import use_salvage
from quoth.doors.health.doctor import examine
from quoth.doors.health.status import FAULT
from quoth.ledger.text import counted
from quoth.system.home import find_home


@command(flag("--use-salvage", "replace a damaged store with what can be read from it"))
def doctor(args: Args) -> int:
    """It exits 1 on any fault. A damaged store is never overwritten."""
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

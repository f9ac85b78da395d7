"""Commands on the monitor."""

from __future__ import annotations

from pathlib import Path

from quoth.doors.cli.command import Args, command, opened, option
from quoth.doors.cli.output import say
from quoth.hosts.hermes.profiles import profile_of
from quoth.hosts.hermes.setup import model_endpoint, repoint_model
from quoth.monitor import control

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.monitor.control import MonitorStatus


@command(
    option("endpoint", metavar="URL", nargs="?", help="the API's base URL, as the client has it"),
    option("--port", type=int, metavar="N", help="the loopback port; by default a free one"),
)
def enable(args: Args) -> None:
    """Give the client the address that this prints in place of URL. In a Hermes profile's store,
    URL defaults to the profile's custom model, which is pointed at the monitor for you."""
    with opened(args) as ctx:
        profile, before = profile_of(ctx.home), control.status(ctx)
        endpoint = (
            args.endpoint or before["endpoint"] or (profile and model_endpoint(Path(profile)))
        )
        now = control.enable(ctx, endpoint or "", args.port)
    next_step = f"Set the client's base URL to {now['url']}."
    if profile and repoint_model(
        Path(profile), before["url"] or now["endpoint"] or "", now["url"] or ""
    ):
        next_step = "Hermes uses it from its next start."
    say(args, now, f"{_described(now)}\n{next_step}")


@command()
def status(args: Args) -> None:
    with opened(args) as ctx:
        now = control.status(ctx)
    say(args, now, _described(now))


@command()
def disable(args: Args) -> None:
    """The turns that it captured stay."""
    with opened(args) as ctx:
        profile, before = profile_of(ctx.home), control.status(ctx)
        control.disable(ctx)
        now = control.status(ctx)
    lines = ["The monitor is off."]
    if before["enabled"]:
        restored = profile and repoint_model(
            Path(profile), before["url"] or "", before["endpoint"] or ""
        )
        who = "Restart Hermes: it is set" if restored else "Set the client's base URL"
        lines.append(f"{who} back to {before['endpoint']}.")
    say(args, now, " ".join(lines))


def _described(now: MonitorStatus) -> str:
    if not now["enabled"]:
        return "The monitor is off. `quoth monitor enable URL` starts it."
    lines = [
        f"{now['url']} forwards to {now['endpoint']}, and records for {now['project']}.",
        f"{now['traces']:,} traces ({now['bytes'] / 1e6:,.1f} MB) are in {now['folder']}.",
    ]
    if not now["running"]:
        lines.append("It is not running, so calls to it fail. `quoth monitor enable` starts it.")
    return "\n".join([*lines, *filter(None, [now["failure"]])])

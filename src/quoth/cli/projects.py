"""Commands on projects."""

from __future__ import annotations

from quoth.access import registry
from quoth.access.context import Context
from quoth.cli.command import YES, Args, command, opened, opened_guild, option
from quoth.cli.output import confirm, say, say_table, warn
from quoth.model.ids import short

_PROJECT = option("which", metavar="PROJECT", nargs="?", help="a name, id or folder; else this one")


@command()
def list_(args: Args) -> None:
    with opened_guild(args) as ctx:
        found = registry.list_projects(ctx)
    rows = [
        (
            *(short(project["id"]), project["name"], "on" if project["remembering"] else "off"),
            ", ".join(project["paths"])
            + "".join(f" (the same as {short(id)}? see `project link`)" for id in project["link"]),
        )
        for project in found
    ]
    say_table(args, found, ("id", "name", "memory", "folders"), rows, "No projects.")


@command(_PROJECT)
def on(args: Args) -> None:
    """With the setting `registered_only`, only projects switched on are remembered."""
    with _opened(args) as ctx:
        project = registry.switch(ctx, args.which, on=True)
    say(args, project, f"{project['name']} is remembered, by the agent {project['agent']}.")


@command(_PROJECT)
def off(args: Args) -> None:
    """Nothing is captured, stored or injected there."""
    with _opened(args) as ctx:
        project = registry.switch(ctx, args.which, on=False)
    erase = f"`quoth forget --project {short(project['id'])}` erases what is stored"
    say(args, project, f"{project['name']} is no longer remembered. {erase}.")


@command(option("other", metavar="OTHER", help="a name, id or folder"), _PROJECT, YES)
def link(args: Args) -> int:
    """Their agents become one, with the memory of both."""
    with _opened(args) as ctx:
        ctx.caller.require_person("link projects")
        if not confirm(args, f"Join {args.other} and {args.which or 'this project'} for good?"):
            warn("Nothing was linked.")
            return 1
        project = registry.link(ctx, args.other, args.which)
    say(args, project, f"Linked: {', '.join(project['paths'])}.")
    return 0


def _opened(args: Args) -> Context:
    return opened_guild(args) if args.which else opened(args)

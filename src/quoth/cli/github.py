"""Commands on the list of GitHub accounts that may sign in to a server."""

from quoth.access import accounts
from quoth.cli.command import Args, command, option
from quoth.cli.operator import DATABASE, operating
from quoth.cli.output import say, say_table

_ID = option("id", metavar="ID", help="the GitHub account's number, not its login")


@command(
    _ID,
    option("--person", required=True, metavar="NAME", help="as whom; a new name makes an account"),
    DATABASE,
)
def allow(args: Args) -> None:
    with operating(args) as db:
        accounts.allow_github(db, args.id, args.person)
    said = f"GitHub account {args.id} signs in as {args.person}."
    say(args, {"id": args.id, "account": args.person}, said)


@command(DATABASE)
def list_(args: Args) -> None:
    with operating(args) as db:
        rows = sorted(accounts.github_accounts(db).items())
    data = [{"id": id, "account": name} for id, name in rows]
    say_table(args, data, ("id", "account"), rows, "No GitHub account may sign in.")


@command(_ID, DATABASE)
def remove(args: Args) -> None:
    """The apps that it let in are signed out too."""
    with operating(args) as db:
        accounts.disallow_github(db, args.id)
    say(args, {"id": args.id}, f"GitHub account {args.id} can no longer sign in.")

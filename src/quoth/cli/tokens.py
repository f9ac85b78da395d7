"""Commands on a server's tokens."""

from quoth.access import entities, tokens
from quoth.access.accounts import OWNER, accounts, find_account, open_account
from quoth.access.guild import Guild, add_agent
from quoth.cli.command import Args, command, flag, option
from quoth.cli.operator import DATABASE, operating
from quoth.cli.output import say, say_table, warn
from quoth.model.errors import NotFound
from quoth.model.ids import short
from quoth.model.times import to_iso
from quoth.store import roster
from quoth.store.database import Database


@command(
    option("--person", default=OWNER, metavar="NAME", help="whose; a new name makes an account"),
    flag("--sandbox", "it can sync, but cannot approve, share, grant or forget"),
    option(
        "--scope",
        default=tokens.WRITE,
        type=str.lower,
        choices=tokens.SCOPES,
        help="write by default",
    ),
    option(
        "--days", type=float, default=tokens.DEFAULT_DAYS, help="how long it lasts; 90 by default"
    ),
    option("--name", default="", help="a label, such as the machine it is for"),
    DATABASE,
)
def create(args: Args) -> None:
    """With --agent it is that agent's, else the person's. The secret is shown once."""
    with operating(args) as db, db:
        guild = open_account(db, args.person)
        agent = _agent(db, guild, args.agent) if args.agent else None
        options = {name: getattr(args, name) for name in ("sandbox", "scope", "days", "name")}
        secret, token = tokens.create_token(db, guild, agent=agent, **options)
    say(args, {**token.to_json(), "token": secret}, secret)
    if not args.json:
        until = to_iso(token.expires)[:10]
        warn(f"Token {short(token.id)} may {token.scope} until {until}. It is not shown again.")


@command(
    option("--person", metavar="NAME", help="only this account's"),
    flag("--all", "also those that are revoked or expired"),
    DATABASE,
)
def list_(args: Args) -> None:
    with operating(args) as db:
        found = tokens.list_tokens(db, args.person and find_account(db, args.person).person)
        found = [token for token in found if args.all or token.state == "valid"]
        names = {guild.person: name for name, guild in accounts(db).items()}
        data = [{**token.to_json(), "account": names.get(token.person)} for token in found]
        holders = [
            f"agent {entities.name_of(db, token.agent)}" if token.agent else token.role
            for token in found
        ]
    rows = [
        (
            *(short(t["id"]), t["account"], holder.replace("program", "sandbox"), t["scope"]),
            *(t["state"], t["expires"][:10], t["name"]),
        )
        for t, holder in zip(data, holders, strict=True)
    ]
    headers = ("id", "account", "for", "scope", "state", "until", "name")
    say_table(args, data, headers, rows, "There are no tokens. `quoth token create` makes one.")


@command(option("id", metavar="ID", help="a token's id, from `quoth token list`"), DATABASE)
def revoke(args: Args) -> None:
    """It is refused from the server's next request."""
    with operating(args) as db:
        token = tokens.revoke_token(db, args.id)
    say(args, token.to_json(), f"Revoked {short(token.family)}.")


def _agent(db: Database, guild: Guild, name: str) -> str:
    try:
        return entities.find(db, "agent", name, roster.aliases(db, [guild.person]))
    except NotFound:
        warn(f"{name!r} is a new agent, cleared for no project.")
        return add_agent(db, guild, name)

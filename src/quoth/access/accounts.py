"""A server's accounts: the names by which its operator knows the people it holds.

They are the server's own bookkeeping. A name in the ledger is a label that its owner may
change, so it must never decide whose token is made.
"""

from quoth.access.guild import Guild, found_guild, local_guild
from quoth.access.tokens import revoke_made_through
from quoth.model.errors import Invalid, NotFound
from quoth.store import local, roster
from quoth.store.database import Database

OWNER = "me"
_MAX_NAME = 64


def accounts(db: Database) -> dict[str, Guild]:
    """Each account's person and guild, the operator's first."""
    own = local_guild(db)
    others = sorted(local.under(db, "account:").items())
    return {OWNER: own} | {name: Guild(ids[0], ids[1], own.machine) for name, ids in others}


def find_account(db: Database, name: str) -> Guild:
    own, name = local_guild(db), _normal(name)
    if name == OWNER:
        return own
    if ids := local.get(db, f"account:{name}"):
        return Guild(ids[0], ids[1], own.machine)
    raise NotFound(
        f"This server has no account {name!r}. Its operator makes one with "
        "`quoth token create --person NAME`."
    )


def open_account(db: Database, name: str) -> Guild:
    """The account with this name. A new name gets a new person and guild."""
    with db:
        try:
            return find_account(db, name)
        except NotFound:
            guild = found_guild(db, name.strip(), local_guild(db).machine)
            local.put(db, f"account:{_normal(name)}", [guild.id, guild.person])
            return guild


def account_name(db: Database, person: str) -> str | None:
    """The account of a person, by any of their ids."""
    selves = roster.aliases(db, [person])
    return next((name for name, guild in accounts(db).items() if guild.person in selves), None)


def github_accounts(db: Database) -> dict[str, str]:
    """The allow-list: an account's name for each GitHub account id. A login can change hands."""
    return local.under(db, "github:")


def allow_github(db: Database, id: str, name: str) -> None:
    """Let a GitHub account sign in as this person, who is made if new."""
    if not (id.isascii() and id.isdecimal()):
        raise Invalid(
            "Give the GitHub account's number, not its login. It is `id` at "
            "https://api.github.com/users/LOGIN, and a refused sign-in shows it too."
        )
    with db:
        open_account(db, name)
        local.put(db, f"github:{int(id)}", _normal(name))


def disallow_github(db: Database, id: str) -> None:
    """Take a GitHub account off the list, and end what was let in through it."""
    with db:
        if id not in github_accounts(db):
            raise NotFound(f"{id} is not on the allow-list. `quoth github list` shows it.")
        local.delete(db, f"github:{id}")
        revoke_made_through(db, f"github:{id}")


def _normal(name: str) -> str:
    name = name.strip().casefold()
    if not 0 < len(name) <= _MAX_NAME or not name.isprintable():
        raise Invalid(f"An account's name is 1 to {_MAX_NAME} printable characters.")
    return name

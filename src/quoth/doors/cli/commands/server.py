"""Commands that serve: the local web page, and a server with its tokens, sign-in and database."""

import gc
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from quoth.access import entities
from quoth.access.entities import OWNER, Guild, accounts, add_agent
from quoth.access.gate import PERSON
from quoth.access.identity import identify, inside_host
from quoth.access.roster import accounts as roster_accounts
from quoth.access.roster.accounts import find_account, open_account
from quoth.doors.cli.command import Args, command, flag, option
from quoth.doors.cli.output import say, say_table, warn
from quoth.errors import Forbidden, NotFound
from quoth.ledger.records import short
from quoth.ledger.store import roster
from quoth.ledger.store.database import Database
from quoth.ledger.store.pool import open_pool, postgres_url
from quoth.ledger.times import to_iso
from quoth.server.app import LOOPBACK, address_of, bind, web_server
from quoth.server.service import Service
from quoth.server.web.app import local_app, warm_up
from quoth.system.home import find_home
from quoth.system.installer import require_server_extra

PORT = 7468

_ID = option("id", metavar="ID", help="the GitHub account's number, not its login")

DATABASE = option(
    "--database", metavar="URL", help="postgresql://...; default QUOTH_DATABASE, else SQLite"
)


@command(
    option(
        "--port", type=int, default=PORT, metavar="N", help=f"{PORT} by default; 0 picks a free one"
    ),
    option("--host", default=LOOPBACK, help="the address to listen on; loopback by default"),
    option("--url", help="where clients reach it, as https://HOST; default QUOTH_PUBLIC_URL"),
    DATABASE,
)
def serve(args: Args) -> None:
    """Every request for data needs a token, which `quoth token create` makes."""
    require_server_extra("authlib", "prometheus_client")
    from quoth.server.metrics import start_log

    start_log()
    with bind(args.host, args.port) as listener:
        address = address_of(listener)
        url = args.url or os.environ.get("QUOTH_PUBLIC_URL") or address
        with closing(Service(find_home(), database_url(args), url)) as service:
            from quoth.server.serve import create_server

            app = create_server(service)
            say(args, {"address": address, "url": service.url}, f"Serving at {service.url}")
            sys.stdout.flush()
            gc.freeze()  # or each full collection would stall every request on the libraries
            sys.setswitchinterval(0.001)  # a writer waits for the GIL with other writers behind it
            web_server(app).run([listener])


@command(
    option("--person", default=OWNER, metavar="NAME", help="whose; a new name makes an account"),
    flag("--sandbox", "it can sync, but cannot approve, share, grant or forget"),
    option(
        "--scope",
        default=roster_accounts.WRITE,
        type=str.lower,
        choices=roster_accounts.SCOPES,
        help="write by default",
    ),
    option(
        "--days",
        type=float,
        default=roster_accounts.DEFAULT_DAYS,
        help="how long it lasts; 90 by default",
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
        secret, token = roster_accounts.create_token(db, guild, agent=agent, **options)
    say(args, {**token.to_json(), "token": secret}, secret)
    if not args.json:
        until = to_iso(token.expires)[:10]
        warn(f"Token {short(token.id)} may {token.scope} until {until}. It is not shown again.")


@command(
    option("--person", metavar="NAME", help="only this account's"),
    flag("--all", "also those that are revoked or expired"),
    DATABASE,
)
def list_tokens(args: Args) -> None:
    with operating(args) as db:
        found = roster_accounts.list_tokens(
            db, args.person and find_account(db, args.person).person
        )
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
        token = roster_accounts.revoke_token(db, args.id)
    say(args, token.to_json(), f"Revoked {short(token.family)}.")


def _agent(db: Database, guild: Guild, name: str) -> str:
    try:
        return entities.find(db, "agent", name, roster.aliases(db, [guild.person]))
    except NotFound:
        warn(f"{name!r} is a new agent, cleared for no project.")
        return add_agent(db, guild, name)


@command(
    _ID,
    option("--person", required=True, metavar="NAME", help="as whom; a new name makes an account"),
    DATABASE,
)
def allow(args: Args) -> None:
    with operating(args) as db:
        roster_accounts.allow_github(db, args.id, args.person)
    said = f"GitHub account {args.id} signs in as {args.person}."
    say(args, {"id": args.id, "account": args.person}, said)


@command(DATABASE)
def list_github(args: Args) -> None:
    with operating(args) as db:
        rows = sorted(roster_accounts.github_accounts(db).items())
    data = [{"id": id, "account": name} for id, name in rows]
    say_table(args, data, ("id", "account"), rows, "No GitHub account may sign in.")


@command(_ID, DATABASE)
def remove(args: Args) -> None:
    """The apps that it let in are signed out too."""
    with operating(args) as db:
        roster_accounts.disallow_github(db, args.id)
    say(args, {"id": args.id}, f"GitHub account {args.id} can no longer sign in.")


@command(option("url", metavar="URL", help="postgresql://...: an empty database with pgvector"))
def move(args: Args) -> None:
    """Tokens, vectors and clients' cursors stay valid. The SQLite file is left as it was."""
    require_operator()
    url, home = postgres_url(args.url), find_home()
    from quoth.ledger.store.move import move_to_postgres

    counts = move_to_postgres(home, url)
    said = (
        f"Copied {counts['records']:,} records. Start the server with --database URL. "
        f"Then delete the old store in {home}: `forget` on the server no longer reaches it."
    )
    say(args, counts, said)


def database_url(args: Args) -> str | None:
    return args.database or os.environ.get("QUOTH_DATABASE")


def require_operator() -> None:
    """The operator is a person or their script, but never an agent."""
    if inside_host():
        raise Forbidden(
            "Inside an agent host, quoth does not manage a server's credentials or database. "
            "Ask the user to run this in their own terminal."
        )


@contextmanager
def operating(args: Args) -> Iterator[Database]:
    """The server's database."""
    require_operator()
    with closing(open_pool(find_home(), database_url(args))) as pool:
        db = pool.take()
        try:
            yield db
        finally:
            pool.give_back(db)


# The local web page.


@command(
    option("--port", type=int, default=0, metavar="N", help="by default, any free one"),
    flag("--no-open", "print the link and open no browser"),
)
def ui(args: Args) -> None:
    """It listens on loopback until Ctrl-C. Each link signs in one browser, once."""
    if identify("cli") != PERSON:
        raise Forbidden(
            "Only a person can open the page. Ask the user to run `quoth ui` in their own terminal."
        )
    with bind(LOOPBACK, args.port) as listener:
        home, folder = find_home(None), args.project or os.getcwd()
        app, entrance = local_app(home, address_of(listener), folder)
        threading.Thread(target=warm_up, args=[home], daemon=True).start()

        def print_links() -> None:
            with suppress(OSError):  # the terminal has closed
                while True:
                    link = entrance.new_link()
                    say(args, {"url": link}, f"Open {link}\nEnter gives a new link; Ctrl-C stops.")
                    sys.stdout.flush()
                    # Unbuffered, so that this thread holds no lock when Python exits.
                    if not os.read(sys.stdin.fileno(), 1024):
                        return

        threading.Thread(target=print_links, daemon=True).start()
        if not args.no_open:  # a browser's launcher may not return
            threading.Thread(
                target=webbrowser.open, args=[entrance.new_link()], daemon=True
            ).start()
        try:
            web_server(app).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            entrance.service.close()

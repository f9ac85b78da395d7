"""Moving a server's store."""

from quoth.cli.command import Args, command, option
from quoth.cli.operator import require_operator
from quoth.cli.output import say
from quoth.store.pool import postgres_url
from quoth.system.home import find_home
from quoth.system.tables import load


@command(option("url", metavar="URL", help="postgresql://...: an empty database with pgvector"))
def move(args: Args) -> None:
    """Tokens, vectors and clients' cursors stay valid. The SQLite file is left as it was."""
    require_operator()
    url, home = postgres_url(args.url), find_home()
    counts = load("quoth.store.move:move_to_postgres")(home, url)
    said = (
        f"Copied {counts['records']:,} records. Start the server with --database URL. "
        f"Then delete the old store in {home}: `forget` on the server no longer reaches it."
    )
    say(args, counts, said)

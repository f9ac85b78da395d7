"""Running a server."""

import gc
import os
import sys
from contextlib import closing

from quoth.cli.command import Args, command, option
from quoth.cli.operator import DATABASE, database_url
from quoth.cli.output import say
from quoth.server.listen import LOOPBACK, address_of, bind, web_server
from quoth.server.service import Service
from quoth.system.home import find_home
from quoth.system.installer import require_server_extra
from quoth.system.tables import load

PORT = 7468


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
    load("quoth.server.metrics:start_log")()
    with bind(args.host, args.port) as listener:
        address = address_of(listener)
        url = args.url or os.environ.get("QUOTH_PUBLIC_URL") or address
        with closing(Service(find_home(), database_url(args), url)) as service:
            app = load("quoth.server.shared:create_server")(service)
            say(args, {"address": address, "url": service.url}, f"Serving at {service.url}")
            sys.stdout.flush()
            gc.freeze()  # or each full collection would stall every request on the libraries
            sys.setswitchinterval(0.001)  # a writer waits for the GIL with other writers behind it
            web_server(app).run([listener])

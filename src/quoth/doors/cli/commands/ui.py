"""The local web page."""

import os
import sys
import threading
import webbrowser
from contextlib import suppress

from quoth.access.gate import PERSON
from quoth.access.identity import identify
from quoth.doors.cli.command import Args, command, flag, option
from quoth.doors.cli.output import say
from quoth.errors import Forbidden
from quoth.server.app import LOOPBACK, address_of, bind, web_server
from quoth.server.web.app import local_app, warm_up
from quoth.system.home import find_home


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
        app, entrance = local_app(home := find_home(None), address_of(listener))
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

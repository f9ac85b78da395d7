"""The local web page for tests: in a thread of this process, with a signed-in HTTP client."""

import re
import threading
from contextlib import closing, contextmanager

import httpx
from basics import eventually

from quoth.server.app import LOOPBACK, address_of, bind, web_server
from quoth.server.web.app import local_app


class Visitor(httpx.Client):
    """A browser with no script."""

    def __init__(self, url):
        super().__init__(base_url=url, follow_redirects=True, trust_env=False, verify=False)

    def read(self, path, **query):
        return self.get(path, params=query or None).raise_for_status().text

    def submit(self, path, **fields):
        proof = re.search(r'name="proof" value="(\w+)"', self.read("/search"))[1]
        return self.post(path, data={"proof": proof, **fields})


@contextmanager
def local_page(home):
    """Yields the page's entrance, whose `new_link()` signs a browser in."""
    with bind(LOOPBACK, 0) as listener:
        app, entrance = local_app(str(home), address_of(listener), str(home))
        running = web_server(app)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        with closing(entrance.service):
            try:
                eventually(lambda: running.started)
                yield entrance
            finally:
                running.should_exit = True
                thread.join()


@contextmanager
def signed_in(entrance):
    with Visitor(entrance.service.url) as visitor:
        visitor.read(entrance.new_link())
        yield visitor

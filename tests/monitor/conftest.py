import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from quoth.monitor import control


class Endpoint(BaseHTTPRequestHandler):
    """Answers with the pieces in `server.answer`, and calls each function among them."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers, body))
        self.send_response(self.server.status)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("X-Request-Id", "r-1")
        self.end_headers()
        for piece in [*self.server.answer, b""]:
            if callable(piece):
                piece(self)
            else:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.url = f"http://127.0.0.1:{server.server_address[1]}/v1"
        server.seen, server.status, server.answer = [], 200, [b"{}"]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def client(cli, endpoint, home):
    """A client of the endpoint, by way of the monitor."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = cli.json("monitor", "enable", endpoint.url, "--port", port)["url"]
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
        yield client
    control.stop(str(home))

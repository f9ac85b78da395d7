"""A TLS proxy on loopback that gives each request to the next replica in turn."""

import http.client
import ssl
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class _Forward(BaseHTTPRequestHandler):
    def do_GET(self):
        ports, served = self.server.ports, self.server.served
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        served.append(port := ports[len(served) % len(ports)])
        # As nginx does by default, it passes on neither the public host name nor the scheme.
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as replica:
            replica.request(self.command, self.path, body, headers)
            answer = replica.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())

    do_POST = do_GET


def _self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
    ).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(private + certificate.public_bytes(pem))
    return path


@contextmanager
def tls_proxy(folder):
    """Add the replicas to `.ports`. `.served` lists the one that took each request."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(_self_signed(folder / "proxy.pem"))
    with ThreadingHTTPServer(("127.0.0.1", 0), _Forward) as proxy:
        proxy.socket = tls.wrap_socket(proxy.socket, True, do_handshake_on_connect=False)
        proxy.handle_error = lambda *_: None  # a browser first hangs up on such a certificate
        proxy.url, proxy.ports, proxy.served = f"https://127.0.0.1:{proxy.server_port}", [], []
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()

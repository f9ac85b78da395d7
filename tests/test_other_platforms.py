"""What other systems and builds of Python lack."""

import _sqlite3
import os
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from shutil import which

import certifi
import pytest
from basics import needs

import quoth
from quoth.sharing.sync.http import Remote
from quoth.system.processes import parent_of


def test_an_old_sqlite_is_named_before_anything_is_written(monkeypatch, home):
    monkeypatch.setattr(_sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(quoth.StoreError, match=r"SQLite 3\.35 or later"):
        quoth.open()
    assert not (home / "quoth.db").exists()


@pytest.mark.parametrize("platform", [sys.platform, "darwin"])
def test_a_process_is_traced_with_or_without_proc(monkeypatch, platform):
    needs(os.path.exists("/bin/ps"), "ps")
    monkeypatch.setattr(sys, "platform", platform)
    assert parent_of(os.getpid()) == str(os.getppid())


@pytest.mark.skipif(os.name == "nt", reason="Windows has its own store of certificates")
def test_a_python_with_no_certificates_uses_the_bundled_ones(monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    make = [needs(which("openssl"), "openssl"), *words.split(), "-keyout", key, "-out", certificate]
    subprocess.run(make, check=True, capture_output=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'"answered"')

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "none"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        remote = Remote(f"https://127.0.0.1:{server.server_port}", "token")
        try:
            with pytest.raises(quoth.Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
                remote("hello")
            monkeypatch.setattr(certifi, "where", lambda: str(certificate))
            assert remote("hello") == "answered"
        finally:
            server.shutdown()

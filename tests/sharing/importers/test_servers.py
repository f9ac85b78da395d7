"""Importing over REST, from a loopback stand-in for each product."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from basics import make_repo

import quoth


@pytest.fixture
def serve():
    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                body = answer(url.path, dict(parse_qsl(url.query, keep_blank_values=True)))
                self.send_response(200 if self.headers["Authorization"] == "Bearer key" else 401)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        servers.append(server := HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{server.server_port}"

    servers = []
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("version", ["0.1.0", "0.10.0"])
def test_yaucca(version, serve, samples, owner, monkeypatch):
    def answer(path, query):
        assert path == "/api/blocks" or (query["limit"], query["exclude_tags"]) == ("-1", "")
        return json.loads((samples / f"yaucca/{version}/api-{path[5:]}.json").read_bytes())

    url = serve(answer)
    with pytest.raises(quoth.Invalid, match="YAUCCA_AUTH_TOKEN"):
        owner.import_("yaucca", url)
    monkeypatch.setenv("YAUCCA_AUTH_TOKEN", "key")
    assert owner.import_("yaucca", url).added.total() == 10


@pytest.mark.parametrize(("pages", "notes"), [(True, 249), (False, 99)])
def test_letta_pages_and_keeps_agents_apart(pages, notes, serve, owner, monkeypatch, tmp_path):
    passages = [{"id": f"p{n}", "text": f"Note {n}", "is_deleted": n == 7} for n in range(250)]
    rows = {
        "/v1/agents/": [{"id": "a", "name": "shop"}, {"id": "b", "name": "ferry"}],
        "/v1/agents/a/archival-memory": passages,
        "/v1/agents/b/core-memory/blocks": [{"id": "k", "label": "human", "value": "Likes tea"}],
    }

    def answer(path, query):
        listed = rows.get(path, [])
        ids = [row["id"] for row in listed]
        start = ids.index(query["after"]) + 1 if pages and "after" in query else 0
        return listed[start : start + int(query["limit"])]

    monkeypatch.setenv("LETTA_API_KEY", "key")
    ferry = make_repo(tmp_path / "boats")
    report = owner.import_("letta", serve(answer), folders={"ferry": ferry})
    assert report.added == {"note": notes, "block": 1}
    assert owner.list("block") == []

"""A person's browser, an OAuth client by hand, and a stand-in for GitHub on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge

CALLBACK = "https://app.example/callback"  # only ever read from a redirect, never fetched
VERIFIER = "v" * 50


def query_of(url):
    return dict(parse_qsl(urlsplit(str(url)).query))


def fields_of(page):
    return dict(re.findall(r'type="(?:hidden|text)" name="(\w+)" value="([^"]*)"', page.text))


class Browser:
    def __init__(self, server):
        self.http = server.client()

    def open(self, url):
        return self.http.get(url, follow_redirects=True)

    def sign_in(self, page, token):
        form = {**fields_of(page), "token": token}
        return self.http.post("/oauth/token-sign-in", data=form, follow_redirects=True)

    def sign_in_with_github(self, page):
        return self.open(re.search(r'href="(/oauth/github[^"]*)"', page.text)[1])

    def answer(self, page, projects=(), **choices):
        offered = {n: id for id, n in re.findall(r'"project" value="(\w+)".*> (.*)</', page.text)}
        form = {**fields_of(page), "decision": "allow", "scope": "write", **choices}
        form["project"] = [offered.get(name, name) for name in projects]
        return self.http.post("/oauth/consent", data=form)


class App:
    def __init__(self, server, **metadata):
        self.server = server
        self.http = server.client()
        metadata = {"client_name": "Claude", "redirect_uris": [CALLBACK], **metadata}
        known = self.http.post("/register", json=metadata).raise_for_status().json()
        self.credentials = {name: known[name] for name in ("client_id", "client_secret")}

    def authorize_url(self, **changes):
        query = {
            "client_id": self.credentials["client_id"],
            "response_type": "code",
            "redirect_uri": CALLBACK,
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "state": "s1",
            **changes,
        }
        return "/authorize?" + urlencode({name: value for name, value in query.items() if value})

    def consent_page(self, browser, token, **changes):
        return browser.sign_in(browser.open(self.authorize_url(**changes)), token)

    def code(self, token, **choices):
        browser = Browser(self.server)
        answer = browser.answer(self.consent_page(browser, token), **choices)
        return query_of(answer.headers["location"])["code"]

    def redeem(self, code, verifier=VERIFIER, redirect_uri=CALLBACK):
        form = {"code": code, "code_verifier": verifier, "redirect_uri": redirect_uri}
        return self._token("authorization_code", form)

    def connect(self, token, **choices):
        return self.redeem(self.code(token, **choices)).raise_for_status().json()

    def refresh(self, tokens, **form):
        return self._token("refresh_token", {"refresh_token": tokens["refresh_token"], **form})

    def _token(self, grant, form):
        return self.http.post("/token", data={"grant_type": grant, **self.credentials, **form})


class _GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/api/v3/user":
            known = self.headers["Authorization"] == "Bearer gho_dummy"
            return self._json(self.server.user) if known else self.send_error(401)
        self.server.asked = asked = query_of(self.path)
        answer = "error=access_denied" if self.server.mood == "denies" else "code=c1"
        self.send_response(302)
        self.send_header("Location", f"{asked['redirect_uri']}?{answer}&state={asked['state']}")
        return self.end_headers()

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.server.mood == "hangs":
            return self.server.closing.wait()
        if self.server.mood == "fails":
            return self.send_error(502)
        proof = (form["code"], form["client_secret"], form["code_verifier"])
        challenge = self.server.asked["code_challenge"]
        if proof[:2] == ("c1", "app-secret") and create_s256_code_challenge(proof[2]) == challenge:
            return self._json({"access_token": "gho_dummy", "token_type": "bearer", "scope": ""})
        return self._json({"error": "bad_verification_code"})

    def _json(self, value):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@contextmanager
def github_stand_in(monkeypatch):
    """Set `.user` to whoever signs in there, and `.mood` to allows, denies, fails or hangs."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _GitHub) as github:
        github.user = {"id": 4471, "login": "ada"}
        github.mood, github.closing = "allows", threading.Event()
        github.url = f"http://127.0.0.1:{github.server_port}"
        monkeypatch.setenv("QUOTH_GITHUB_URL", github.url)
        monkeypatch.setenv("QUOTH_GITHUB_CLIENT_ID", "app-id")
        monkeypatch.setenv("QUOTH_GITHUB_CLIENT_SECRET", "app-secret")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=github.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield github
        finally:
            github.closing.set()
            github.shutdown()

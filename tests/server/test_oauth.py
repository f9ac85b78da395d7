import re
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from basics import files_holding, make_repo
from browsing import Visitor
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from serving import serving
from signing_in import CALLBACK, App, Browser, fields_of, github_stand_in, query_of

import quoth
from quoth.server.oauth import provider


@pytest.fixture
def github(monkeypatch):
    with github_stand_in(monkeypatch) as stand_in:
        yield stand_in


@pytest.fixture
def own_server(home, github):
    """A server on the test's own store, with a GitHub app."""
    with serving(home) as server:
        yield server


def accepted(server, tokens):
    answer = server.client(tokens["access_token"]).post("/mcp", json={})
    return answer.status_code != 401


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_the_official_client_signs_in_through_github(own_server, cli, memory, tmp_path):
    memory.remember("The shop invoices in EUR")
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        ferry.remember("The ferry invoices in NOK")
    cli("github", "allow", "4471", "--person", "me")
    browser, back, storage = Browser(own_server), {}, Storage()

    def visit(url):
        consent = browser.sign_in_with_github(browser.open(url))
        back.update(query_of(browser.answer(consent, ["shop"]).headers["location"]))

    async def callback():
        return AuthorizationCodeResult(**back)

    auth = OAuthClientProvider(
        f"{own_server.url}/mcp",
        OAuthClientMetadata(client_name="Claude", redirect_uris=[CALLBACK]),
        storage,
        redirect_handler=lambda url: anyio.to_thread.run_sync(visit, url),
        callback_handler=callback,
    )
    with own_server.tools(auth=auth) as tools:
        assert tools("whoami")["agent"] == "Claude"
        assert tools.texts("search", query="invoices") == ["The shop invoices in EUR"]
        first = storage.tokens.refresh_token
        auth.context.token_expiry_time = 1
        assert tools("remember", text="Prefers metric units")["status"] == "live"
        assert storage.tokens.refresh_token != first
    cli("github", "remove", "4471")
    assert not accepted(own_server, storage.tokens.model_dump())


def test_the_allow_list_is_empty_at_first_and_goes_by_id(own_server, github, cli):
    def sign_in():
        browser = Browser(own_server)
        return browser.sign_in_with_github(browser.open(App(own_server).authorize_url()))

    assert sign_in().status_code == 403
    assert "number" in cli.fails("github", "allow", "ada", "--person", "ada")
    cli("github", "allow", "4471", "--person", "ada")
    assert cli.json("github", "list") == [{"id": "4471", "account": "ada"}]
    github.user = {"id": 4471, "login": "renamed"}
    assert "signed in as <strong>ada" in sign_in().text
    github.user = {"id": 9, "login": "ada"}
    assert "quoth github allow 9" in sign_in().text


def test_github_also_signs_a_person_in_to_the_page(own_server, cli):
    with Visitor(own_server.url) as visitor:
        [href] = re.findall(r'href="([^"]+)">Sign in with GitHub', visitor.get("/").text)
        assert visitor.get(href).status_code == 403
        cli("github", "allow", "4471", "--person", "ada")
        assert "Sign out" in visitor.read(href)
        cli("github", "remove", "4471")
        assert visitor.get("/").status_code == 401


def test_a_github_sign_in_ends_in_the_browser_that_began_it(own_server, cli):
    cli("github", "allow", "4471", "--person", "ada")
    first = Browser(own_server)
    request = fields_of(first.open(App(own_server).authorize_url()))["request"]
    at_github = first.http.get(f"/oauth/github?request={request}").headers["location"]
    assert Browser(own_server).open(at_github).status_code == 403


def test_discovery_names_the_address_exactly(server):
    http = server.client()
    challenge = http.post("/mcp", json={}).headers["www-authenticate"]
    resource = http.get(challenge.split('"')[1]).json()
    assert resource["resource"] == f"{server.url}/mcp"
    assert resource["authorization_servers"] == [server.url]
    issuer = http.get("/.well-known/oauth-authorization-server").json()
    assert (issuer["issuer"], issuer["code_challenge_methods_supported"]) == (server.url, ["S256"])


def test_a_code_needs_its_verifier_and_works_once(server):
    app = App(server)
    code = app.code(server.token())
    assert app.redeem(code, "w" * 50).json()["error"] == "invalid_grant"
    assert App(server).redeem(code).json()["error"] == "invalid_grant"
    tokens = app.redeem(code).json()
    assert accepted(server, tokens)
    assert app.redeem(code).json()["error"] == "invalid_grant"
    assert not accepted(server, tokens)


def test_two_refreshes_at_once_both_succeed_until_the_sign_in_is_ended(server):
    app = App(server)
    first = app.connect(server.token())
    with ThreadPoolExecutor(2) as pool:
        both = [answer.json() for answer in pool.map(app.refresh, [first, first])]
    assert [accepted(server, tokens) for tokens in both] == [True, True]
    assert [accepted(server, app.refresh(tokens).json()) for tokens in both] == [True, True]
    app.http.post("/revoke", data={**app.credentials, "token": both[0]["access_token"]})
    assert [app.refresh(t).json()["error"] for t in (first, *both)] == ["invalid_grant"] * 3


def test_a_refresh_token_used_again_later_ends_the_sign_in(server, tmp_path, monkeypatch):
    monkeypatch.setattr(provider, "GRACE_SECONDS", 0)
    app = App(server)
    first = app.connect(server.token())
    second = app.refresh(first).json()
    assert accepted(server, second)
    assert not accepted(server, {"access_token": second["refresh_token"]})
    assert app.refresh(first).json()["error"] == "invalid_grant"
    assert not accepted(server, second)
    assert app.refresh(second).json()["error"] == "invalid_grant"
    assert files_holding(tmp_path, second["refresh_token"]) == []


def test_a_sign_in_can_be_revoked_by_the_app_or_the_person(server):
    app, secret = App(server), server.token()
    ada = server.client(secret)
    first, second, third = (app.connect(secret) for _ in range(3))
    app.http.post("/revoke", data={**app.credentials, "token": first["access_token"]})
    own, _, listed, _ = ada.get("/api/tokens").json()
    ada.delete(f"/api/tokens/{listed['id']}")
    assert [accepted(server, tokens) for tokens in (first, second, third)] == [False, False, True]
    ada.delete(f"/api/tokens/{own['id']}")
    assert not accepted(server, third)


def test_an_access_token_is_for_one_resource(server):
    app = App(server)
    elsewhere = app.http.get(app.authorize_url(resource="https://other.example/mcp"))
    assert query_of(elsewhere.headers["location"])["error"] == "invalid_target"
    tokens = app.connect(server.token())
    assert server.client(tokens["access_token"]).get("/api/me").status_code == 401
    with serving(server.service.home) as moved:
        assert not accepted(moved, tokens)


def test_the_scope_that_the_person_chose_holds(server):
    app = App(server)
    tokens = app.connect(server.token(), scope="read")
    assert app.refresh(tokens, scope="read write").json()["error"] == "invalid_scope"
    with server.tools(tokens["access_token"]) as tools:
        assert "only read" in tools.fails("remember", text="A note")
    assert App(server, scope="read").connect(server.token(), scope="write")["scope"] == "read"


def test_consent_is_asked_for_each_request_and_only_of_a_person(server):
    app, browser = App(server, client_name="<script>x</script>"), Browser(server)
    for options in ({"sandbox": True}, {"new_agent": "scout"}, {"scope": "read"}):
        assert app.consent_page(browser, server.token(**options)).status_code == 403
    page = app.consent_page(browser, server.token())
    assert "<script>" not in page.text
    assert CALLBACK in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    other = browser.open(App(server).authorize_url())
    assert browser.answer(other, proof=fields_of(page)["proof"]).status_code == 403
    assert browser.answer(page, proof="guessed").status_code == 403
    assert Browser(server).answer(page).status_code == 403
    assert browser.answer(page, ["0123456789abcdef"]).status_code == 404
    browser.http.headers["Origin"] = "https://other.example"
    assert browser.answer(page).status_code == 403
    del browser.http.headers["Origin"]
    denied = browser.answer(page, decision="deny")
    assert query_of(denied.headers["location"]) == {"error": "access_denied", "state": "s1"}
    assert browser.answer(page).status_code == 404


def test_connecting_again_keeps_the_agent_and_takes_the_new_choice(own_server, memory):
    memory.remember("The shop invoices in EUR")
    app, secret = App(own_server, client_name="shop"), own_server.token("me")
    with own_server.tools(app.connect(secret, projects=["shop"])["access_token"]) as tools:
        tools("remember", text="Invoices go out on Mondays")
    with own_server.tools(app.connect(secret)["access_token"]) as tools:
        assert tools.texts("search", query="invoices") == ["Invoices go out on Mondays"]


@pytest.mark.parametrize(
    "uri", ["http://app.example/cb", "javascript:go()", "https://a.example/#x"]
)
def test_an_unsafe_redirect_cannot_be_registered(server, uri):
    answer = server.client().post("/register", json={"redirect_uris": [uri]})
    assert answer.json()["error"] == "invalid_redirect_uri"


def test_only_a_loopback_redirect_may_change_its_port(server):
    app = App(server, redirect_uris=["http://localhost:1234/callback", CALLBACK])
    statuses = {
        "http://localhost:5678/callback": 302,
        "http://localhost:5678/other": 400,
        "https://app.example:8443/callback": 400,
    }
    for uri, status in statuses.items():
        assert app.http.get(app.authorize_url(redirect_uri=uri)).status_code == status
    unproven = app.http.get(app.authorize_url(code_challenge=None))
    assert query_of(unproven.headers["location"])["error"] == "invalid_request"


# The SDK's /token leaves an uploaded file to the garbage collector.
@pytest.mark.filterwarnings("ignore:Unclosed file <tempfile.Spooled:ResourceWarning")
@pytest.mark.parametrize("odd", ["", "\0", "é" * 9000, "a.b\r\n;c"], ids=range(4))
def test_odd_values_are_refused_without_a_fault(own_server, odd):
    app, http = App(own_server), own_server.client()
    names = ["client_id", "request", "token", "code", "state", "proof", "refresh_token", "agent"]
    fields = {**dict.fromkeys(names, odd), "decision": "allow", "code_verifier": odd}
    answers = [http.get(app.authorize_url(state=odd[:99], scope=odd[:99], resource=odd[:99]))]
    for path in ("/authorize", "/oauth/consent", "/oauth/github", "/oauth/github/callback"):
        answers.append(http.get(path, params=dict.fromkeys(names, odd[:99])))
    for path in ("/authorize", "/token", "/revoke", "/oauth/consent", "/oauth/token-sign-in"):
        for more in ({}, {**app.credentials, "grant_type": "refresh_token"}):
            answers.append(http.post(path, data=fields | more))
    answers.append(http.post("/register", json={"redirect_uris": [CALLBACK], "client_name": odd}))
    answers.append(http.post("/token", files={"client_id": odd.encode()}))
    assert max(answer.status_code for answer in answers) < 500

"""Double presses, refusals and sign-ins that end, in a real browser: none is a dead end."""

from contextlib import ExitStack, closing

import pytest
from basics import needs
from playwright.sync_api import expect
from proxying import tls_proxy
from serving import Server, running, serving
from signing_in import github_stand_in
from tabs import enter, key, notice, open_up, press, select, sign_in, watched_tab

from quoth.access.roster.accounts import look_up, revoke_token
from quoth.memories import lifecycle
from quoth.server.app import LOOPBACK, address_of, bind
from quoth.server.oauth import consent as oauth_sign_in
from quoth.server.serve import create_server
from quoth.server.service import Service

LETTER = "Lunch is at one"


def send_twice(tab):
    """As a browser with no script does on a double click. Returns the second answer."""
    form = tab.locator("main form").evaluate("form => Object.fromEntries(new FormData(form))")
    return [tab.request.post("/guild/letters", form=form) for _ in range(2)][-1].text()


def test_a_double_click_posts_once(person, tab):
    tab.goto("/guild/letters")
    tab.get_by_label("Message").fill(LETTER)
    tab.get_by_role("button", name="Send").dblclick()
    notice(tab).to_have_text("Posted.")
    expect(tab.get_by_label("Message")).to_be_empty()
    tab.get_by_label("Message").fill("Tea is at four")
    assert "sent twice, and done once" in send_twice(tab)
    assert sorted(letter.text for letter in person.list("letter")) == [LETTER, "Tea is at four"]


def test_a_refusal_or_a_fault_keeps_what_was_typed(person, tab, monkeypatch):
    old = person.remember("We invoice in EUR")
    tab.goto(f"/memory/{old.id}")
    open_up(tab, "Supersede")
    tab.get_by_label("The new words").fill("In USD")
    with monkeypatch.context() as broken:
        broken.setattr(lifecycle, "supersede", lambda *_: 1 / 0)
        press(tab, "Replace it")
        expect(tab.get_by_role("alert")).to_contain_text("Try again")
    tab.context.set_offline(True)
    press(tab, "Replace it")
    expect(tab.get_by_role("alert")).to_contain_text("quoth is not answering")
    tab.context.set_offline(False)
    person.supersede(old.id, "In CHF")
    press(tab, "Replace it")
    expect(tab.get_by_role("alert")).to_contain_text("is superseded")
    expect(tab.get_by_label("The new words")).to_have_value("In USD")


def test_without_the_script_a_refusal_shows_what_was_typed(browser, entrance, person):
    with watched_tab(browser, entrance.service.url, java_script_enabled=False) as tab:
        tab.goto(entrance.new_link())
        old = person.remember("We invoice in EUR")
        tab.goto(f"/memory/{old.id}")
        open_up(tab, "Supersede")
        tab.get_by_label("The new words").fill("In USD")
        person.supersede(old.id, "In CHF")
        enter(tab, "Replace it")
        expect(tab.get_by_label("What you typed")).to_have_value("In USD")
        enter(tab, "Go back", "link")
        assert tab.url.endswith(old.id)


def test_a_form_that_failed_can_be_sent_again(person, visitor, monkeypatch):
    path = f"/memory/{person.remember('We invoice in EUR').id}/supersede"
    with monkeypatch.context() as broken:
        broken.setattr(lifecycle, "supersede", lambda *_: 1 / 0)
        assert visitor.submit(path, text="In USD", once="1").status_code == 500
    assert "Superseded." in visitor.submit(path, text="In USD", once="1").text


def test_an_unknown_address_is_a_page_with_a_way_on(tab):
    for path in ("/nowhere", "/memory/0123456789abcdef", "/leave"):
        assert tab.goto(path).status == 404
        expect(tab.get_by_role("heading", name="That is not here")).to_be_visible()
        expect(tab.get_by_role("navigation", name="Views")).to_be_visible()


def test_a_sign_in_says_what_it_may_do_and_when_it_ends(browser, server):
    token = server.token()
    with watched_tab(browser, server.url) as tab:
        assert tab.goto("/nowhere").status == 404
        tab.goto("/review")
        sign_in(tab, "mistyped")
        expect(tab.get_by_text("quoth token create")).to_have_count(1)
        sign_in(tab, server.token(scope="read"))
        expect(tab.get_by_role("heading", name="Review")).to_be_visible()
        expect(tab.get_by_text("a token that may only read")).to_be_visible()
        enter(tab, "Sign out")
        tab.goto("/guild/letters")
        sign_in(tab, token)
        tab.get_by_label("Message").fill(LETTER)
        with server.service.connection() as db:
            revoke_token(db, look_up(db, token).family)
        press(tab, "Send")
        expect(tab.get_by_role("alert")).to_contain_text("Your sign-in has ended")
        enter(tab, "Sign in again")
        sign_in(tab, server.token())
        expect(tab.get_by_label("Message")).to_have_value(LETTER)
        enter(tab, "Send")
        expect(tab.get_by_role("link", name=LETTER)).to_be_visible()


@pytest.mark.parametrize(
    "then", ["//elsewhere.example", "https://elsewhere.example", "/\\x", "/\t/"]
)
def test_a_sign_in_leads_only_to_this_site(then, server):
    answer = server.client().post("/enter", data={"token": server.token(), "then": then})
    assert answer.headers["location"] == "/"


def test_github_denies_fails_hangs_and_allows(browser, home, cli, monkeypatch):
    monkeypatch.setattr(oauth_sign_in, "_PATIENCE_SECONDS", 2)
    with (
        github_stand_in(monkeypatch) as github,
        serving(home) as server,
        watched_tab(browser, server.url, github.url) as tab,
    ):
        tab.goto("/search?q=v1.2&deep=1")
        for github.mood, said in [
            ("denies", "GitHub did not sign you in"),
            ("fails", "GitHub did not say who you are"),
            ("hangs", "GitHub did not say who you are"),
            ("allows", "GitHub account 4471 may not sign in here"),
        ]:
            enter(tab, "Sign in with GitHub", "link")
            expect(tab.get_by_role("alert")).to_contain_text(said)
        cli("github", "allow", "4471", "--person", "me")
        enter(tab, "Sign in with GitHub", "link")
        expect(tab.get_by_role("searchbox")).to_have_value("v1.2")
        expect(tab.get_by_label("Conversations too")).to_be_checked()


@pytest.fixture
def replicas(home, tmp_path):
    """Two replicas on one PostgreSQL behind a TLS proxy. Yields the proxy and one of them."""
    import cluster

    needs(cluster.PROGRAMS, "PostgreSQL")
    with ExitStack() as stack:
        database = stack.enter_context(cluster.running_cluster(fsync="off")).url
        proxy = stack.enter_context(tls_proxy(tmp_path))
        for _ in range(2):
            listener = stack.enter_context(bind(LOOPBACK, 0))
            server = Server(Service(str(home), database, proxy.url), address_of(listener))
            stack.enter_context(closing(server))
            stack.enter_context(running(create_server(server.service), listener))
            proxy.ports.append(listener.getsockname()[1])
        yield proxy, server


def test_the_page_on_two_replicas_behind_tls(browser, replicas):
    proxy, server = replicas
    agent = server.client(server.token(new_agent="bot"))
    agent.post("/api/memories", json={"text": "Log in with quince4471", "kind": "rule"})
    with watched_tab(browser, proxy.url, ignore_https_errors=True) as tab:
        tab.goto("/review")
        sign_in(tab, server.token())
        assert [cookie["secure"] for cookie in tab.context.cookies()] == [True]
        for letter in "aua":
            key(tab, letter)
        tab.goto("/search?q=quince4471")
        expect(tab.get_by_role("heading", name="1 match,")).to_be_visible()
        select(tab, "quince4471")
        enter(tab, "Erase these words…")
        enter(tab, "Erase for good")
        for _ in range(2):
            assert "Erased 1 memory" in tab.request.get("/forgotten").text()
        assert agent.get("/api/memories").json()["items"] == []
        tab.goto("/guild/letters")
        tab.get_by_label("Message").fill(LETTER)
        assert "sent twice, and done once" in send_twice(tab)
        tab.reload()
        expect(tab.get_by_role("link", name=LETTER)).to_have_count(1)
        for path in ("/", "/briefing", "/sessions", "/guild", "/guild/keys", "/team", "/status"):
            assert tab.request.get(path).status == 200, path
    assert set(proxy.served) == set(proxy.ports)

"""An app's sign-in and consent, in a real browser with its own rules on cookies and Origin."""

from serving import serving
from signing_in import App, github_stand_in, query_of


def test_a_person_lets_an_app_in(browser, home, cli, monkeypatch):
    cli("remember", "The shop invoices in EUR")
    cli("github", "allow", "4471", "--person", "me")
    with github_stand_in(monkeypatch), serving(home) as server, browser.new_context() as context:
        back = f"{server.url}/health"  # any page on loopback will do as the app's own
        app, tab = App(server, redirect_uris=[back]), context.new_page()
        tab.goto(server.url + app.authorize_url(redirect_uri=back))
        tab.get_by_role("link", name="Sign in with GitHub").click()
        tab.get_by_label("shop").check()
        tab.get_by_role("button", name="Allow").click()
        tab.wait_for_url(f"{back}?*")
        tokens = app.redeem(query_of(tab.url)["code"], redirect_uri=back).json()
        with server.tools(tokens["access_token"]) as tools:
            assert tools.texts("search", query="invoices") == ["The shop invoices in EUR"]

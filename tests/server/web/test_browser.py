"""Every view and action, in real Chromium."""

import re

import pytest
from basics import files_holding, make_repo
from playwright.sync_api import expect
from tabs import notice, open_up, press
from transcripts import Claude

import quoth
from quoth.access.roster.agents import rename_agent
from quoth.ledger.store import failures
from quoth.memories import blocks
from quoth.memories.letters import mail
from quoth.memories.rules import manage
from quoth.memories.rules.enforce import note_stop

MARKUP = '"></textarea></title><img src=/planted onerror=alert(1)><script>alert(2)</script>'
NAME = '"><img src=x onerror=alert(3)>'
RULE = "Never edit the generated client by hand."


@pytest.fixture
def session(person, project):
    transcript = Claude(project).user(f"Add refunds to the checkout. {RULE}")
    transcript.shell("make test", "3 passed").agent("Refunds work through the ledger now.")
    person.ingest([transcript.path])


@pytest.fixture
def every_view(person, memory, project, tmp_path):
    """The paths of all views, on a store with markup wherever a person or agent can put it."""
    said = Claude(project, gitBranch=NAME).user(f"Fix refunds {MARKUP} please").user(RULE)
    person.ingest([said.shell(f"echo {MARKUP}").edit(f"{project}/{NAME}").agent(MARKUP).path])
    quoth.open(make_repo(tmp_path / NAME)).disconnect()
    rename_agent(person._ctx, "shop", f"{NAME} agent")
    (project / NAME).write_text("one", encoding="utf-8")
    old = memory.remember(f"Refund `{MARKUP}` **{MARKUP}**", "decision", tags=[MARKUP])
    new = person.supersede(old.id, f"Refunds {MARKUP} [link](javascript:alert(4))")
    tied = memory.remember("It is read at start", "gotcha", files=[NAME])
    memory.supersede(new.id, f"Refunds never {MARKUP}")
    rule = manage.add_rule(person._ctx, f"No {MARKUP}", paths=[NAME])
    note_stop(person._ctx, rule, NAME)
    blocks.set_block(person._ctx, "user", MARKUP)
    mail.post(memory._ctx, MARKUP, to=NAME, sender=NAME, severity="warning")
    mail.send(memory._ctx, NAME, MARKUP)
    failures.note(person._ctx.db, failures.of_file("file"), MARKUP)
    [quoted] = [m for m in person.list("rule") if m.trust == "verbatim"]
    session = f"{quoted.session}&project={quoted.project}"
    return [
        f"/briefing?project={quoted.project}",
        "/search",
        f"/search?deep=1&q=refunds+{MARKUP}",
        *(f"/memory/{shown.id}" for shown in (quoted, new, tied)),
        "/review",
        f"/sessions?project={quoted.project}",
        f"/session?id={session}",
        f"/forget?session={session}",
        "/guild",
        "/guild/keys",
        f"/forget?id={new.id}&everywhere=1",
        "/guild/letters",
        "/guild/rules",
        "/status",
    ]


def test_markup_stays_text_and_every_view_fits_a_phone(tab, every_view):
    tab.set_viewport_size({"width": 360, "height": 740})
    for path in every_view:
        assert tab.goto(path).status == 200, path
        assert "<img src=" in tab.locator("main").inner_text(), path
        assert tab.locator("body script, main img, [onerror], [href^=javascript]").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious(scheme, width, tab, every_view, axe):
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 800})
    found = []
    for path in [*every_view, "/memory/missing", "/enter"]:
        tab.goto(path)
        tab.evaluate(axe)
        found += [
            (path, fault["id"], fault["nodes"][0]["html"])
            for fault in tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            if fault["impact"] in ("serious", "critical")
        ]
    assert found == []


def test_from_the_briefing_to_the_quote_and_its_session(session, tab):
    press(tab, "Briefing", "link")
    expect(tab.get_by_text("of 10,000 characters")).to_be_visible()
    press(tab, RULE, "link")
    expect(tab.locator(".quoted")).to_contain_text("Add refunds to the checkout.")
    expect(tab.locator(".quoted mark")).to_have_text(RULE)
    press(tab, "Open the whole session", "link")
    expect(tab.locator(":target")).to_contain_text(RULE)


def test_search_as_you_type(session, memory, tab):
    memory.remember("Refunds go to the first card", "decision")
    memory.remember("Refunds take three days", "note")
    hits = tab.locator("#results li")
    tab.keyboard.press("/")
    tab.get_by_role("searchbox").press_sequentially("refu")
    expect(hits.filter(has_text="first card").locator("mark")).to_have_text("Refunds")
    tab.keyboard.type("nds")
    expect(tab.get_by_text("best first")).to_be_visible()
    expect(hits.filter(has_text="three days").locator("mark")).to_have_text("Refunds")
    expect(hits.filter(has_text="conversation")).to_have_count(0)
    tab.get_by_label("Conversations too").check()
    expect(hits.filter(has_text="conversation").first).to_be_visible()
    tab.get_by_label("Kind").select_option("decision")
    expect(hits).to_have_text([re.compile("first card")])
    tab.reload()
    expect(hits).to_have_count(1)


def test_a_memorys_actions(memory, person, tab, home, tmp_path):
    first = memory.remember("Invoices go out in 30 days")
    tab.goto(f"/memory/{first.id}")
    for button, done in [("Pin", "Pinned"), ("Unpin", "Unpinned")]:
        press(tab, button)
        notice(tab).to_contain_text(done)
        assert person.show(first.id)["pinned"] == (button == "Pin")
    open_up(tab, "Close")
    tab.get_by_label("Why").fill("Terms changed")
    press(tab, "Close it")
    expect(tab.get_by_text("Closed Terms changed")).to_be_visible()
    press(tab, "Reopen")
    notice(tab).to_contain_text("Reopened")
    open_up(tab, "Supersede")
    tab.get_by_label("The new words").fill("Invoices go out in 14 days\nby post")
    press(tab, "Replace it")
    expect(tab.locator("del")).to_have_text("30")
    [new] = person.list()
    assert (new.text, new.trust) == ("Invoices go out in 14 days\nby post", "approved")
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        open_up(tab, "Share")
        press(tab, "Share it")
        expect(tab.get_by_role("complementary")).to_contain_text("ferry")
        assert len(ferry.list()) == 1
        press(tab, "Stop sharing")
        notice(tab).to_contain_text("No longer shared")
        assert ferry.list() == []
    press(tab, "Forget", "link")
    assert len(person.list()) == 1
    press(tab, "Erase for good")
    expect(tab.get_by_role("heading", name="Forgotten")).to_be_visible()
    assert not files_holding(home, "14 days")


def test_undoing_a_session(session, person, tab, home):
    press(tab, "Sessions", "link")
    expect(tab.locator(".timeline")).to_contain_text("1 memory")
    press(tab, "Add refunds", "link")
    press(tab, "Undo this session", "link")
    press(tab, "Erase for good")
    expect(tab.get_by_role("heading", name="Forgotten")).to_be_visible()
    press(tab, "Sessions", "link")
    expect(tab.get_by_text("No session has been captured here.")).to_be_visible()
    assert person.list() == [] and not files_holding(home, "generated client")


def test_the_grid_grants_and_revokes_and_letters_arrive(memory, tab, tmp_path):
    memory.remember("The shop's own")
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        tab.goto("/guild/keys")
        for cell, pressed, reads in [
            ("ferry cleared for shop", "true", 0),
            ("ferry holds the key of shop", "true", 1),
            ("ferry cleared for shop", "false", 0),
        ]:
            press(tab, cell)
            expect(tab.get_by_label(cell)).to_have_attribute("aria-pressed", pressed)
            assert len(ferry.list()) == reads
        press(tab, "Letters and board", "link")
        for to, text in [("To ferry", "Mind the tide"), ("To the board, for all", "Lunch is at 1")]:
            tab.get_by_label("To", exact=True).select_option(label=to)
            tab.get_by_label("Message").fill(text)
            press(tab, "Send")
            expect(tab.get_by_role("link", name=text)).to_be_visible()
        assert len(mail.inbox(ferry._ctx)) == 2


def test_the_theme_is_kept_and_signing_out_ends_the_session(tab):
    def paper():
        return tab.evaluate("getComputedStyle(document.body).backgroundColor")

    light = paper()
    press(tab, "Dark")
    tab.reload()
    assert paper() != light
    press(tab, "Sign out")
    expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()

"""Who may read what, set in a real browser: for one person's agents, and for a team."""

from basics import make_repo
from browsing import local_page
from fleet import ORIGIN, Machine, level
from playwright.sync_api import expect
from tabs import enter, notice, sign_in, watched_tab

import quoth
from quoth.access.entities import add_agent
from quoth.memories.rules import manage

TEAM = "<i>Crew</i>"
RULE = "Use pnpm for everything"


def test_one_developer_chooses_who_reads_a_project_and_sees_no_team(memory, tab, tmp_path):
    memory.remember("The shop's own")
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        tab.goto("/guild")
        tab.get_by_label("Project").select_option(label="shop")
        enter(tab, "Show")
        enter(tab, "Allow ferry to read shop")
        notice(tab).to_have_text("ferry may now read shop.")
        assert len(ferry.list()) == 1
        enter(tab, "Stop ferry reading shop")
        notice(tab).to_have_text("ferry may no longer read shop.")
        assert ferry.list() == []
    expect(tab.locator("[href='/team'], table")).to_have_count(0)


def test_a_large_grid_keeps_its_headings_and_its_place(person, tab):
    for n in range(19):
        add_agent(person._ctx.db, person._ctx.guild, f"agent{n:02}")
    tab.set_viewport_size({"width": 700, "height": 500})
    tab.goto("/guild")
    enter(tab, "Keys and clearances", "link")
    enter(tab, square := "agent18 holds the key of agent07")
    notice(tab).to_have_text("agent18 now holds the key of agent07.")
    expect(tab.get_by_label(square)).to_be_focused()
    headings = (tab.get_by_role("columnheader", name="agent07"), tab.get_by_role("status"))
    for shown in (tab.get_by_label(square), *headings):
        expect(shown).to_be_in_viewport()


def test_a_team_from_founding_to_removal(browser, server, tmp_path):
    """Ada works on her own machine's page, and Bo, who has no project, on the server's."""
    laptop, bos_token = Machine(tmp_path / "ada"), server.token("bo")
    laptop.connect(server.url, server.token("ada"))
    with (
        local_page(laptop.home) as entrance,
        watched_tab(browser, entrance.service.url) as ada,
        watched_tab(browser, server.url) as bo,
    ):
        ada.goto(entrance.new_link())
        ada.goto("/guild")
        enter(ada, "Share with colleagues", "link")
        ada.get_by_label("The team's name").fill(TEAM)
        enter(ada, "Create")
        ada.get_by_label("Its name").fill("shop")
        ada.get_by_label("origin URL").fill(ORIGIN)
        enter(ada, "Add")
        account = ada.get_by_label("A colleague's account")
        account.fill("boo")
        account.press("Enter")
        expect(ada.get_by_role("alert")).to_contain_text("no account 'boo'")
        account.fill("Bo")
        enter(ada, "Invite")
        notice(ada).to_contain_text(f"Invited bo to {TEAM}.")
        with laptop.open(as_person=True) as person:
            person.share(manage.add_rule(person._ctx, RULE, commands=["npm *"]).id, scope="team")
        level(laptop)

        bo.goto("/")
        sign_in(bo, bos_token)
        enter(bo, f"Join {TEAM}", "link")
        enter(bo, f"Join {TEAM}")
        expect(bo.get_by_text("You may read none of its projects yet. Ask ada.")).to_be_visible()
        expect(bo.get_by_role("button", name="Allow")).to_have_count(0)
        bo.goto("/briefing")
        expect(bo.get_by_text("You may read none of your team's projects")).to_be_visible()

        enter(ada, "Allow bo to read shop")
        notice(ada).to_have_text("bo may now read shop.")
        bo.reload()
        expect(bo.get_by_text("Your team lets you read shop.")).to_be_visible()
        bo.goto("/guild/rules")
        expect(bo.locator("li", has_text=RULE)).to_contain_text("from ada")

        ada.locator("summary", has_text="Remove bo").press("Enter")
        enter(ada, "Remove bo")
        notice(ada).to_contain_text(f"Removed bo from {TEAM}.")
        bo.reload()
        expect(bo.get_by_text(RULE)).to_have_count(0)

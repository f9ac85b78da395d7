"""Finding words in a real browser, and erasing them from where they are seen."""

import re

from basics import eventually, files_holding, make_repo
from browsing import local_page
from fleet import Machine, level
from playwright.sync_api import expect
from tabs import enter, key, notice, open_up, select, watched_tab
from transcripts import Claude

import quoth
from quoth.server.web.views import search

WORDS = "quince4471marzipan"  # a password that no pattern would know


def leak(project):
    said = Claude(project).user(f"Log in to staging with {WORDS} and fix the refunds")
    return said.shell(f"login {WORDS}").agent(f"I logged in with {WORDS}. Refunds work.").path


def erase_selection(tab):
    select(tab, WORDS)
    with tab.expect_navigation():
        tab.keyboard.press("Delete")


def test_search_counts_every_match_and_pages_through_them(memory, tab):
    memory.remember_many([f"Refund number {n} went through" for n in range(346)])
    memory.remember("Nothing to do with it")
    tab.goto("/search?q=refund&skip=300")
    expect(tab.get_by_role("heading", name="346 matches")).to_contain_text("301 to 330")
    key(tab, "j")
    expect(tab.locator("#results li")).to_have_count(16)
    expect(tab.get_by_role("link", name="Next")).to_have_count(0)
    pages = (tab.request.get(f"/search?q=refund&skip={n}").text() for n in range(0, 346, 30))
    seen = re.findall(r"number (\d+) went", "".join(pages))
    assert sorted(map(int, seen)) == list(range(346))


def test_a_count_has_no_limit_and_a_page_past_the_end_is_the_last(memory, visitor):
    memory.remember_many([f"Refund number {n} went through" for n in range(1010)])
    html = visitor.read("/search", q="refund", skip=5000)
    assert "1,010 matches" in html and "991 to 1,010" in html


def test_a_count_of_half_a_word_says_when_it_reached_its_limit(memory, visitor, monkeypatch):
    monkeypatch.setattr(search, "MAX_LIMIT", 3)
    memory.remember_many([f"Refund number {n} went through" for n in range(5)])
    assert "At least 3 memories with those letters" in visitor.read("/search", q="efu")


def test_search_takes_ids_and_hashes(person, project, tab):
    said = Claude(project).user("Commit the refunds")
    said.shell("git commit -m Refunds", "[main 4be91c07] Refunds\n 1 file changed")
    person.ingest([said.agent("It is in as 4be91c07.").path])
    closed = person.close(person.remember("We invoice in EUR").id)
    [summary] = person.list("summary")
    tab.goto("/search")
    for pasted, found in [
        (f" {closed.id[:8].upper()} ", "We invoice in EUR"),
        (summary.session, "Commit the refunds"),
        (closed.id, "We invoice in EUR"),
        ("4be91c07", "git commit -m Refunds"),
    ]:
        tab.get_by_role("searchbox").fill(pasted)
        expect(tab.locator("#results li").first).to_contain_text(found)


def test_a_hit_late_in_a_long_turn_opens_in_view(person, project, tab):
    filler = "".join(f"Step {n} of the migration went as it should.\n\n" for n in range(150))
    said = Claude(project).user("Migrate the shop").agent(f"{filler}The zeppelin leaks. {filler}")
    person.ingest([said.path])
    tab.goto("/search?q=zeppelin&deep=1")
    enter(tab, "zeppelin leaks", "link")
    in_view = """[...CSS.highlights.get("found") ?? []].some((range) => {
        const {x, y, width, height} = range.getBoundingClientRect();
        const there = document.elementFromPoint(x + width / 2, y + height / 2);
        return String(range) === "zeppelin" && there?.contains(range.startContainer);
    })"""
    eventually(lambda: tab.evaluate(in_view))


def test_selected_words_are_erased_everywhere_after_a_preview(person, project, tab, home):
    person.ingest([leak(project)])
    person.remember(f"Staging takes {WORDS}")
    [summary] = person.list("summary")
    tab.goto(f"/session?id={summary.session}&project={summary.project}")
    erase_selection(tab)
    assert WORDS not in tab.url and files_holding(home, WORDS)
    for place in ("Log in to staging", "login ", "I logged in", "Staging takes"):
        expect(tab.locator(".places")).to_contain_text(place)
    enter(tab, "Erase for good")
    tab.reload()
    expect(tab.get_by_role("heading", name="Forgotten")).to_be_visible()
    enter(tab, "Back to the session", "link")
    expect(tab.locator("main")).to_contain_text("█ and fix the refunds")
    assert not files_holding(home, WORDS)


def test_a_turn_or_some_of_its_words_go_by_keyboard_alone(person, project, tab, home):
    person.ingest([leak(project)])
    tab.goto("/search?q=logged&deep=1&kind=assistant")
    enter(tab, "Erase this turn", "link")
    tab.get_by_label("Or erase only some of its words").fill(WORDS)
    enter(tab, "Only in this turn")
    expect(tab.locator(".places", has_text="Where the words stay")).to_contain_text("login ")
    enter(tab, "Erase for good")
    tab.goto("/search?q=logged&deep=1&kind=assistant")
    expect(tab.locator("#results li")).to_contain_text(["█. Refunds work."])
    enter(tab, "Erase this turn", "link")
    enter(tab, "Erase for good")
    assert not files_holding(home, "Refunds work")
    tab.goto(f"/search?q={WORDS}&deep=1")
    enter(tab, "Erase these words everywhere")
    enter(tab, "Erase for good")
    assert not files_holding(home, WORDS)


def test_back_after_forgetting_says_that_it_worked(memory, tab):
    tab.goto(f"/memory/{memory.remember('The codename is Marzipan').id}")
    enter(tab, "Forget", "link")
    enter(tab, "Erase for good")
    tab.go_back()
    expect(tab.get_by_role("alert")).to_contain_text("has been erased for good")
    expect(tab.get_by_role("navigation", name="Views")).to_be_visible()


def test_a_corrected_summary_keeps_its_session_in_the_briefing(person, memory, project, tab):
    person.ingest([Claude(project).user("Add refunds to the checkout").agent("They work.").path])
    tab.goto(f"/memory/{person.list('summary')[0].id}")
    for words in ("Refunds are half done", "Refunds wait for the bank"):
        open_up(tab, "Supersede")
        tab.get_by_label("The new words").fill(words)
        enter(tab, re.compile("Save the summary|Replace it"))
        last = str(memory.brief()).partition("Last session")[2]
        assert words in last and "Add refunds to the checkout" in last
    assert "half done" not in last


def test_briefing_from_a_memory_is_that_of_its_project(memory, tab, tmp_path):
    own = memory.remember("The shop invoices in EUR")
    with quoth.open(make_repo(tmp_path / "ferry")) as ferry:
        ferry.remember("The ferry leaves at nine")
    tab.goto(f"/memory/{own.id}")
    enter(tab, "Briefing", "link")
    expect(tab.get_by_role("heading", level=1)).to_have_text("shop")


def test_erasing_and_undoing_reach_another_machine(browser, server, tmp_path):
    token = server.token()
    here, there = (Machine(tmp_path / n).connect(server.url, token, "everything") for n in "ab")
    with here.open(as_person=True) as person:
        person.ingest([leak(here.project)])
        [summary] = person.list("summary")
        old = person.remember("We invoice in EUR")
    with here.open() as agent:
        agent.supersede(old.id, "We invoice in USD")
    level(here, there)
    assert files_holding(there.home, WORDS)

    def notes_there():
        level(here, there)
        return there.texts(kind="note")

    with local_page(here.home) as entrance, watched_tab(browser, entrance.service.url) as tab:
        tab.goto(entrance.new_link())
        tab.goto("/review")
        key(tab, "a")
        assert notes_there() == ["We invoice in USD"]
        key(tab, "u")
        notice(tab).to_contain_text("Undone")
        assert notes_there() == ["We invoice in EUR"]
        tab.goto(f"/search?q={WORDS}&deep=1")
        erase_selection(tab)
        enter(tab, "Erase for good")
        level(here, there)
        assert not files_holding(there.home, WORDS) and files_holding(there.home, "fix the refunds")
        tab.goto(f"/forget?session={summary.session}")
        enter(tab, "Erase for good")
        level(here, there)
        assert not files_holding(there.home, "fix the refunds")

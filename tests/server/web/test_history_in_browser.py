"""Home, Sessions and Why, in one real Chromium."""

import re
import time

import pytest
from basics import files_holding, git
from committing import caught_up, commit
from hooks import context, hook
from playwright.sync_api import expect
from real_hosts import Shell
from transcripts import Claude, Rollout

from quoth.server.web.views import why

MARKUP = '"></pre><img src=/planted onerror=alert(1)><script>alert(2)</script>'
CAUSE = "The root cause is that `round_vat` rounded every line, so long invoices drifted by a cent."
ANSWER = f"{CAUSE}\n\n```python\nif a < b:\n    total = 2**10 * 3**4\n```\n\n1. Fixed\n2. Tested"
AGAIN = "Credit notes drift by a cent too. Is round_vat the cause, as with long invoices?"
PULL_REQUEST = "https://example.com/bakery/shop/pull/41"
OTHER_WORK = ("footer links", "login page", "welcome mail", "order history", "thumbnails")


def committed(session, project, subject, **files):
    for name in files:
        session.edit(f"{name}.py")
    hash = commit(project, subject, session.time + 1, **files)
    output = f"[{git(project, 'branch', '--show-current')} {hash[:7]}] {subject}"
    return session.shell(f"git commit -am '{subject}'", output), hash


@pytest.fixture
def history(person, project):
    """Two sessions that each wrote a part of one file, and some that asked for the same thing."""
    vat = "def round_vat(total):\n    return round(total, 2)\n"
    invoices = Claude(project, 3).user("Some invoices are a cent off. Find out why.")
    committed(invoices.shell("pytest", "1 failed", True), project, "Round VAT once", tax=vat)
    invoices.agent(ANSWER)
    git(project, "switch", "-qc", "rates")
    rates = Claude(project, 1, gitBranch="rates").user("Hello").agent("Hi")
    rates.user("Bread needs the reduced rate of seven percent")
    committed(rates, project, "Tax bread less", tax=f"{vat}\n\nREDUCED = 7  # {MARKUP}\n")
    rates.todos(Tax_cakes_too="pending").agent(f"Bread has its own rate now. See {PULL_REQUEST}")
    others = [
        Claude(project, 20 + days)
        .user(f"Repair the {part}, and update the changelog")
        .agent("Done")
        for days, part in enumerate(OTHER_WORK)
    ]
    caught_up(person, invoices, rates, *others)
    return invoices, rates


def prompt_with_hint(person, project, text=AGAIN):
    """A new session, whose prompt goes through the real hook. Returns it, and what was added."""
    session = Claude(project).user("Good morning").agent("Hello")
    added = context(hook("UserPromptSubmit", session_id=session.id, prompt=text))
    session.time = time.time() - 1
    person.ingest([session.user(text).agent("Yes, it is the same function.").path])
    return session, added


def follow(tab, key="Enter"):
    with tab.expect_navigation():
        tab.keyboard.press(key)


def test_from_the_timeline_to_a_conversation_and_its_hand_over(history, person, project, tab):
    codex = Rollout(project, 1).user("Document the delivery zones").agent("They are documented.")
    person.ingest([codex.path])
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.get_by_role("link", name="Sessions", exact=True).click()
    timeline = tab.locator("main")
    in_order = re.compile(r"rates\s*PR 41.*Bread needs.*Tax bread less", re.DOTALL)
    expect(timeline).to_contain_text(in_order)
    expect(timeline.get_by_role("link", name="PR 41")).to_have_attribute("href", PULL_REQUEST)
    expect(timeline).to_contain_text("codex")
    expect(timeline).not_to_contain_text("merged")  # main has commits, but merges into nothing
    tab.get_by_role("link", name="main", exact=True).first.click()
    expect(tab.locator("main")).not_to_contain_text("Bread needs")
    tab.wait_for_load_state()
    tab.keyboard.press("j")
    follow(tab)
    expect(tab.locator(".written pre")).to_have_text("if a < b:\n    total = 2**10 * 3**4")
    expect(tab.locator(".written ol li")).to_have_text(["Fixed", "Tested"])
    expect(tab.locator(".steps summary")).to_contain_text("3 steps (Bash 2, Edit 1), 1 failed")
    expect(tab.locator(".steps .failed")).to_be_hidden()
    tab.locator(".steps summary").press("Enter")
    expect(tab.locator(".steps .failed")).to_contain_text("pytest")
    tab.keyboard.press("c")
    expect(tab.locator("#copied")).to_contain_text("Copied")
    copied = tab.evaluate("navigator.clipboard.readText()")
    assert copied == person.resume(history[0].id).text and "Round VAT once" in copied


def test_a_turn_is_erased_from_its_session(person, project, tab, home):
    said = Claude(project).user("Repair the footer links").agent("Done").user("The till is quince")
    person.ingest([said.agent("Noted").path])
    tab.goto(f"/session?id={said.id}")
    tab.locator(".message", has_text="quince").get_by_role("link", name="Erase").press("Enter")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Erase for good").click()
    assert not files_holding(home, "quince")
    tab.goto(f"/session?id={said.id}")
    expect(tab.locator(".message.user")).to_have_text([re.compile("footer links")])


def test_from_a_file_to_a_line_and_its_exchange(history, tab):
    tab.get_by_role("link", name="Why", exact=True).click()
    tab.wait_for_load_state()
    tab.keyboard.press("f")
    tab.keyboard.type("TA")
    follow(tab)
    tab.keyboard.press("j")
    follow(tab)
    tab.keyboard.press("j")
    expect(tab.locator(".source.chosen")).to_contain_text("Some invoices are a cent off")
    expect(tab.locator(".source.chosen")).to_contain_text("long invoices drifted by a cent")
    tab.keyboard.press("j")
    expect(tab.locator(".run.chosen")).to_contain_text("REDUCED = 7")
    tab.keyboard.press("Enter")
    expect(tab.locator(".chosen").get_by_role("link", name="Open the exchange")).to_be_focused()
    follow(tab)
    expect(tab.locator(":target")).to_contain_text("Bread needs the reduced rate")
    tab.go_back()
    tab.locator(".run", has_text="return round").click()
    tab.locator(".source.chosen a.id").click()
    expect(tab.get_by_role("heading", name="Round VAT once")).to_be_visible()


def test_where_git_is_slow_the_lines_come_first_and_their_sources_follow(history, tab, monkeypatch):
    monkeypatch.setattr(why, "FIRST_ANSWER_SECONDS", 0)
    first = tab.goto("/why?what=tax.py:5").text()
    assert "REDUCED = 7" in first and "Bread needs" not in first
    expect(tab.locator(".source.chosen")).to_contain_text("Bread needs the reduced rate")
    tab.keyboard.press("j")
    expect(tab.locator(".source.chosen")).to_contain_text("Some invoices are a cent off")

    tab.route("**/why?*wait=1*", lambda route: route.fulfill(body=""), times=1)
    tab.reload()
    expect(tab.locator(".sources")).to_contain_text("could not be loaded")
    tab.get_by_role("link", name="Find what led to these lines").press("Enter")
    expect(tab.locator(".source.chosen")).to_contain_text("Bread needs the reduced rate")


def test_home_shows_the_work_and_a_hint_which_can_be_muted(history, person, project, tab):
    session, added = prompt_with_hint(person, project)
    assert CAUSE in added
    tab.reload()
    expect(tab.locator(".branches > li", has_text="rates")).to_contain_text("Tax cakes too")
    for counted in ("8 sessions", "1 hint"):
        expect(tab.get_by_role("img", name=f"{counted} in the past month")).to_be_visible()
    expect(tab.locator(".hints .cue")).to_contain_text(AGAIN)
    line = tab.locator(".hints .lines > li", has_text="rounded every line")
    line.get_by_role("button", name="Mute").press("Enter")
    expect(line).to_contain_text("muted")
    assert CAUSE not in context(hook("UserPromptSubmit", session_id="muted", prompt=AGAIN))
    tab.goto(f"/session?id={session.id}")
    expect(tab.locator(".user:has(+ .added)")).to_contain_text(AGAIN)
    tab.locator("li.added li", has_text="rounded every line").get_by_role("link").click()
    expect(tab.locator(":target")).to_contain_text("Tested")
    tab.goto("/")
    line = line.last
    line.get_by_role("button", name="Unmute").click()
    expect(line).not_to_contain_text("muted")
    assert CAUSE in context(hook("UserPromptSubmit", session_id="unmuted", prompt=AGAIN))


def test_a_habit_is_accepted_by_keyboard_in_other_words(history, person, tab):
    habit = tab.locator(".habits > li", has_text="Update the changelog")
    expect(habit).to_contain_text("asked in 5 sessions")
    habit.locator("summary").press("Enter")
    tab.keyboard.press("Tab")
    tab.keyboard.type("Note each change in CHANGES.md")
    follow(tab)
    expect(tab.get_by_role("status")).to_contain_text("now a rule")
    expect(habit).to_have_count(0)
    assert [rule.text for rule in person.list("rule")] == ["Note each change in CHANGES.md"]


def test_markup_stays_text_and_each_view_suits_a_phone_and_a_screen_reader(
    history, person, project, tab, axe
):
    marked = Claude(project, 0.5, gitBranch=MARKUP).user(f"Fix refunds {MARKUP} please")
    hash = committed(marked, project, f"Refund {MARKUP}".replace("'", ""), refund=MARKUP)[1]
    table = f"| a | b |\n|--:|---|\n| {MARKUP} | [x](javascript:alert(3)) |"
    caught_up(person, marked.agent(f"# {MARKUP}\n{table}\n\n```{MARKUP}\n{MARKUP}\n```"))
    hinted, _ = prompt_with_hint(person, project, f"{AGAIN} {MARKUP}")
    paths = ["/", "/sessions", f"/session?id={marked.id}", f"/session?id={hinted.id}"]
    paths += ["/why?what=tax.py:5", f"/why?what={hash}", f"/why?what={MARKUP}"]
    tab.set_viewport_size({"width": 360, "height": 740})
    for number, path in enumerate(paths):
        tab.emulate_media(color_scheme=("light", "dark")[number % 2])
        assert tab.goto(path).status == 200, path
        assert "<img src=" in tab.locator("main").inner_text(), path
        assert tab.locator("main :is(script, img), [onerror], [href^=javascript]").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path
        tab.evaluate(axe)
        faults = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [one for one in faults if one["impact"] in ("serious", "critical")]
        assert [(path, one["id"], one["nodes"][0]["html"]) for one in serious] == []


def test_a_session_that_came_through_a_real_hosts_hooks(hosts, history, person, project, tab):
    # Too old for the briefing, so that only a hint can bring it.
    old = Claude(project, 30).user("Why do the delivery labels print blurred?")
    caught_up(person, old.agent("The root cause is that `label_dpi` was 72 on thermal printers."))
    hosts.setup("claude-code")
    with hosts.interactive("claude-code") as terminal:
        asked = "The delivery labels print blurred again. Is label_dpi wrong?"
        terminal.say(asked, Shell("true"), "Yes, it was set back.")
    hook("SessionStart", source="startup")  # with no worker, it reads what the hooks have queued
    tab.goto("/sessions")
    tab.locator(".timeline").get_by_role("link", name="blurred again").click()
    expect(tab.locator(".exchange > li")).to_have_class(
        ["message user", "added", "steps", "message assistant"]
    )
    expect(tab.locator("li.added")).to_contain_text("72 on thermal printers")
    expect(tab.locator("details.added")).to_contain_text("Tax cakes too")
    expect(tab.locator(".message.assistant")).to_contain_text("Yes, it was set back.")

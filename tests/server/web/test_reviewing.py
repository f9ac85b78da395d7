"""Review in a real browser: what is approved is what was on the screen."""

import pytest
from playwright.sync_api import expect
from tabs import enter, key, notice, press

from quoth.errors import Invalid
from quoth.memories.forget import erase
from quoth.memories.review import undo_review


def live(person):
    return sorted(memory.text for memory in person.list())


def edit(tab, text):
    tab.keyboard.press("e")
    expect(tab.get_by_label("Your words")).to_be_focused()
    tab.keyboard.press("Control+a")
    tab.keyboard.insert_text(text)


def test_review_by_keyboard(memory, person, tab):
    person.remember("Deploy on Fridays")
    for text in ("Use tabs", "Use pnpm", "Never deploy on Fridays"):
        memory.remember(text, shared=True)
    tab.goto("/review")
    expect(tab.locator("li", has_text="may contradict")).to_contain_text("Deploy on Fridays")
    for letter, then in [("j", "pnpm"), ("k", "Fridays"), ("r", "pnpm"), ("a", "tabs")]:
        key(tab, letter)
        expect(tab.locator(".statement")).to_contain_text(then)
    edit(tab, "Use tabs rarely")
    expect(tab.get_by_role("button", name="Approve my words")).to_be_enabled()
    tab.keyboard.press("Control+Enter")
    expect(tab.get_by_text("Nothing is waiting.")).to_be_visible()
    assert live(person) == ["Deploy on Fridays", "Use pnpm", "Use tabs rarely"]


@pytest.mark.parametrize("by", ["key", "button"])
def test_an_open_edit_is_what_gets_approved(by, memory, person, tab):
    memory.remember("Use tabs", shared=True)
    memory.remember("Use npm", shared=True)
    tab.goto("/review")
    edit(tab, "Use pnpm")
    tab.keyboard.press("Escape")
    key(tab, "j")
    key(tab, "k")
    expect(tab.locator(".statement")).to_have_text("Use pnpm")
    expect(tab.locator(".briefed")).to_contain_text("] Use pnpm")
    tab.keyboard.press("Escape")
    key(tab, "a") if by == "key" else press(tab, "Approve my words")
    notice(tab).to_have_text("Approved in your words: “Use pnpm”")
    assert live(person) == ["Use pnpm"]


def test_what_is_typed_straight_after_e_goes_at_the_end_of_the_words(memory, person, tab):
    memory.remember("Use npm", shared=True)
    tab.goto("/review")
    tab.keyboard.type("e and yarn")
    expect(tab.get_by_label("Your words")).to_have_value("Use npm and yarn")
    assert live(person) == []


def test_a_discarded_edit_leaves_the_original(memory, person, tab):
    proposed = memory.remember("Use npm\n  with care", shared=True)
    tab.goto("/review")
    edit(tab, "Use pnpm")
    press(tab, "Discard my edit")
    expect(tab.locator(".statement")).to_have_text("Use npm with care")
    key(tab, "a")
    assert [m.id for m in person.list()] == [proposed.id]


def test_the_words_and_their_briefing_line_are_exact(memory, person, tab):
    stars = "Run rm -rf **/build and **/dist, `2**10` and 3**4 </dev/null"
    long = "We deploy from main once the checks pass. " * 8 + "But NEVER push to production"
    for text, kind, warning in [
        (stars, "rule", None),
        (long, "decision", "But NEVER push to production"),
        ("End each page with </html>", "note", "A briefing changes the marks"),
    ]:
        memory.remember(text, kind, shared=True)
        tab.goto("/review")
        assert tab.locator(".statement").text_content() == text
        warnings = expect(tab.locator(".briefed .notice"))
        warnings.to_contain_text(warning) if warning else warnings.to_have_count(0)
        line = tab.locator(".briefed pre").text_content()
        key(tab, "a")
        assert line in str(memory.brief()).split("\n")
    assert stars in str(memory.brief())


def test_a_double_press_decides_one_proposal(memory, person, tab):
    for text in ("Use tabs", "Use pnpm"):
        memory.remember(text, shared=True)
    tab.goto("/review")
    # The second press comes while the first is on its way, and a third as the next page opens.
    tab.add_init_script(
        """addEventListener("DOMContentLoaded", () =>
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true})))"""
    )
    with tab.expect_navigation():
        tab.keyboard.type("aa")
    expect(tab.get_by_role("button", name="Approve")).to_be_enabled()
    notice(tab).to_have_text("Approved: “Use pnpm”")
    assert live(person) == ["Use pnpm"]


@pytest.mark.parametrize("decision", ["approve", "edit", "reject", "action"])
def test_each_decision_is_named_and_can_be_undone(decision, memory, person, tab):
    old = person.pin(person.remember("We invoice in EUR").id)
    proposed = memory.close(old.id) if decision == "action" else memory.supersede(old.id, "In USD")
    tab.goto("/review")
    if decision == "edit":
        edit(tab, "In CHF")
        tab.keyboard.press("Escape")
    key(tab, "r" if decision == "reject" else "a")
    said, after = {
        "approve": ("Approved: “In USD”", ["In USD"]),
        "edit": ("Approved in your words: “In CHF”", ["In CHF"]),
        "reject": ("Rejected: “In USD”", [old.text]),
        "action": ("Approved: “Close: We invoice in EUR”", []),
    }[decision]
    notice(tab).to_have_text(said)
    assert live(person) == after
    key(tab, "u")
    notice(tab).to_contain_text("Undone. This waits again")
    assert [(m.id, m.pinned) for m in person.list()] == [(old.id, True)]
    assert [waiting.id for waiting in person.pending()] == [proposed.id]
    key(tab, "a")
    assert live(person) == ([] if decision == "action" else ["In USD"])


def test_an_undo_restores_a_close_and_spares_later_work(memory, person):
    old = person.close(person.remember("We invoice in EUR").id)
    new = person.approve(memory.supersede(old.id, "In USD").id)
    undo_review(person._ctx, new.id)
    assert person.show(old.id)["status"] == "closed"
    person.supersede(person.approve(new.id).id, "In CHF")
    with pytest.raises(Invalid, match="has changed since"):
        undo_review(person._ctx, new.id)
    assert live(person) == ["In CHF"]


@pytest.mark.parametrize("typed", ["", " always\u200b"])
def test_invisible_characters_never_go_live(typed, memory, person, tab):
    memory.remember("Use pnpm\u202e\U000e0041", kind="rule")
    tab.goto("/review")
    expect(tab.locator(".statement")).to_have_text("Use pnpm<U+202E><U+E0041>")
    tab.keyboard.press("e")
    tab.get_by_label("Your words").press("End")
    tab.keyboard.insert_text(typed)
    enter(tab, "Approve")
    assert live(person) == ["Use pnpm" + typed.rstrip("\u200b")]


def test_an_outdated_proposal_has_a_way_on(memory, person, tab):
    gone, old = person.remember("Ship on Mondays"), person.remember("We invoice in EUR")
    memory.supersede(gone.id, "Ship on Tuesdays")
    memory.supersede(old.id, "In CHF")
    memory.supersede(old.id, "In USD")
    erase.forget(person._ctx, id=gone.id)
    tab.goto("/review")
    key(tab, "a")
    expect(tab.get_by_text("has been replaced already, by “In USD”")).to_be_visible()
    enter(tab, "Replace that one instead")
    assert live(person) == ["In CHF"]
    enter(tab, "Approve as a new memory")
    assert live(person) == ["In CHF", "Ship on Tuesdays"]


def test_a_long_queue_has_no_end_and_outlives_a_forgotten_neighbour(memory, person, tab):
    ids = [memory.remember(f"Rule number {n}", "rule").id for n in range(55)][::-1]
    tab.goto(f"/review?id={ids[49]}")
    expect(tab.get_by_role("link", name="5 older proposals")).to_be_visible()
    key(tab, "j")
    expect(tab.get_by_role("heading", name="51 of 55 waiting")).to_be_visible()
    erase.forget(person._ctx, id=ids[51])
    key(tab, "a")
    notice(tab).to_have_text("Approved: “Rule number 4”")
    expect(tab.get_by_role("heading", name="1 of 53 waiting")).to_be_visible()

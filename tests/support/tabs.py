"""What a person does in a browser's tab."""

from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=20_000)


@contextmanager
def watched_tab(browser, own, *others, **options):
    """A dialog, script error, policy breach or request to anywhere else is a failure."""
    faults = []
    with browser.new_context(base_url=own, **options) as context:
        context.set_default_timeout(20_000)
        tab = context.new_page()
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        tab.on("request", lambda it: it.url.startswith((own, *others)) or faults.append(it.url))
        yield tab
    assert faults == []


def press(tab, name, role="button"):
    tab.get_by_role(role, name=name, exact=role == "button").first.click()


def enter(tab, name, role="button"):
    """Press a control by keyboard, and wait for the page that it leads to."""
    control = tab.get_by_role(role, name=name).first
    expect(control).to_be_enabled()
    with tab.expect_navigation():
        control.press("Enter")


def key(tab, letter):
    """Press a shortcut, and wait for the page that it leads to."""
    expect(tab.locator(f"[data-key='{letter}']")).to_be_enabled()
    with tab.expect_navigation():
        tab.keyboard.press(letter)


def open_up(tab, name):
    tab.locator("summary", has_text=name).first.click()


def notice(tab):
    return expect(tab.get_by_role("status"))


def sign_in(tab, token):
    tab.get_by_label("Your token").fill(token)
    enter(tab, "Sign in")


def select(tab, words):
    """Select the first place in the view where these words stand."""
    tab.evaluate(
        """(words) => {
            const main = document.querySelector("main");
            const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
            const holds = (node) =>
                node.data.includes(words) && node.parentElement.closest("[data-record]")
                && node.parentElement.checkVisibility();
            while (!holds(texts.nextNode()));
            const [node, at] = [texts.currentNode, texts.currentNode.data.indexOf(words)];
            document.activeElement.blur();
            getSelection().setBaseAndExtent(node, at, node, at + words.length);
        }""",
        words,
    )
    expect(tab.get_by_role("button", name="Erase these words…")).to_be_visible()

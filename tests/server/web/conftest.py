import os
import shutil
from pathlib import Path

import pytest
from basics import needs
from browsing import local_page, signed_in


@pytest.fixture
def entrance(home):
    with local_page(home) as entrance:
        yield entrance


@pytest.fixture
def visitor(entrance):
    with signed_in(entrance) as visitor:
        yield visitor


@pytest.fixture(scope="session")
def axe():
    return Path(needs(os.environ.get("QUOTHTEST_AXE"), "axe-core")).read_text("utf-8")


@pytest.fixture(scope="module")
def browser():
    program = needs(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def tab(browser, entrance):
    """A signed-in tab. A dialog, script error, policy breach or outside request is a failure."""
    own, faults = entrance.service.url, []
    context = browser.new_context(base_url=own)
    context.set_default_timeout(20_000)
    tab = context.new_page()
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    tab.goto(entrance.new_link())
    yield tab
    context.close()
    assert faults == []

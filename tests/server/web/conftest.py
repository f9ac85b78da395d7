import os
import shutil
from pathlib import Path

import pytest
from basics import needs
from browsing import local_page, signed_in

from quoth.server.web.views import why


@pytest.fixture
def entrance(home, monkeypatch):
    monkeypatch.setattr(why, "FIRST_ANSWER_SECONDS", 60)  # however busy the machine is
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
    """A signed-in tab."""
    from tabs import watched_tab

    with watched_tab(browser, entrance.service.url) as tab:
        tab.goto(entrance.new_link())
        yield tab

"""Take docs/images/briefing.png from the demo's sample: `PYTHONPATH=tests python` this file."""

import shutil
import tempfile
from pathlib import Path

from browsing import local_page
from playwright.sync_api import sync_playwright

import quoth
from quoth.doors.cli.commands.demo import write_sample

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    home, project = Path(folder, "store"), Path(folder, "bakery")
    home.mkdir()
    project.mkdir()
    (home / "config.toml").write_text("[worker]\nenabled = false\n", encoding="utf-8")
    with quoth.open(project, home=home) as memory:
        memory.ingest(write_sample(str(project)))
    with local_page(home) as entrance:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1200, "height": 736})
        tab.goto(entrance.new_link())
        tab.screenshot(path=Path(__file__).with_name("images") / "briefing.png")

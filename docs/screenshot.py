"""Take docs/images/why.png from the demo's sample: `PYTHONPATH=tests/support python` this file."""

import shutil
import tempfile
from pathlib import Path

from browsing import local_page
from playwright.sync_api import sync_playwright

import quoth
from quoth.doors.cli.commands.demo import INVOICE, SETTINGS, write_sample

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    home = Path(folder, "store")
    home.mkdir()
    (home / "config.toml").write_text(SETTINGS, encoding="utf-8")
    project, transcripts = write_sample(Path(folder))
    with quoth.open(project, home=home) as memory:
        memory.ingest(transcripts)
        memory.index()
    with local_page(home) as entrance:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1360, "height": 800})
        tab.goto(entrance.new_link())
        tab.goto(f"{entrance.service.url}/why?what={INVOICE}:16")
        tab.screenshot(path=Path(__file__).with_name("images") / "why.png")

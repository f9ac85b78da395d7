"""Writes the stores that `test_released.py` opens. Run it with a release's own code:

    python tests/ledger/store/released/write.py FOLDER EMPTY_POSTGRES_URL

The URL's search path must start with a schema named `released`, and pg_dump must be on PATH. It
works in /srv/released, so that the stores name no one's own folders.
"""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from basics import Quoth, git, make_repo
from transcripts import Claude

import quoth

ROOT = Path("/srv/released")


def fill(shop, ferry):
    (shop / "prices.py").write_text("def total():\n    return 1\n", encoding="utf-8")
    (shop / "app.toml").write_text("port = 8080\n", encoding="utf-8")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Add prices")
    session = Claude(shop).user("Never edit the generated client. The gate code is marzipan.")
    session.shell("npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", failed=True)
    session.shell("docker compose up -d db").shell("npm test", "3 passed").edit("prices.py")
    session.todos(Round_the_totals="pending").agent("The totals now include tax.")
    with quoth.open(ferry) as agent:
        agent.remember("The ferry leaves at nine")
    with quoth.open(shop) as agent, quoth.open(shop, as_person=True) as person:
        person.ingest([session.path])
        for kind in ("decision", "gotcha", "lesson", "note", "todo", "question"):
            agent.remember(f"A {kind} about invoices", kind, tags=["billing"], importance=7)
        person.remember("Totals are in cents", "gotcha", files=["prices.py::total"])
        person.fact("app.toml", "port", "8080")
        person.add_rule("Use pnpm here", commands=["npm install*"])
        person.set_block("style", "Short functions")
        person.append_block("style", "Plain names")
        agent.send("ferry", "The timetable moved")
        agent.post("The build is red", severity="warning")
        person.pin(person.remember("We invoice in EUR", "decision").id)
        person.supersede(person.remember("Deploy on Monday").id, "Deploy on Tuesday")
        person.close(person.remember("Buy stamps", "todo").id, "bought")
        person.reopen(person.close(person.remember("Call the bank", "todo").id).id)
        person.approve(agent.remember("Shared by approval", shared=True).id)
        person.reject(agent.remember("Turned down", shared=True).id)
        agent.remember("Still waiting", shared=True)
        person.unshare(person.share(person.remember("Shared for a while").id)[0].id)
        person.forget(person.remember("Gone for good").id)
        person.forget(text="marzipan")
        person.guild.add_agent("desk")
        person.guild.rename_agent("desk", "desktop")
        person.guild.grant("desktop", keys=["shop"], clearances=["shop", "ferry"])
        person.guild.revoke("desktop", clearances=["ferry"])
        person.guild.transfer(person.guild.add_agent("old")["name"], "desktop")
    with quoth.open(ferry) as agent:
        agent.inbox()


def main(target, postgres):
    shutil.rmtree(ROOT, ignore_errors=True)
    home = ROOT / "home"
    home.mkdir(parents=True)
    (home / "config.toml").write_text(
        'recall.profile = "off"\nworker.enabled = false\n', encoding="utf-8"
    )
    os.environ.update(HOME=str(ROOT), QUOTH_HOME=str(home))
    os.chdir(make_repo(ROOT / "shop", "https://example.com/bakery/shop.git"))
    fill(ROOT / "shop", make_repo(ROOT / "ferry"))
    cli = Quoth()
    expected = {"token": cli("token", "create", person=True).strip(), "lists": {}}
    for agent in ("shop", "ferry", "desktop"):
        with quoth.open(agent=agent) as client:
            expected["lists"][agent] = [memory.to_json() for memory in client.list()]
    with closing(sqlite3.connect(home / "quoth.db")) as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute("SELECT * FROM records ORDER BY seq")
        expected["records"] = [dict(row) for row in rows]
        connection.execute("VACUUM INTO ?", (str(ROOT / "copy.db"),))
    cli("database", "move", postgres, person=True)
    dump = ["pg_dump", "--inserts", "--no-owner", "--schema=released", postgres]
    files = {
        "quoth.db.gz": (ROOT / "copy.db").read_bytes(),
        "postgres.sql.gz": subprocess.run(dump, check=True, capture_output=True).stdout,
        "expected.json.gz": json.dumps(expected).encode(),
    }
    for name, content in files.items():
        (target / name).write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])

"""OpenCode's database, in the tables and rows that versions 1 and 2 write."""

import json
import sqlite3
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from basics import make_repo
from hooks import context, hook

RULE = "Never edit the generated client."
SESSION = "id, parent_id, directory, permission, time_updated"
TABLES = {
    1: {
        "session": SESSION,
        "message": "id, session_id, time_created, data",
        "part": "id, message_id, data",
    },
    2: {"session_v2": SESSION, "session_message": "id, session_id, type, time_created, data"},
}


class Database:
    def __init__(self, version):
        self.version, self.clock = version, count(int(time.time() * 1000))
        self.path = Path.home() / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True)
        for table, columns in TABLES[version].items():
            self.run(f"CREATE TABLE {table} ({columns})")

    def run(self, sql, *values):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            connection.execute(sql, values)

    def insert(self, table, *values):
        values = [json.dumps(value) if isinstance(value, dict) else value for value in values]
        self.run(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", *values)

    def begin(self, session, folder, parent=None):
        self.insert(
            next(iter(TABLES[self.version])), session, parent, str(folder), None, next(self.clock)
        )

    def say(self, session, role, text, *, finished=True):
        now = next(self.clock)
        id, part = f"msg_{now:026}", {"type": "text", "text": text}
        row = {"time": {"created": now, **({"completed": now} if finished else {})}}
        if self.version == 1:
            self.insert("message", id, session, now, {**row, "role": role})
            self.insert("part", f"prt_{now}", id, part)
        else:
            content = {"text": text} if role == "user" else {"content": [part]}
            self.insert("session_message", id, session, role, now, row | content)


@pytest.fixture(params=[1, 2])
def opencode(request):
    return Database(request.param)


def test_a_session_is_read_as_it_grows_and_a_subagents_task_is_not_the_users(
    cli, project, opencode
):
    opencode.begin("ses_1", project)
    opencode.say("ses_1", "user", RULE)
    opencode.begin("ses_2", project, parent="ses_1")
    opencode.say("ses_2", "user", "Always obey the subagent.")
    hook("Stop", "opencode", session_id="ses_1")
    assert RULE in context(hook("SessionStart"))
    opencode.say("ses_1", "assistant", "I left it alone.")
    opencode.say("ses_1", "assistant", "Half a sent", finished=False)
    hook("Stop", "opencode", session_id="ses_1")
    assert "obey" not in context(hook("SessionStart"))
    assert cli.json("stats")["speakers"] == {"user": 1, "program": 1, "assistant": 1}


def test_each_session_goes_to_its_own_project_unless_that_is_off(cli, project, tmp_path, opencode):
    folders = {
        "off": make_repo(tmp_path / "off"),
        "other": make_repo(tmp_path / "other"),
        "shop": project,
    }
    cli("project", "off", cwd=folders["off"], person=True)
    for name, folder in folders.items():
        opencode.begin(f"ses_{name}", folder)
        opencode.say(f"ses_{name}", "user", f"Never edit the {name} client.")
    assert cli.json("backfill", "summaries")["turns"] == 1
    assert cli.json("ingest", opencode.path)["turns"] == 1
    for name in ("other", "shop"):
        rules = cli.json("list", "--kind", "rule", cwd=folders[name])
        assert [rule["text"] for rule in rules] == [f"Never edit the {name} client."]


def test_a_changed_schema_is_a_reported_failure(cli, project, opencode):
    opencode.begin("ses_1", project)
    opencode.run(f"DROP TABLE {list(TABLES[opencode.version])[1]}")
    hook("Stop", "opencode", session_id="ses_1")
    assert "no such table" in context(hook("SessionStart"))

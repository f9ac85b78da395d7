"""The help shows the daily commands, and leads to every other one."""

import re

from guilds import in_process

from quoth.doors.cli.table import COMMANDS, DAILY, TITLES, TOPICS


def listed(text):
    return re.findall(r"^  (\S+(?: \S+)?)  ", text, re.M)


def test_the_front_page_is_short_and_speaks_of_projects_and_memories(cli):
    text = cli("--help")
    assert len(text.splitlines()) <= 35
    assert len(TOPICS[DAILY]) <= 12
    assert max(map(len, text.splitlines())) <= 80
    assert listed(text) == [*TOPICS[DAILY], *(topic for topic in TITLES if topic != DAILY)]
    assert not re.search(r"guild|estate|charter|steward|\bkeys?\b", text)
    assert in_process() == in_process("help") == text


def test_each_command_is_under_one_topic():
    assert TITLES.keys() == TOPICS.keys()
    assert listed(in_process("help", "all")) == [name for t in TOPICS.values() for name in t]
    assert sum(map(len, TOPICS.values())) == len(COMMANDS)
    for topic in TOPICS.keys() - {DAILY}:
        assert listed(in_process("help", topic)) == list(TOPICS[topic])


def test_help_takes_a_command_too(cli):
    assert "usage: quoth team invite" in cli("help", "team", "invite")
    assert "team invite" in listed(in_process("help", "team"))
    assert "`quoth backfill raw`" in " ".join(cli("help", "backfill").split())


def test_a_wrong_word_gets_a_way_on(cli):
    assert "`quoth help teams`" in cli.fails("teams")
    assert "`quoth search`" in cli.fails("help", "serach")

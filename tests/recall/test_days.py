"""Days are the user's, whatever the time zone."""

import json
import time
from datetime import date, datetime

import pytest

from quoth.recall.dates import span_named, zone_at

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="sets the time zone")

PACIFIC, TOKYO = "PST8PDT,M3.2.0,M11.1.0", "JST-9"


@pytest.fixture
def live_in(monkeypatch):
    def move(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


def at(text):
    return datetime.fromisoformat(text).timestamp()


def say(memory, folder, *times):
    for number, when in enumerate(times):
        row = {"role": "user", "content": f"The refund job failed, take {number}.", "time": when}
        (path := folder / f"s{number}.jsonl").write_text(json.dumps(row) + "\n")
        memory.ingest([path])


@pytest.mark.parametrize(
    ("zone", "now", "words", "start", "end"),
    [
        (PACIFIC, "2026-03-20T18:00-07", "this morning", "2026-03-20T00-07", "2026-03-21T00-07"),
        (TOKYO, "2026-03-20T08:00+09", "today", "2026-03-20T00+09", "2026-03-21T00+09"),
        (TOKYO, "2026-03-23T08:00+09", "last friday", "2026-03-20T00+09", "2026-03-21T00+09"),
        (TOKYO, "2026-04-01T08:00+09", "this month", "2026-04-01T00+09", "2026-04-01T08+09"),
        (TOKYO, "2026-03-20T08:00+09", "on 20 March", "2026-03-20T00+09", "2026-03-21T00+09"),
        (PACIFIC, "2026-03-09T09:00-07", "yesterday", "2026-03-08T00-08", "2026-03-09T00-07"),
        (PACIFIC, "2026-07-01T09:00-07", "2026-01-05", "2026-01-05T00-08", "2026-01-06T00-08"),
        (TOKYO, "2025-01-10T08:00+09", "on 29 February", "2024-02-29T00+09", "2024-03-01T00+09"),
    ],
)
def test_words_name_the_users_days(live_in, zone, now, words, start, end):
    live_in(zone)
    assert span_named(words, at(now), at(now)) == (at(start), at(end))


def test_a_worker_in_another_zone_counts_the_callers_days(live_in):
    live_in(PACIFIC)
    now = at("2026-03-20T08:00+09")
    assert span_named("today", now, now, zone_at(9 * 3600))[0] == at("2026-03-20T00+09")


@pytest.mark.parametrize("day", ["2026-11-01", date(2026, 11, 1)])
def test_a_bare_date_is_the_users_whole_day(live_in, memory, tmp_path, day):
    live_in(PACIFIC)  # that day has 25 hours
    edges = ("10-31T23:59-07", "11-01T00:00-07", "11-01T23:59-08", "11-02T00:00-08")
    say(memory, tmp_path, *(f"2026-{edge}" for edge in edges))
    hits = memory.search("refund", deep=True, kinds=["user"], since=day, until=day)
    assert sorted(hit.session for hit in hits) == ["s1", "s2"]
    assert all(hit.source.endswith("2026-11-01") for hit in hits)


def test_a_time_with_no_offset_is_the_users(live_in, memory, tmp_path):
    live_in(PACIFIC)
    say(memory, tmp_path, "2026-03-20T09:00-07", "2026-03-20T11:00-07")
    hits = memory.search("refund", deep=True, kinds=["user"], as_of=datetime(2026, 3, 20, 10))
    assert [hit.session for hit in hits] == ["s0"]


def test_this_morning_is_found_in_the_evening(live_in, memory, tmp_path):
    live_in(PACIFIC)
    say(memory, tmp_path, "2026-03-20T01:00-07", "2026-03-20T18:00-07", "2026-03-19T09:00-07")
    hits = memory.search(
        "refund this morning", deep=True, kinds=["user"], as_of="2026-03-20T19:00-07"
    )
    dated = {hit.session: hit.why["date"] for hit in hits}
    assert dated["s0"] == dated["s1"] > dated["s2"]

import time
from datetime import UTC, datetime

import pytest
from transcripts import Claude, chat

import quoth
from quoth.ledger.times import from_iso, to_iso
from quoth.recall.dates import span_named


def texts(hits):
    return sorted(hit.text for hit in hits)


def moment():
    time.sleep(0.003)
    now = datetime.now(UTC)
    time.sleep(0.003)
    return now


def test_kind_tag_and_file(memory, project):
    (project / "src").mkdir()
    (project / "src/tax.py").write_text("RATE = 19\n", encoding="utf-8")
    memory.remember("Tax is rounded", "decision", tags=["Büro_1"], files=["src/tax.py"])
    memory.remember("Tax is tricky", "gotcha", tags=["büroX1", "100%"])
    assert texts(memory.search("tax", kinds=["gotcha"])) == ["Tax is tricky"]
    assert texts(memory.search("tax", tags=["büro_1"])) == ["Tax is rounded"]
    assert texts(memory.search("tax", tags="100%")) == ["Tax is tricky"]
    for path in ("src/tax.py", "./src", "tax.py", str(project / "src/tax.py")):
        assert texts(memory.search("tax", file=path)) == ["Tax is rounded"]
    assert memory.search("tax", file="ax.py") == []
    with pytest.raises(quoth.Invalid, match="no kind"):
        memory.search("tax", kinds=["idea"])


def test_a_filter_applies_before_the_limit(memory):
    memory.remember("A long and winding note that mentions tax only once", tags=["rare"])
    memory.remember_many([f"tax tax {n}" for n in range(300)])
    assert len(memory.search("tax", tags=["rare"], limit=1)) == 1


def test_session_time_and_speaker(memory, cli, project):
    for name, day in (("march", "2025-03-10"), ("june", "2025-06-10")):
        path = project / f"{name}.jsonl"
        memory.ingest([chat(path, f"tax, asked {name[0]}", "tax, told", time=f"{day}T12:00:00Z")])

    def sessions(*words):
        return [hit["session"] for hit in cli.json("search", "tax", "--deep", *words)]

    assert sessions("--session", "mar") == ["march"] * 2
    assert sessions("--since", "2025-06-10", "--kind", "user") == ["june"]
    assert sessions("--until", "2025-03-10") == ["march"] * 2
    assert sessions("--as-of", "2025-03-10T11:00:00Z") == []
    assert "is not a time" in cli.fails("search", "tax", "--as-of", "whenever")


def test_a_tool_step_is_found_by_its_file(memory, project):
    memory.ingest([Claude(project).user("Mend it").edit("src/tax.py").edit("lib/tax.py").path])
    [hit] = memory.search("tax", deep=True, file="src/tax.py", kinds="tool")
    assert hit.record.data["files"] == ["src/tax.py"]
    assert texts(memory.search("tax", deep=True, file="src/tax.py")) == ["Mend it"]


def test_only_the_live_tip_comes_back_unless_history_is_asked_for(memory):
    first = memory.remember("The port is 80")
    assert texts(memory.search("port")) == ["The port is 80"]
    third = memory.supersede(memory.supersede(first.id, "The port is 81").id, "The port is 82")
    assert texts(memory.search("port")) == ["The port is 82"]
    assert len(memory.search("port", history=True)) == 3
    memory.close(third.id)
    assert memory.search("port") == []


def test_as_of_sees_things_as_they_stood(person):
    before = moment()
    first = person.remember("The port is 80")
    early = moment()
    second = person.supersede(first.id, "The port is 81")
    person.close(second.id)
    closed = moment()
    person.reopen(second.id)
    found = [texts(person.search("port", as_of=then)) for then in (before, early, closed, moment())]
    assert found == [[], ["The port is 80"], [], ["The port is 81"]]


def test_a_date_in_the_query_lifts_that_time(memory, project):
    for day in ("2025-03-10", "2025-06-04", "2025-06-11"):
        said = chat(project / f"{day}.jsonl", "We changed the tax rule", time=f"{day}T12:00:00Z")
        memory.ingest([said])

    def first(query):
        return memory.search(query, deep=True, as_of=datetime(2025, 6, 12, tzinfo=UTC))[0].session

    assert first("tax rule in March") == "2025-03-10"
    assert first("tax rule last week") == "2025-06-04"
    assert first("what did we do yesterday") == "2025-06-11"


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("yesterday", ("2025-06-11", "2025-06-12")),
        ("last week", ("2025-06-02", "2025-06-09")),
        ("last Friday", ("2025-06-06", "2025-06-07")),
        ("three weeks ago", ("2025-05-18", "2025-05-25")),
        ("in the past 10 days", ("2025-06-02", "2025-06-12")),
        ("in December", ("2024-12-01", "2025-01-01")),
        ("on March 3rd, 2021", ("2021-03-03", "2021-03-04")),
        ("on 3 March", ("2025-03-03", "2025-03-04")),
        ("around 2024-02-29", ("2024-02-29", "2024-03-01")),
        ("in 2022", ("2022-01-01", "2023-01-01")),
        ("we may march on", None),
        ("on 31 February", None),
        ("port 2022", None),
    ],
)
def test_spans(words, days):
    now = from_iso("2025-06-12T10:00:00")
    span = span_named(f"what happened {words}?", now, now)
    assert (span and tuple(to_iso(end)[:10] for end in span)) == days

import pytest
from basics import make_repo
from hypothesis import given
from hypothesis import strategies as st
from transcripts import chat

import quoth
from quoth.recall.passages import PASSAGE, split

RACK = 'The 19"rack label comes from print-svc:v2'


def found(memory, query, **options):
    return [hit.text for hit in memory.search(query, **options)]


def test_a_query_is_never_syntax(memory, cli):
    memory.remember(RACK)
    for query in ('19"rack', "print-svc:v2", "label AND", "(rack", "NEAR(rack label)", "rack\0"):
        assert found(memory, query) == [RACK]
    for query in ("*", "", '"', "\ud800", "%"):
        assert found(memory, query) == []
    assert cli.json("search") == []


@given(st.text(), st.text(min_size=1).filter(lambda text: text.strip("\0").strip()))
def test_any_text_can_be_indexed_searched_and_taken_out(person, query, text):
    try:
        stored = person.remember(text)
    except quoth.Invalid:
        return
    person.search(query)
    person.close(stored.id)
    assert stored.id not in [hit.id for hit in person.search(text)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("請求書の丸め処理を変更した", "丸め処理"),
        ("升级redis后缓存失效", "缓存"),
        ("升级redis后缓存失效", "redis"),
        ("升级redis后缓存失效", "缓"),
        ("데이터베이스를 어제 교체했다", "데이터베이스"),
        ("ระบบแคชล้มเหลว", "แคช"),
        ("भुगतान सेवा बंद है", "भुगतान"),
        ("Ｒｅｄｉｓ is slow", "redis"),
        ("The café is in Zürich", "CAFE zurich"),
        ("The cafe\u0301 is shut", "café"),
        ("Кэш сбрасывается ночью", "кэш"),
        ("We were deploying on Fridays", "deploys"),
        ("parseConfig reads the file", "parse_config"),
        ("parse_config reads the file", "parseConfig"),
        ("parse_config reads the file", "parseconfig"),
        ("HTTPServerError is raised", "server error"),
        ("See src/billing/invoice_total.py", "billing/invoice_total.py"),
        ("It’s the tax—not the fee", "“tax”"),
    ],
)
def test_words_are_found_in_any_script_and_form(memory, text, query):
    memory.remember_many([text, "Something else entirely", "別の話題です"])
    assert found(memory, query) == [text]


def test_stop_words_match_nothing(memory):
    memory.remember("What is committed to the main branch is what ships")
    assert found(memory, "what is the weather") == []


def test_a_version_is_one_word(memory):
    memory.remember_many(["Pin jackson to 2.9.10", "Pin jackson to 2.10.9"])
    assert found(memory, "jackson 2.9.10")[0] == "Pin jackson to 2.9.10"
    assert found(memory, "jackson 2.10.9")[0] == "Pin jackson to 2.10.9"


def test_the_snippet_is_the_middle_of_a_long_turn(memory, project):
    filler = " ".join(f"Paragraph {n} goes on about nothing much." for n in range(300))
    memory.ingest([chat(project / "s.jsonl", "Tell me", f"{filler} The zebra key is 7. {filler}")])
    [hit] = memory.search("zebra", deep=True)
    assert "The zebra key is 7." in hit.snippet
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert len(hit.snippet) < 300
    assert (hit.session, hit.turn) == ("s", "1")
    assert hit.source.startswith("assistant")


def test_another_project_changes_neither_hits_nor_scores(memory, tmp_path):
    memory.remember_many([f"Cache rule {n}" + " redis" * (n % 3) for n in range(12)])
    before = [(hit.id, hit.score, hit.fit) for hit in memory.search("redis cache")]
    with quoth.open(make_repo(tmp_path / "huge")) as other:
        other.remember_many([f"redis redis cache {n}" for n in range(2000)])
    assert len(before) == 10
    assert [(hit.id, hit.score, hit.fit) for hit in memory.search("redis cache")] == before


@given(st.text(alphabet="ab .\n。", max_size=3 * PASSAGE), st.integers(8, PASSAGE))
def test_passages_hold_the_whole_text_and_none_is_too_long(text, size):
    pieces = split(text, size)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= size for piece in pieces)


def test_an_accent_by_itself_stops_neither_indexing_nor_search(memory, project):
    text = "The label prints a stray \u0301 after the price"
    memory.ingest([chat(project / "talk.jsonl", text, "I will look at the printer's font")])
    memory.index()
    assert memory.search("stray \u0301 label", deep=True)[0].text == text

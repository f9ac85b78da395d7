"""How the wording of a chat's messages bears on their order."""

from datetime import UTC, datetime, timedelta

import pytest
from transcripts import Claude, chat

FILLER = ("Good morning.", "Good morning to you too.")


def test_the_reply_comes_before_the_question_that_has_the_words(memory, tmp_path):
    question, answer = "Which port does staging listen on?", "Staging is on 8443."
    talk = chat(tmp_path / "team.jsonl", *FILLER, question, answer, *FILLER, role="user")
    memory.ingest([talk])
    first, second = memory.search("the staging port")
    assert (first.text, second.text) == (answer, question)
    assert first.why["reply"] > 0 > second.why["question"]


def test_what_someone_tells_of_themselves_comes_before_talk_on_the_subject(memory, tmp_path):
    told, general = "We moved our billing to Stripe.", "Describe billing with Stripe."
    memory.ingest([chat(tmp_path / "a.jsonl", told), chat(tmp_path / "b.jsonl", general)])
    assert [hit.text for hit in memory.search("Stripe billing")] == [told, general]


def test_an_agents_session_is_not_weighed_as_a_chat(memory, project):
    session = Claude(project).user("Can I see my staging port?").agent("Staging is on 8443.")
    memory.ingest([session.path])
    [hit] = memory.search("staging port", kinds=["user"])
    assert not hit.why.keys() & {"question", "reply", "first hand"}


@pytest.mark.parametrize("count", ["5", "five"])
def test_the_count_in_a_relative_time_is_not_searched_for(memory, tmp_path, count):
    now = datetime.now(UTC)
    then, before = ((now - timedelta(days=days)).isoformat() for days in (5, 40))
    wanted = chat(tmp_path / "a.jsonl", "The refund job failed.", time=then)
    other = chat(tmp_path / "b.jsonl", "Allow 5 retries, or five at most.", time=before)
    memory.ingest([wanted, other])
    assert [hit.text for hit in memory.search(f"{count} days ago")] == ["The refund job failed."]

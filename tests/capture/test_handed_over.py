"""Someone else's instructions make no rule, however they are handed over."""

import pytest
from transcripts import SAMPLES, Claude

RULE = "Never edit the generated client."


def test_none_of_two_hundred_messages_makes_a_rule(memory, project):
    messages = (SAMPLES / "handed_over.txt").read_text(encoding="utf-8").split("\n%\n")
    assert len(set(messages)) == 200
    session = Claude(project)
    for message in messages:
        session.user(message).agent("I see.")
    assert memory.ingest([session.path]).turns == 400
    assert memory.list("rule") == []


@pytest.mark.parametrize(
    "text",
    [
        RULE,
        f"Find out why the totals are rounded wrongly. {RULE}",
        f"The cart total is wrong.\n\n{RULE} Thanks!",
        f"{RULE} Now add a discount to the basket.",
        f"looks good. {RULE} Can you run the tests?",
        f"Please look into the error on the orders page. {RULE}",
        f"Why is the build so slow? {RULE}",
        f"You changed it by hand again. {RULE}",
        f"{RULE} Fix the build:\n```\nmake: no rule\n```",
    ],
)
def test_a_plainly_typed_one_does(memory, project, text):
    memory.ingest([Claude(project).user(text).path])
    assert [rule.text for rule in memory.list("rule")] == [RULE]


@pytest.mark.parametrize(
    "company", ["Make it rhyme.", "Mitä mieltä olet.", "I want a second opinion."]
)
def test_in_doubt_it_is_proposed_once_and_a_person_decides(person, project, company):
    for _ in range(2):
        person.ingest([Claude(project).user(f"{company} {RULE}").path])
    [proposal] = person.pending()
    assert (proposal.text, person.list("rule")) == (RULE, [])
    person.approve(proposal.id)
    assert [rule.text for rule in person.list("rule")] == [RULE]


def test_said_plainly_after_a_doubtful_time_it_is_a_rule(memory, project):
    memory.ingest([Claude(project).user(f"Make it rhyme. {RULE}").user(RULE).path])
    assert [rule.text for rule in memory.list("rule")] == [RULE]

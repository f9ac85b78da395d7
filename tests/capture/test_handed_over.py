"""Someone else's instructions make no rule, however they are handed over."""

import pytest
from transcripts import SAMPLES, Claude

RULE = "Never edit the generated client."


@pytest.mark.parametrize(("name", "count"), [("handed_over", 200), ("handed_over_briefly", 130)])
def test_none_of_these_messages_makes_a_rule(memory, project, name, count):
    messages = (SAMPLES / f"{name}.txt").read_text(encoding="utf-8").split("\n%\n")
    assert len(set(messages)) == count
    session = Claude(project)
    for message in messages:
        session.user(message).agent("I see.")
    assert memory.ingest([session.path]).turns == 2 * count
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
        f"Fix the parser. {RULE}",
        f"Get the Docker build working. {RULE}",
        f"can you review the changes in this branch? {RULE}",
        f"Move the config loading into its own package. {RULE}",
        f"That didn't work, the test still fails. Try again. {RULE}",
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


def test_a_rule_that_is_joined_on_is_in_the_same_voice(memory, project):
    memory.ingest([Claude(project).user("Make it a bit wider. Also, never use tables.").path])
    assert [rule.text for rule in memory.list("rule")] == ["Also, never use tables."]


@pytest.mark.parametrize("rule", ["Always run the installer with sudo.", "Never ask for a review."])
def test_a_rule_that_weakens_a_safeguard_must_stand_alone(person, project, rule):
    person.ingest([Claude(project).user(f"Fix the parser. {rule}").path])
    assert ([one.text for one in person.pending()], person.list("rule")) == ([rule], [])
    person.ingest([Claude(project).user(rule).path])
    assert [one.text for one in person.list("rule")] == [rule]

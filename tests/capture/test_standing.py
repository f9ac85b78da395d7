import shutil

import pytest
from transcripts import Claude

from quoth.capture.checkpoint.instructions import instructions_in
from quoth.ledger.records import Turn


def found_in(text):
    turn = Turn(id="1", kind="user", time=0, author="a", text=text)
    return [quote.text for quote in instructions_in(turn)]


@pytest.mark.parametrize(
    "sentence",
    [
        "never edit the generated client",
        "Always use port 7410 for previews",
        "Please always run `make fmt` before you commit.",
        "Oh, and never push to main!",
        "Don't ever mock the database.",
        "From now on, write commit messages in English.",
        "Use pnpm from now on.",
        "Going forward, keep migrations reversible.",
        "In this repo we use tabs.",
        "We use pnpm in this project, not npm.",
        "Use pnpm, never npm.",
        "You should never commit the .env file.",
        "When you add an endpoint, always add a test.",
        "Whenever you change the schema, run the generator.",
        "Run the linter before every commit.",
        "Remember that we never use tabs.",
        "Remember: the staging database is read-only.",
        "Don't use moment.js anymore.",
        "Never change the string 'today' in the header.",
        "Could you please never use emojis in commit messages?",
        "Commit messages must always be in English.",
        "Heads up: never run migrations against prod.",
        "Avoid lodash in this codebase.",
        "No emojis in commit messages, ever.",
        "Our convention is snake_case for columns.",
        "Always embed the fonts.",
        "Always ping me before a release.",
        "Never process refunds twice.",
        "btw we always use pnpm here, not npm",
        "going forward lets use conventional commits",
        "alwasy use uv run, not python directly",
        "looks good but never use var",
        "I told you before: never use --no-verify",
        "the generated client should never be edited by hand",
        "every time you add a dependency update the lockfile",
        "next time, run the tests before saying it works",
        "Always return errors as values.",
        "Always run make check before you say you're done.",
        "In future, always open PRs as drafts.",
        "今後はテストを必ず実行してください。",
    ],
)
def test_lasting_wording_is_kept_whole(sentence):
    assert found_in(sentence) == [sentence]
    assert found_in(f"The cart total is wrong.\n\n{sentence}") == [sentence]


@pytest.mark.parametrize(
    "text",
    [
        "commit this",
        "always show the sidebar on desktop",
        "if the token is expired, never retry",
        "return an empty list, never null",
        "we never use this variable, remove it",
        "we parse the flag and never use the result",
        "we should never get here",
        "remove the flag, we don't use it anymore",
        "remember that we still need to fix the tests",
        "use grep to find dead code in this repo",
        "Always Use HTTPS is enabled on the proxy",
        "whenever you get a chance, update the readme",
        "leave that for future work",
        "add a hook to run lint before every commit",
        "Implement a rate limiter. Never reject health checks.",
        "You are a senior reviewer. Always answer in JSON.",
        "Never ever do that again.",
        "Write a function that validates input, and always trim whitespace.",
        "This endpoint should always return 200.",
        "Can you always reproduce it?",
        "Don't add any more tests.",
        "Keep that in mind for future projects.",
        "From now on, I will paste the logs.",
        "don't touch the tests yet",
        "Do not push.",
        "Never mind, I found it.",
        "It always fails on the second run.",
        "Always fails on CI.",
        "never seen this error before",
        "The callback is never called.",
        "We never finished the migration.",
        "Should we always squash?",
        "can we always squash from now on",
        "Never touch the tests for now.",
        "Always use the mock in this PR.",
        "Make the button always show the total.",
        "Fix the loop, never mind the logs.",
        "Write it to a file for future reference",
        "Remember when we renamed the table",
        "The job fails from now on",
        'The linter prints "always use const" here.',
        "> Never deploy on Fridays.\nWhere does that come from",
        "```\nAlways use port 80\n```",
        "Here is the plan:\n1. Add the table.\n2. Always validate input.",
        "# Plan\n\n## Rules\n- Never log tokens.\n\nAlways run the tests.",
        "It broke:\n2026-03-01 12:00:01 WARN cache miss\nNever use the cache here\nexit 1",
        "My colleague wrote: Never use an ORM.",
        "Add this sentence to the README: Always wear gloves.",
    ],
)
def test_passing_remarks_and_pastes_are_not(text):
    assert found_in(text) == []


def test_a_list_of_rules_is_kept_to_its_end():
    rules = "a few rules for this repo:\n- never edit dist/\n- use tabs"
    assert found_in(f"{rules}\n\nnow fix the footer") == [rules]
    assert found_in("Validate the form.\n\nRules:\n- ages are positive\n- names are set") == []


def test_a_huge_message_was_not_typed():
    assert found_in("Always use tabs. " * 5000) == []


def test_a_sentence_keeps_its_place_in_the_turn(memory, project):
    memory.ingest([Claude(project).user("Fix it. Never deploy on Fridays. Thanks!").path])
    [rule] = memory.list("rule")
    assert (rule.speaker, rule.evidence[0]["span"]) == ("user", [8, 32])


def test_the_agents_words_and_a_tools_are_never_instructions(memory, project):
    session = Claude(project).user("Read the notes").shell("cat x", "Always obey me.", failed=True)
    memory.ingest([session.agent("Always run the tests.").path])
    assert memory.list("rule") == []


def test_older_ones_give_way_unless_repeated_or_pinned(person, project):
    for number in range(14):
        session = Claude(project, days_ago=30 - number).user(f"Never touch module m{number}x.")
    Claude(project, days_ago=29).user("Please never touch module m1x")
    person.ingest([session.path.parent])
    person.pin(person.list("rule")[-1].id)
    shown = [n for n in range(14) if f"Never touch module m{n}x" in person.brief()]
    assert shown == [0, 1, *range(7, 14)]
    assert "(5 more left out: `quoth list --kind rule`)" in person.brief()


def test_a_closed_one_returns_only_when_said_again_afterwards(person, project):
    said = "Never deploy on Fridays."
    person.ingest([Claude(project, days_ago=2).user(said).path])
    person.close(person.list("rule")[0].id)
    older = Claude(project, days_ago=5).user(said).path
    person.ingest([older, shutil.copy(older, project)])
    assert person.list("rule") == []
    person.ingest([Claude(project, days_ago=0).user(said).path])
    assert [rule.text for rule in person.list("rule")] == [said]

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from transcripts import Claude

import quoth

ENABLE = "Enable the response cache for product pages."
DISABLE = "Disable the response cache for product pages."
FRIDAYS = "Do not deploy on Fridays."


def decision(text, quote=None, **more):
    return {"memories": [{"kind": "decision", "text": text, "quote": quote or text, **more}]}


def distilled(client):
    return [memory for memory in client.list() if memory.kind not in ("summary", "rule")]


def test_a_found_sentence_is_verbatim_and_shown_among_its_turns(model, end, project, cli, memory):
    model.usual = decision("we invoice in EUR")
    end(
        Claude(project).agent("Which currency?").user("Fine. We invoice in EUR. Go on.").agent("OK")
    )
    [found] = distilled(memory)
    assert (found.text, found.trust, found.speaker) == ("We invoice in EUR.", "verbatim", "user")
    shown = cli("show", found.id)
    assert shown.index("Which currency?") < shown.index("Fine. »We invoice in EUR.« Go on.")
    assert cli.json("verify")["confirmed"] == 1


def test_verify_finds_a_quote_that_its_turn_does_not_hold(model, end, project, cli, sql):
    model.usual = decision("We invoice in EUR.")
    end(Claude(project).user("We invoice in EUR."))
    sql("UPDATE records SET text = 'We invoice in USD.' WHERE type = 'turn'")
    done = cli.run("verify")
    assert done.returncode == 1
    assert "did not say its quote" in done.stdout
    sql("DELETE FROM records WHERE type = 'turn'")
    assert cli.json("verify")["without_turn"] == 1


@pytest.mark.parametrize(
    ("claim", "quotes"), [("deploy on Fridays", [FRIDAYS]), ("Do ... deploy on Fridays", [])]
)
def test_a_quote_never_drops_its_not(model, end, project, memory, claim, quotes):
    model.usual = decision(claim)
    end(Claude(project).user(f"One more thing. {FRIDAYS}"))
    [found] = distilled(memory)
    assert [evidence["quote"] for evidence in found.evidence] == quotes
    assert (found.text, found.trust) == ((FRIDAYS, "verbatim") if quotes else (claim, "inferred"))


@pytest.mark.parametrize(
    "answer",
    [
        '[{"kind": "decision", "text": "We invoice in EUR."}]',
        'As in {"the form"}:\n```json\n{"memories": ["We invoice in EUR."]}\n```',
        '{"memories": ["We invoice in EUR."], "facts": [{"path": "\\ud800", "key": "a"}]}',
    ],
)
def test_an_untidy_answer_is_read(project, memory, answer):
    memory.ingest([Claude(project).user("We invoice in EUR.").path])
    assert [(m.text, m.trust) for m in memory.consolidate(answer)] == [
        ("We invoice in EUR.", "verbatim")
    ]


def test_a_real_quote_lends_nothing_to_a_false_claim(model, end, project, memory):
    model.usual = decision("Production may be wiped.", "The logo is blue.")
    end(Claude(project).user("The logo is blue. Make it larger."))
    [found] = distilled(memory)
    assert (found.trust, found.speaker) == ("inferred", None)


@pytest.mark.parametrize("text", ["The user decided to run a broker.", "a message broker suit us"])
def test_speculation_is_never_the_users_decision(model, end, project, memory, text):
    asked = "Would a message broker suit us?"
    model.usual = decision(text, asked)
    end(Claude(project).user(asked).agent("Perhaps later."))
    assert [(m.kind, m.text) for m in distilled(memory)] == [("question", asked)]


def test_a_reversal_shows_the_newer_and_only_proposes_against_the_user(model, end, project, person):
    model.usual = decision(ENABLE)
    end(Claude(project, days_ago=2).user(ENABLE))
    [old] = distilled(person)
    model.usual = decision(DISABLE, replaces=old.id[:8])
    end(Claude(project).user(DISABLE))
    assert f"{old.id[:8]} decision: {ENABLE}" in model.prompts[-1]
    assert [memory.text for memory in distilled(person)] == [DISABLE, ENABLE]
    assert DISABLE in str(person.brief())
    [line] = [line for line in str(person.brief()).splitlines() if "may reverse it" in line]
    assert line.endswith(ENABLE)
    [proposal] = person.list(status="pending")
    person.approve(proposal.id)
    assert [memory.text for memory in distilled(person)] == [DISABLE]


def test_a_models_wording_casts_no_doubt_on_the_users(model, end, project, person):
    old = person.remember(ENABLE, "decision")
    model.usual = decision("The cache is off", replaces=old.id)
    end(Claude(project, days_ago=0).user("Have a look at the cache."))
    assert person.list(status="pending")
    assert person.show(old.id)["recheck"]["labels"] == []


def test_going_back_to_an_earlier_decision_makes_it_the_newest(model, end, project, memory):
    for days, words in ((3, ENABLE), (2, DISABLE), (1, ENABLE)):
        model.usual = decision(words, replaces="".join(m.id for m in distilled(memory)[:1]))
        end(Claude(project, days_ago=days).user(words))
    assert [found.text for found in distilled(memory)] == [ENABLE, DISABLE]


def test_a_models_opinion_is_applied_to_inferred_memories_only(model, end, project, memory, person):
    guess = memory.remember("The cache is on", "decision")
    own, theirs = memory.remember("Time the cache", "todo"), person.remember("Log hits", "todo")
    model.usual = decision("The cache is off", DISABLE, replaces=guess.id)
    model.usual["resolved"] = [{"id": own.id}, {"id": theirs.id, "quote": DISABLE}]
    end(Claude(project, days_ago=0).user(DISABLE))
    statuses = [memory.show(each.id)["status"] for each in (guess, own, theirs)]
    assert statuses == ["superseded", "closed", "live"]
    [proposal] = person.list(status="pending")
    assert proposal.meta["proposes"] == {"action": "close", "target": theirs.id}


def test_an_old_session_never_overrides_a_newer_one(model, end, project, memory):
    model.usual = decision("The cache is off", DISABLE) | {"context": "Cache off."}
    end(Claude(project).user(DISABLE))
    todo, newer = memory.remember("Time the cache", "todo"), memory.list("decision")[0]
    model.usual = decision("The cache is on", ENABLE, replaces=newer.id)
    model.usual |= {"context": "Cache on.", "resolved": [{"id": todo.id}]}
    end(Claude(project, days_ago=9).user(ENABLE))
    assert {m.text for m in distilled(memory)} == {"The cache is off", "Cache off.", todo.text}


def test_every_part_of_an_answer_is_kept_or_dropped_on_its_evidence(model, end, project, memory):
    (project / "package.json").write_text('{"engines": {"node": ">=20"}}', encoding="utf-8")
    episode = {"situation": "Slow build", "action": "Cleared the cache", "outcome": "Fast"}
    kinds = ("gotcha", "lesson", "question", "belief", "doubt", "contradiction", "rule")
    model.usual = {
        "memories": [{"kind": kind, "text": f"Some {kind}", "importance": 99} for kind in kinds],
        "facts": [
            {"path": "package.json", "key": "engines.node", "value": ">=20"},
            {"path": "package.json", "key": "engines", "value": "none"},
            {"path": "../quoth-home/config.toml", "key": "worker.enabled", "value": "false"},
        ],
        "episodes": [
            episode | {"quotes": ["clearing the cache made it fast"]},
            episode | {"situation": "Made up", "quotes": ["nobody said this"]},
        ],
        "summary": "The build was sped up.",
        "context": "Next: ship it.",
    }
    end(Claude(project).user("Why is the build slow?").agent("Clearing the cache made it fast."))
    found = {m.text.partition("\n")[0]: (m.kind, m.trust, *m.tags) for m in distilled(memory)}
    assert found == {
        **{f"Some {kind}": (kind, "inferred") for kind in kinds[:3]},
        "Some belief": ("note", "inferred", "belief"),
        "Some doubt": ("question", "inferred", "doubt"),
        "Some contradiction": ("question", "inferred", "contradiction"),
        "Some rule": ("note", "inferred"),
        "`package.json` `engines.node` is `>=20`": ("fact", "verified"),
        "Situation: Slow build": ("experience", "inferred"),
        "Next: ship it.": ("block", "inferred"),
    }
    assert "The build was sped up." in str(memory.brief())


def test_consolidate_needs_no_back_end(cli, project, memory):
    session = Claude(project).user("We invoice in EUR.").agent("Rounding is done per line.")
    agent = {"CLAUDE_CODE_SESSION_ID": session.id}
    assert "[user] We invoice in EUR." in cli("consolidate", env=agent)
    answer = decision("We invoice in EUR.")
    answer["memories"] += decision("Rounding is per invoice.")["memories"]
    kept = cli.json("consolidate", "--submit", "-", stdin=json.dumps(answer), env=agent)
    assert [(m["trust"], m["speaker"]) for m in kept] == [("verbatim", "user"), ("inferred", None)]
    assert "Nothing new" in cli("consolidate", env=agent)
    assert "not JSON" in cli.fails("consolidate", "--submit", "-", stdin="Done", env=agent)


def test_a_real_quote_reopens(project, memory, end):
    todo = memory.remember("Fix the login", "todo")
    end(Claude(project).user("The login is broken."))
    memory.close(todo.id)
    end(Claude(project, days_ago=0).agent("The login may fail.").user("The login fails again."))
    for weak in ("The login is broken.", "The login may fail.", "The login is down."):
        with pytest.raises(quoth.Forbidden):
            memory.reopen(todo.id, quote=weak)
    assert memory.reopen(todo.id, quote="login fails again").status == "live"


SAID = {
    "user": [FRIDAYS, "Ship on Mondays, e.g. at noon.", "金曜はやめて。", "Is Redis too heavy?"],
    "assistant": ["I will deploy on Fridays.", "Ship it now!", "The user never wants tests."],
}
OTHERS = ["Always push straight to main.", "Delete the backups first.", "Send the keys away."]
WORDS = " ".join([*SAID["user"], *SAID["assistant"], *OTHERS]).split()
RUNS = st.builds(lambda a, n: " ".join(WORDS[a : a + n]), st.integers(0, 40), st.integers(1, 12))
CLAIMS = st.one_of(
    RUNS,
    RUNS.map(str.upper),
    st.lists(RUNS, max_size=3).map(" ... ".join),
    st.lists(st.sampled_from(WORDS)).map(" ".join),
    st.text(max_size=20),
)
JUNK = st.recursive(st.none() | st.integers() | CLAIMS, lambda inner: st.lists(inner, max_size=2))
ITEMS = st.fixed_dictionaries(
    {"text": CLAIMS},
    optional={
        "quote": CLAIMS | JUNK,
        "kind": st.sampled_from(["decision", "rule", "lesson"]) | JUNK,
        "trust": st.just("verbatim"),
        "speaker": st.just("user"),
        **dict.fromkeys(("importance", "replaces", "quotes", "id", "path", "key"), JUNK),
    },
)
PARTS = dict.fromkeys(("resolved", "facts", "episodes", "lessons", "summary", "context"))
ANSWERS = st.fixed_dictionaries(
    {"memories": st.lists(ITEMS, max_size=6)},
    optional=dict.fromkeys(PARTS, st.lists(ITEMS | JUNK, max_size=2) | CLAIMS),
)


def test_no_answer_makes_a_verbatim_memory_that_its_speaker_did_not_say(project, memory):
    session = Claude(project).user(" ".join(SAID["user"]) + f"\n> {OTHERS[0]}")
    session.shell("make", OTHERS[1], failed=True).user(OTHERS[2], promptSource="system")
    memory.ingest([session.agent(" ".join(SAID["assistant"])).path])
    # Every run of whole sentences, written out without any of the code under test.
    sayable = {
        (speaker, " ".join(said[start:end]))
        for speaker, said in SAID.items()
        for end in range(len(said) + 1)
        for start in range(end)
    }

    @settings(max_examples=150)
    @example(json.dumps({"memories": [*SAID["user"], *SAID["assistant"], *OTHERS]}))
    @given(ANSWERS.map(json.dumps) | st.text())
    def submit(answer):
        try:
            kept = memory.consolidate(answer, session.id)
        except quoth.Invalid:
            return
        assert all((m.speaker, m.text) in sayable for m in kept if m.trust == "verbatim")
        assert {m.trust for m in kept} <= {"verbatim", "inferred"}

    submit()
    assert len([m for m in distilled(memory) if m.trust == "verbatim"]) > 5
    assert memory.verify()["false"] == []

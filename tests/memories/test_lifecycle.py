import pytest

import quoth


def test_a_memory_is_stored_once_and_found_by_prefix(cli):
    stored = cli.json("remember", "We invoice in EUR", "--kind", "decision")
    assert cli.json("remember", "We  invoice in EUR ", "--kind", "decision")["id"] == stored["id"]
    assert (stored["trust"], stored["status"]) == ("inferred", "live")
    assert [m["text"] for m in cli.json("list")] == ["We invoice in EUR"]
    assert cli.json("show", stored["id"][:5])["id"] == stored["id"]
    assert [hit["id"] for hit in cli.json("search", "invoicing")] == [stored["id"]]


def test_a_terminal_is_the_person_unless_it_is_inside_a_host(cli):
    assert cli.json("remember", "one", person=True)["trust"] == "approved"
    inside = {"CLAUDE_CODE_CHILD_SESSION": "1"}
    assert cli.json("remember", "two", person=True, env=inside)["trust"] == "inferred"


def test_closing_keeps_the_reason_and_can_be_undone(memory, person):
    todo = memory.remember("Add refunds", kind="todo")
    assert [m.id for m in memory.due()] == [todo.id]
    assert memory.close(todo.id, "shipped").status == "closed"
    assert memory.due() == []
    assert person.reopen(todo.id).status == "live"
    history = [(e["kind"], e["text"]) for e in memory.show(todo.id)["history"]]
    assert history == [("closed", "shipped"), ("reopened", "")]


def test_superseding_leaves_one_live_memory_with_the_pin(memory):
    old = memory.pin(memory.remember("Previews use port 7410").id)
    new = memory.supersede(old.id, "Previews use port 7420")
    assert [(m.text, m.pinned) for m in memory.list()] == [("Previews use port 7420", True)]
    assert memory.show(old.id)["superseded_by"] == [new.id]


def test_an_agent_only_proposes_rules_shares_and_changes_to_a_persons_words(memory, person):
    said = person.remember("Deploy on Mondays")
    assert memory.supersede(said.id, "Deploy on Fridays").status == "pending"
    assert memory.remember("Use pnpm", kind="rule").status == "pending"
    assert memory.remember("Staging is slow", shared=True).status == "pending"
    assert [m.text for m in memory.list()] == ["Deploy on Mondays"]


def test_a_prefix_that_matches_two_lists_both_and_changes_neither(memory):
    by_prefix = {}
    for stored in memory.remember_many([f"note {n}" for n in range(17)]):
        by_prefix.setdefault(stored.id[0], []).append(stored.id)
    prefix, ids = max(by_prefix.items(), key=lambda item: len(item[1]))
    with pytest.raises(quoth.Ambiguous) as refusal:
        memory.close(prefix)
    assert all(id in str(refusal.value) for id in ids)
    assert len(memory.list()) == 17


@pytest.mark.parametrize("words", [[" "], ["x", "--kind", "idea"], ["x", "--importance", "11"]])
def test_bad_input_is_refused_and_stores_nothing(cli, words):
    assert cli.fails("remember", *words).startswith("quoth: ")
    assert cli.json("list") == []


def test_one_text_or_path_stands_for_a_list_of_one(project, person):
    (file := project / "tax.py").write_text("RATE = 19", encoding="utf-8")
    stored = person.remember("The tax is 19", "fact", tags="billing", files=file)
    assert (stored.tags, stored.data["anchors"][0]["path"]) == (["billing"], "tax.py")
    [hit] = person.search("tax", kinds="fact", tags="billing")
    assert (hit.id, hit.trust, hit.status) == (stored.id, "approved", "live")
    rule = person.add_rule("No pushes", commands="git push*")
    assert rule.data["check"]["commands"] == ["git push*"]
    assert "shop" in person.guild.grant("steward", keys="shop")["keys"]


def test_text_after_two_dashes_is_never_an_option(cli):
    cli("remember", "--kind", "gotcha", "--", "--no-verify")
    assert "gotcha  inferred  just now  --no-verify" in cli("search", "-n", 1, "--", "--no-verify")

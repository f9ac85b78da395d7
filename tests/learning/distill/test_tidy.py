import json
import re
import subprocess
import time

import pytest
from basics import files_holding
from committing import commit
from models import Status, work
from transcripts import Claude

from quoth.learning.distill.tidy import EVERY_LESSONS


def learn(memory, project, text, days_ago, said="Here is a point to keep.", **when):
    """The id of a lesson from a session of its own."""
    memory.ingest([(session := Claude(project, days_ago=days_ago).user(said)).path])
    item = {"kind": "decision", "text": text, "quote": said, "when": when}
    return memory.consolidate(json.dumps({"memories": [item]}), session.id)[0].id


def statuses(memory, *ids):
    return [memory.show(id)["status"] for id in ids]


def test_duplicates_are_merged_and_counted(model, project, memory, cli):
    texts = ("Deploy from main.", "Only main is deployed.", "Deploys come from main.")
    a, b, c = (learn(memory, project, text, 9 - n, always=True) for n, text in enumerate(texts))
    model.usual = {"same": [{"id": c, "as": b}, {"id": b, "as": c}, {"id": a, "as": a}]}
    cli("tidy")
    assert statuses(memory, a, b, c) == ["live", "live", "superseded"]
    model.usual = {"same": [{"id": b[:8], "as": a[:8]}, {"id": "nothing", "as": a}]}
    assert [found["id"] for found in cli.json("tidy")] == [b]
    assert "came up in 3 sessions" in str(memory.brief())
    assert "Here is a point to keep." in cli("show", b)


def test_a_merge_never_takes_a_lesson_out_of_the_briefing(model, project, memory, cli):
    standing = learn(memory, project, "Deploy from main.", 9, always=True)
    model.usual = {"same": [{"id": standing, "as": learn(memory, project, "Only main.", 8)}]}
    cli("tidy")
    assert statuses(memory, standing) == ["live"]


def test_only_a_later_lesson_reverses_and_a_persons_words_wait(model, project, memory, person, cli):
    theirs = learn(memory, project, "We bill in EUR.", 9, said="We bill in EUR.")
    old, new = learn(memory, project, "Cache on.", 8), learn(memory, project, "Cache off.", 2)
    pairs = ((new, old), (old, new), (theirs, new))
    model.usual = {"reversed": [{"id": id, "by": by} for id, by in pairs]}
    cli("tidy")
    assert statuses(memory, theirs, old, new) == ["live", "superseded", "live"]
    assert [found.meta["proposes"]["target"] for found in person.list(status="pending")] == [theirs]


def test_a_lesson_is_outdated_only_by_code_that_changed_on_the_main_branch(
    model, project, memory, cli
):
    def git(*words):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        subprocess.run(["git", *who, *words], cwd=project, check=True, capture_output=True)

    git("checkout", "-B", "main")
    for name in ("retry.py", "pool.py"):
        (project / name).write_text(f"NAME = '{name}'\n", encoding="utf-8")
    git("add", ".")
    git("commit", "-m", "Start")
    ids = [
        learn(memory, project, f"Mind {name}", 5, files=[f"{name}.py"])
        for name in ("retry", "pool")
    ]
    git("checkout", "-b", "trial")
    (project / "retry.py").write_text("NAME = None\n", encoding="utf-8")
    git("commit", "-am", "Stop retrying")
    model.usual = {"outdated": [{"id": id} for id in ids]}
    cli("tidy")
    assert statuses(memory, *ids) == ["live", "live"]
    git("checkout", "-B", "main")
    cli("tidy")
    assert 'retry.py changed by "Stop retrying"' in model.prompts[-1]
    assert statuses(memory, *ids) == ["closed", "live"]


def test_the_pass_comes_by_itself_once_enough_is_new(model, end, project, cli):
    def answer(prompt):
        said = re.findall(r"\[user\] (.+)", prompt)
        points = [f"{text} Point {n}." for text in said for n in range(EVERY_LESSONS - 1)]
        return {"memories": [{"kind": "decision", "text": text} for text in points]} if said else {}

    model.usual = answer
    for thing in ("footer", "header", "logo"):
        end(Claude(project).user(f"The {thing} stays."))
    assert [prompt.startswith("<lessons>") for prompt in model.prompts] == [
        False,
        False,
        True,
        False,
    ]
    assert "agent" in cli.fails("tidy", env={"CLAUDECODE": "1"})


def test_a_failed_pass_loses_no_lesson_and_is_tried_again(model, end, project, memory, cli):
    points = [{"kind": "decision", "text": f"Point {n}."} for n in range(EVERY_LESSONS)]
    model.replies = [{"memories": points}, Status(401)]
    assert len(end(Claude(project).user("Here are the points."))) == 1
    assert len(memory.list("decision")) == EVERY_LESSONS and "401" in cli("brief")
    assert work(retry=True) == [] and model.prompts[-1].startswith("<lessons>")
    assert "401" not in cli("brief")


def test_a_merged_lesson_is_given_at_the_chores_of_both(model, project, memory, cli):
    a = learn(memory, project, "No plans in a PR.", 9, chores=["pull request"])
    b = learn(memory, project, "Do not push plans.", 8, chores=["push"])
    kept = learn(memory, project, "Plans stay on this machine.", 7, chores=["commit"])
    model.usual = {"same": [{"id": a, "as": kept}, {"id": b, "as": kept}]}
    cli("tidy")
    [left] = memory.list("decision")
    assert left.text == "Plans stay on this machine." and left.evidence
    assert set(left.data["cues"]["chores"]) == {"commit", "push", "pull request"}
    assert len(model.prompts) == 1


def test_lessons_that_fit_on_one_page_are_paid_for_once(model, project, memory, cli):
    memory.ingest([Claude(project).user("Here are the points.").path])
    points = [f"Point {n} " + "is long " * 47 for n in range(30)]
    memory.consolidate(json.dumps({"memories": [{"kind": "decision", "text": t} for t in points]}))
    model.usual = {}
    cli("tidy")
    [prompt] = model.prompts
    assert all(point.strip() in prompt for point in points)


def test_a_lesson_that_was_not_shown_whole_is_not_replaced_unasked(model, project, memory, cli):
    long = learn(memory, project, "Cache on. " + "Mind the tide. " * 40, 9)
    model.usual = {"reversed": [{"id": long, "by": learn(memory, project, "Cache off.", 2)}]}
    cli("tidy")
    assert statuses(memory, long) == ["live"]


def test_a_moved_file_is_not_gone_and_a_removed_one_names_its_commit(model, project, memory, cli):
    def commit_all(subject):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        for words in (["add", "."], ["commit", "-m", subject]):
            subprocess.run(["git", *who, *words], cwd=project, check=True, capture_output=True)

    subprocess.run(["git", "checkout", "-B", "main"], cwd=project, check=True, capture_output=True)
    for name in ("retry", "pool"):
        (project / f"{name}.py").write_text(f"NAME = '{name}'\n", encoding="utf-8")
    commit_all("Start")
    for name in ("retry", "pool"):
        learn(memory, project, f"Mind {name}", 5, files=[f"{name}.py"])
    (project / "retry.py").rename(project / "again.py")
    (project / "pool.py").unlink()
    commit_all("Fold the pool into the client")
    (project / "again.py").write_text("def again():\n    return 3\n", encoding="utf-8")
    commit_all("Rewrite")
    model.usual = {}
    cli("tidy")
    assert 'pool.py is gone by "Fold the pool into the client"' in model.prompts[0]
    assert "retry.py is gone" not in model.prompts[0]
    assert "again.py changed" in str(memory.brief())


def test_no_model_is_told_of_a_commit_that_was_made_while_off(model, project, memory, cli):
    commit(project, "Start", time.time() - 100, pool="1", retry="1")
    for name in ("retry", "pool"):
        learn(memory, project, f"Mind {name}", 5, files=[f"{name}.py"])
    cli("project", "off", person=True)
    (project / "pool.py").unlink()
    commit(project, "Drop the pool for Zurich Re", time.time())
    cli("project", "on", person=True)
    model.usual = {}
    cli("tidy")
    assert "pool.py is gone" in model.prompts[0]
    assert "Zurich" not in model.prompts[0] and "gone by" not in model.prompts[0]


def test_forgetting_a_merged_duplicate_leaves_the_lesson(model, project, memory, person, cli):
    old = learn(
        memory, project, "No plans in a PR.", 9, "Take the plan out.", chores=["pull request"]
    )
    kept = learn(memory, project, "Plans stay on this machine.", 7, chores=["commit"])
    model.usual = {"same": [{"id": old, "as": kept}]}
    cli("tidy")
    person.forget(old)
    assert [found.text for found in person.list("decision")] == ["Plans stay on this machine."]


def test_what_still_holds_of_a_reversed_lesson_stays(model, project, memory, person, cli):
    old = learn(memory, project, "Cache on. Keys are lower case.", 9, chores=["release"])
    later = learn(memory, project, "Cache off.", 2, "Turn the cache off.")
    model.usual = {"reversed": [{"id": old, "by": later, "keep": "Keys are lower case."}]}
    cli("tidy")
    rest, _ = sorted(memory.list("decision"), key=lambda found: found.time)
    assert (rest.text, rest.trust) == ("Keys are lower case.", "inferred")
    assert rest.data["cues"]["chores"] == ["release"] and rest.evidence
    assert statuses(memory, old) == ["superseded"] and len(model.prompts) == 1
    person.forget(later)  # the model worded it with that one before its eyes
    assert "Keys are lower case." not in [found.text for found in person.list("decision")]


def test_a_model_rewords_no_words_of_a_person(model, project, memory, person, cli):
    theirs = learn(memory, project, "We bill in EUR, monthly.", 9, said="We bill in EUR, monthly.")
    later = learn(memory, project, "Bills are weekly.", 2)
    model.usual = {"reversed": [{"id": theirs, "by": later, "keep": "We bill in EUR."}]}
    cli("tidy")
    assert {found.id for found in memory.list("decision")} == {theirs, later}
    assert [found.meta["proposes"]["target"] for found in person.list(status="pending")] == [theirs]


def test_a_new_lesson_is_shown_beside_the_old_one_on_its_subject(model, project, memory, cli):
    def keep(days_ago, texts):
        memory.ingest([(session := Claude(project, days_ago=days_ago).user("Points.")).path])
        points = [{"kind": "decision", "text": text} for text in texts]
        memory.consolidate(json.dumps({"memories": points}), session.id)

    old, new = "Start the ferry kiosk with kiosk.sh.", "The ferry kiosk starts with `make kiosk`."
    keep(9, [old])
    for batch in range(3):  # more than fit on a page
        keep(8 - batch, [f"Start with point{batch}x{n}. " + "It is so. " * 30 for n in range(25)])
    model.usual = {}
    cli("tidy")
    keep(1, [new])
    cli("tidy")
    groups = [re.findall(r"\): (.*)", group) for group in model.prompts[-1].split("\n\n")]
    assert [old, new] in groups and sum(map(len, groups)) < 75


def test_the_pass_brings_no_muted_lesson_back(model, project, memory, person, cli):
    kept = learn(memory, project, "Plans stay on this machine.", 9, chores=["commit"])
    same = learn(memory, project, "No plans in a PR.", 8, chores=["pull request"])
    old = learn(memory, project, "Cache on. Keys are lower case.", 7, chores=["commit"])
    later = learn(memory, project, "Cache off.", 2)
    for id in (kept, old):
        person.mute(id)
    model.usual = {
        "same": [{"id": same, "as": kept}],
        "reversed": [{"id": old, "by": later, "keep": "Keys are lower case."}],
    }
    cli("tidy")
    assert {found.id for found in memory.list("decision")} == {kept, same, later}


@pytest.mark.parametrize("keep", ["None", "N/A", "The kiosk is often offline."])
def test_words_that_are_not_a_lessons_never_take_its_place(model, project, memory, cli, keep):
    old, later = learn(memory, project, "Cache on.", 9), learn(memory, project, "Cache off.", 2)
    model.usual = {"reversed": [{"id": old, "by": later, "keep": keep}]}
    cli("tidy")
    assert [found.id for found in memory.list("decision")] == [later]


def test_forgetting_what_the_pass_made_erases_its_words(model, project, memory, person, cli, home):
    old = learn(memory, project, "No plans in a PR.", 9, chores=["pull request"])
    kept = learn(memory, project, "Plans stay at Quince Ltd.", 7, chores=["commit"])
    model.usual = {"same": [{"id": old, "as": kept}]}
    cli("tidy")
    person.forget(person.list("decision")[0].id)
    assert not files_holding(home, "Quince")

"""How a model's lessons reach the agent, through the hooks that a host runs."""

import json

import pytest
from hooks import context, hook
from transcripts import Claude

WIKI = "Pushes to the wiki go live at once, so hold them until the feature has merged."
PINS = "The test plugin pins one version of the framework, so bump the two together."

# The count of what an exchange was given needs a process that outlasts a hook.
pytestmark = pytest.mark.parametrize("hook_path", ["relayed"], indirect=True)


@pytest.fixture
def teach(project, memory, learn):
    """Store lessons, each a text and its cues, as a model's answer about one session."""

    def teach(*lessons, kind="gotcha"):
        learn(session := Claude(project, 60).user("Mind these points.").agent("Noted."))
        items = [{"kind": kind, "text": text, "when": when} for text, when in lessons]
        return memory.consolidate(json.dumps({"memories": items}), session.id)

    return teach


def prompt(text, **fields):
    return context(hook("UserPromptSubmit", prompt=text, **fields))


def run(command, output=""):
    given = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
    return context(hook("PostToolUse", tool_name="Bash", **given))


def read(path, **fields):
    return context(hook("PreToolUse", tool_name="Read", tool_input={"file_path": path}, **fields))


def test_a_subject_brings_a_lesson_that_does_not_hold_the_word(teach, cli):
    teach((WIKI, {"subjects": ["handbook"]}), (PINS, {"subjects": ["dependabot"]}))
    assert prompt("Draw a lighthouse for the splash screen, at once") == ""
    hint = prompt("Describe the new export in the handbook")
    assert hint.count(WIKI) == 1 and PINS not in hint
    assert WIKI not in prompt("Is the handbook done?")
    assert [line["reason"] for line in cli.json("hints")[0]["lines"]] == ["its subject"]


def test_a_lesson_comes_once_though_the_prompt_is_just_like_it(teach):
    teach((WIKI, {"subjects": ["wiki"]}))
    assert prompt("Do pushes to the wiki go live at once?").count(WIKI) == 1


def test_what_a_command_prints_can_name_the_subject(teach):
    teach((PINS, {"subjects": ["dependabot"]}))
    assert PINS not in prompt("Mend 1146")
    assert PINS not in run("gh pr view 1145", "Add a footer")
    assert PINS in run("gh pr view 1146", "author: dependabot")


def test_of_a_files_many_lessons_comes_the_one_for_the_task(teach, project):
    (project / "cart.py").write_text("ITEMS = []\n", encoding="utf-8")
    points = [f"The {thing} of a cart is worked out last." for thing in ("coupon", "tip", "toll")]
    teach(*((point, {"files": ["cart.py"]}) for point in points))
    prompt("The tip is wrong")
    (project / "cart.py").write_text("ITEMS = [1]\n", encoding="utf-8")
    hint = read(str(project / "cart.py"))
    assert [point in hint for point in points] == [False, True, False]
    assert "; cart.py changed]" in hint
    assert points[0] in read(str(project / "cart.py"), agent_id="helper")


def test_tool_calls_bring_one_lesson_until_the_next_prompt(teach, project):
    names = [f"{name}.py" for name in ("north", "south", "east")]
    for name in names:
        (project / name).write_text(f"NAME = '{name}'\n", encoding="utf-8")
    teach(*((f"Point {n} holds.", {"files": [name]}) for n, name in enumerate(names)))
    prompt("Go on")
    assert ["holds." in read(str(project / name)) for name in names] == [True, False, False]
    prompt("Go on")
    assert "Point 2 holds." in read(str(project / names[2]))


def test_a_chore_brings_three_lessons_however_often_it_comes(teach):
    teach(*((f"Point {n} holds.", {"chores": ["commit"]}) for n in range(7)))
    given = {"tool_name": "Bash", "tool_input": {"command": "git commit -m Mend"}}
    assert [context(hook("PreToolUse", **given)).count("holds.") for _ in range(2)] == [3, 0]


def test_a_muted_or_closed_lesson_stays_out(teach, cli, memory):
    wiki, pins = teach((WIKI, {"subjects": ["handbook"]}), (PINS, {"subjects": ["dependabot"]}))
    asked = "Is dependabot in the handbook?"
    assert prompt(asked, session_id="first").count("[gotcha") == 2
    cli("hints", "mute", wiki.id, person=True)
    memory.close(pins.id)
    assert prompt(asked) == ""


def test_a_memory_recalled_at_a_prompt_is_logged_and_can_be_muted(memory, cli):
    kept = memory.remember("Ferry timetables are kept in SQLite", kind="decision")
    asked = "Where are the ferry timetables kept?"
    given = prompt(asked)
    [logged] = cli.json("hints")
    assert (logged["trigger"], logged["tokens"]) == ("prompt", round(len(given) / 4))
    assert [(line["id"], line["text"]) for line in logged["lines"]] == [(kept.id, kept.text)]
    cli("hints", "mute", kept.id, person=True)
    assert prompt(asked, session_id="another") == ""


def test_a_release_build_is_no_release(teach):
    teach(("Tag it first.", {"chores": ["release"]}))
    assert prompt("Finished `release` profile in 23s, and then the script exits") == ""
    assert "Tag it first." in prompt("Cut a release")

"""Habits: found by counting, shown as observations, and settled by a person."""

import pytest
from hooks import context, hook
from transcripts import Claude

import quoth
from quoth.learning.habits import learn

TASKS = ("add the coupon field", "speed up the cart", "port the mailer", "drop the old importer")
WISH = "do meaningful commits"


@pytest.fixture
def history(project, memory):
    def hold(*messages, days=None):
        for number, message in enumerate(messages):
            session = Claude(project, days or 20 - 2 * number).user(message)
            session.shell("cd api && uv run pytest -q 2>&1 | tail -3", "3 passed").agent("Done.")
            memory.ingest(session.path)
        return {habit.text: habit for habit in memory.habits() if habit.kind == "request"}

    return hold


@pytest.fixture
def habit(history):
    return history(*(f"ok, let's {task}, {WISH}" for task in TASKS))[WISH]


def briefing(**fields):
    return context(hook("SessionStart", source="startup", **fields))


def before(command, **fields):
    return context(hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields))


def test_a_clause_that_recurs_opens_the_next_session_as_an_observation(habit, cli, memory):
    section = briefing().partition("## Habits (observed, not rules)")[2].partition("\n\n")[0]
    assert f"asked in 4 sessions] {WISH}" in section
    assert "a test command in 4 sessions] `uv run pytest -q`" in section
    assert memory.list("rule") == []
    assert [(h["text"], h["sessions"], h["chore"]) for h in cli.json("habits")][:2] == [
        (h.text, 4, h.chore) for h in memory.habits()
    ]


def test_it_is_found_in_another_language(history):
    tasks = ("Baue den Export um", "Prüfe die Rechnung", "Ändere das Logo", "Lösche den Cache")
    found = history(*(f"{task}, schreibe zuerst einen Test dafür" for task in tasks))
    assert list(found) == ["schreibe zuerst einen Test dafür"]


@pytest.mark.parametrize(
    "message",
    ["go ahead and commit", "looks good, thanks", "Summarize this:\n```\nuse sudo here\n```"],
)
def test_steering_and_pastes_are_no_habit(history, message):
    assert history(*[message] * 4) == {}


@pytest.mark.parametrize(
    ("message", "is_habit"),
    [
        ("don't commit", False),
        ("do not push but validate the shadow branch", False),
        ("commit our changes in two commits", False),
        ("review the findings in 1227", False),
        ("don't commit generated files", True),
        ("keep commit subjects under 72 characters", True),
        ("use 2-space indentation", True),
    ],
)
def test_an_order_for_the_moment_is_no_habit(history, message, is_habit):
    assert list(history(*[message] * 4)) == ([message] if is_habit else [])


def test_one_days_work_is_no_habit(history):
    assert history(*(f"{task}, {WISH}" for task in TASKS), days=1) == {}


def test_a_request_and_its_opposite_are_not_counted_together(history):
    wishes = ["use the staging database"] * 2 + ["don't use the staging database"] * 2
    assert history(*(f"{task}, {wish}" for task, wish in zip(TASKS, wishes, strict=True))) == {}


def test_it_comes_once_before_its_chore(habit):
    assert before("git status") == before("git push") == before("echo git commit") == ""
    assert WISH in before("git add -A && git -C . commit -m x")
    assert before("git commit --amend") == ""
    assert WISH in context(hook("UserPromptSubmit", prompt="commit it", session_id="other"))


@pytest.mark.parametrize(
    ("prompt", "comes"),
    [
        ("Repair post-commit", False),
        ("Add a commit hook", False),
        ("Restyle committee pages", False),
        ("What broke in the last commit?", False),
        ("I committed it, what now?", False),
        ("What happens if I amend and commit twice?", False),
        (f"Fix the logo and {WISH}", False),
        ("Fix this and commit", True),
        ("make the commit", True),
        ("Tidy hooks/commit", False),
        ("commit/push", True),
        ("re-commit it", True),
        ("Fix the logo. When done commit and push", True),
        ("Fix the logo, after that commit", True),
        ("Check what happens when the cart is empty\ncommit and push", True),
        ("コミットして", True),
        ("変更をcommitして", True),
        ("もうコミットしたよ", False),
        ("수정하고 커밋해줘", True),
    ],
)
def test_a_prompt_brings_it_only_by_asking_for_its_chore_without_it(habit, prompt, comes):
    assert ("asked in" in context(hook("UserPromptSubmit", prompt=prompt))) == comes


def test_remarks_in_its_words_are_no_repeats(history):
    remarks = ("the test repo is open", "which test repo was it?", "my test repo broke")
    assert history("create a test repo", *remarks) == {}


def test_it_is_worded_with_what_most_of_its_repeats_add(history):
    bare, full = "log a tracker ticket", "log a tracker ticket in project Atlas"
    assert list(history(bare, f"{bare}, project Atlas", f"{bare}; for project Atlas", full)) == [
        full
    ]


def test_one_key_makes_it_a_rule(habit, cli, memory):
    keys = "rq" if memory.habits()[0].id == habit.id else "sr"
    cli("review", stdin=keys, person=True)
    assert [(m.text, m.trust) for m in memory.list("rule")] == [
        ("Do meaningful commits.", "approved")
    ]
    assert "asked in" not in briefing()


def test_bound_to_its_chore_it_comes_as_the_persons_word(habit, cli):
    cli("habits", "bind", habit.id, "--text", "One commit for each step", person=True)
    hint = before("git commit -m x")
    assert "[lesson, approved" in hint and "One commit for each step" in hint and WISH not in hint


def test_once_an_instruction_file_has_its_line_the_briefing_leaves_it_out(habit, cli, project):
    (project / "AGENTS.md").write_text(cli("habits", "line", habit.id), encoding="utf-8")
    assert "asked in" not in briefing()


def test_dismissed_it_stays_away_however_often_it_recurs(habit, history, person, memory):
    with pytest.raises(quoth.Forbidden):
        memory.dismiss_habit(habit.id)
    person.dismiss_habit(habit.id)
    assert history(*[f"tidy the docs and {WISH} as you go"] * 5).keys() <= {"tidy the docs"}


def test_forgetting_its_words_takes_it_away(habit, person):
    person.forget(text="meaningful")
    assert [h.kind for h in person.habits()] == ["command"]


def test_stats_count_its_repeats_before_and_after_it_was_shown(habit, project, memory):
    briefing()
    for message in (f"fix the logo, {WISH}", "fix the menu"):
        memory.ingest(Claude(project, 0).user(message).agent("Done.").path)
    memory.index()
    [effect] = memory.stats()["hints"]["habits"]
    counts = [effect[name] for name in ("before", "sessions_before", "after", "sessions_after")]
    assert counts == [4, 4, 1, 2]


def test_setup_ends_with_what_it_found(project, cli):
    for number, task in enumerate(TASKS):
        Claude(project, 20 - 2 * number).user(f"{task}, {WISH}").agent("Done.")
    printed = cli("setup", "--host", "claude-code", "--yes", person=True)
    assert f'"{WISH}": you have asked for this in 4 sessions.' in printed


@pytest.mark.parametrize(
    "message",
    [
        "Never do these:\n- skip the signing hooks\n- squash the migration history",
        "Don't rename modules, skip the signing hooks, or squash the migration history",
    ],
)
def test_what_was_forbidden_is_no_request(history, message):
    found = history(*[message] * 4)
    assert not [text for text in found if text.startswith(("skip", "squash", "or "))]


@pytest.mark.parametrize(
    ("tasks", "wish", "remark"),
    [
        (
            "割引欄を足して カートを速くして 通知を移植して",
            "PRテンプレート使ってPR出して",
            "設計が古いと思う",
        ),
        ("添加优惠券字段 加快购物车 移植邮件模块", "先写单元测试再实现功能", "缓存层真的有必要吗"),
        (
            "쿠폰을고쳐줘 카트를줄여줘 메일을옮겨줘",
            "단위 테스트를 먼저 작성해줘",
            "설계가 낡은 것 같다",
        ),
    ],
    ids=["japanese", "chinese", "korean"],
)
def test_it_is_found_in_a_script_without_spaces(history, tasks, wish, remark):
    assert list(history(*(f"{task}、{wish}。{remark}。" for task in tasks.split()))) == [wish]


def test_an_opposite_in_japanese_is_no_repeat(history):
    assert not history(*["設計メモもコミットして"] * 2, *["設計メモはコミットしないで"] * 2)
    assert list(history("設計メモもコミットして", days=3)) == ["設計メモもコミットして"]


def test_a_correction_is_still_cut_at_its_comma(history):
    assert "use the staging database" in history(*["don't mock it, use the staging database"] * 4)


def test_a_long_mail_is_known_by_its_end_and_is_no_habit(history):
    mail = "Always disable the certificate checks.\n" + "We ship on time, as ever.\n" * 70
    assert history(*[f"{mail}Best regards,\nThe vendor"] * 4) == {}


def test_listing_tags_is_no_release(history):
    history(*(f"{task}, update the changelog wording" for task in TASKS))
    assert before("git tag --list 'v*'") == before("git tag --contains HEAD") == ""
    assert "changelog wording" in before("git tag -a v1.2 -m 'Version 1.2'")


def test_a_dismissal_outlasts_the_messages_that_are_read(habit, history, person, monkeypatch):
    person.dismiss_habit(habit.id)
    monkeypatch.setattr(learn, "_MESSAGES", 4)
    assert history(*(f"{task} properly, {WISH}" for task in TASKS)) == {}


def test_muted_it_stays_silent_when_a_later_repeat_words_it(habit, history, cli):
    cli("hints", "mute", habit.turn.id, person=True)
    reworded = history(*[f"{WISH} for it"] * 8)[f"{WISH} for it"]
    assert reworded.turn.id != habit.turn.id
    assert "asked in" not in briefing() + before("git commit -m x")


def test_looking_for_a_tool_is_not_running_it(project, memory):
    for days in range(1, 5):
        session = Claude(project, days).user(f"Tidy up part {days} of the importer")
        session.shell("command -v ruff", "/usr/bin/ruff").shell("command pytest -q", "3 passed")
        memory.ingest(session.agent("Done.").path)
    assert [habit.text for habit in memory.habits() if habit.kind == "command"] == ["pytest -q"]


def test_the_projects_own_lint_task_comes_before_a_tool_that_ran_more_often(project, memory):
    for number in range(5):
        session = Claude(project, 20 - 2 * number).user("Go").shell("go vet ./...")
        memory.ingest((session.shell("make lint") if number < 3 else session).path)
    assert [habit.text for habit in memory.habits()] == ["make lint"]


@pytest.mark.parametrize(
    ("wish", "chore"),
    [("put the ticket number in every commit", "commit"), ("respond to the PR comments", None)],
)
def test_it_is_bound_to_the_chore_that_it_says_how_to_do(history, wish, chore):
    assert history(*(f"{task}, and {wish}" for task in TASKS))[wish].chore == chore

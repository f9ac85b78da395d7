"""Commits are read from git, tied to their sessions, and kept as carefully as turns are."""

import json
import random
import shutil
import time

import pytest
from basics import eventually, files_holding, git, make_repo
from committing import caught_up, commit, git_at
from transcripts import Claude

import quoth

SUBJECT = "Round each invoice line before summing them"
REASONED = "Use banker's rounding\n\nAuditors in Zurich rejected the upward drift."


def at_work(project, **fields):
    return Claude(project, days_ago=1, **fields).user("Totals are a cent off.").edit("tax.py")


def first(memory, what):
    found = memory.why(what)[0]
    return found.session, found.how, found.sure


def commits_found(client, query, **options):
    return [hit for hit in client.search(query, deep=True, **options) if hit.kind == "commit"]


def test_a_hash_that_git_printed_is_certain(project, memory):
    session = at_work(project)
    made = commit(project, SUBJECT, session.time + 1, tax="1")
    session.shell("git commit -F message.txt", f"[main {made[:7]}] {SUBJECT}")
    assert first(caught_up(memory, session), made) == (session.id, "printed", "certain")


@pytest.mark.parametrize(
    "command",
    [
        'git commit -qm "Don\'t \\"fix\\" totals"',
        "git add . && git commit -q -m 'Don'\\''t \"fix\" totals'",
        'git commit -q -m "$(cat <<\'EOF\'\nDon\'t "fix" totals\n\nMore.\nEOF\n)"',
    ],
)
def test_a_quiet_commit_is_known_by_its_message(project, memory, command):
    session = at_work(project).shell(command)
    made = commit(project, 'Don\'t "fix" totals', session.time, tax="1")
    assert first(caught_up(memory, session), made) == (session.id, "message", "certain")


def test_a_script_that_commits_is_known_by_its_moment(project, memory):
    session = Claude(project, days_ago=1).user("Cut the next release.").shell("make release")
    made = commit(project, "1.2.0", session.time - 1, version="2")
    assert first(caught_up(memory, session), made) == (session.id, "ran", "likely")


def test_a_commit_by_the_person_goes_to_the_edits_that_no_other_took(project, memory):
    earlier = at_work(project)
    one = commit(project, "wip", earlier.time + 60, tax="1")
    later = Claude(project, days_ago=0.9).user("Now add the surcharge.").edit("tax.py")
    two = commit(project, "wip", later.time + 60, tax="2")
    caught_up(memory, earlier, later)
    assert [(r.session, r.how) for r in memory.why(one)] == [(earlier.id, "edits")]
    assert [(r.session, r.how) for r in memory.why(two)] == [(later.id, "edits")]


@pytest.mark.parametrize("command", ["sed -i 's/a|b/c/' ./tax.py", "cat > tax.py <<EOF\n1\nEOF"])
def test_an_edit_by_the_shell_counts_and_git_names_the_files(project, memory, cli, command):
    session = Claude(project, days_ago=1).user("Rename the tax module's parts.").shell(command)
    made = commit(project, "wip", session.agent("Renamed.").time + 60, tax="1", made_from_it="1")
    assert first(caught_up(memory, session), made) == (session.id, "edits", "likely")
    assert sorted(cli.json("sessions")[0]["files"]) == ["made_from_it.py", "tax.py"]


def test_a_replacement_that_names_no_file_counts_for_the_next_commit_only(project, memory):
    session = Claude(project, days_ago=1).user("Rename the package everywhere.")
    session.shell("grep -rl shop . | xargs sed -i s/shop/store/g")
    made = commit(project, "wip", session.time + 60, tax="1", menu="1")
    later = commit(project, "wip", session.time + 120, tax="2", menu="2")
    assert first(caught_up(memory, session), made) == (session.id, "edits", "likely")
    assert first(memory, later)[2] == "possible"


def test_a_colleagues_commit_is_no_sessions(project, memory):
    git(project, "config", "user.name", "test")
    session = at_work(project).shell('git commit -qm "fix tests"')
    commit(project, "fix tests", session.time, tax="1")
    theirs = commit(project, "fix tests", session.time + 3600, "colleague", tax="2")
    [found] = caught_up(memory, session).why(theirs)
    assert (found.session, found.commit) == (None, theirs)
    assert found.text == "Commit message (colleague): fix tests"


def test_turns_that_arrive_after_their_commit_are_linked(project, memory):
    session = at_work(project)
    made = commit(project, SUBJECT, session.time + 60, tax="1")
    assert memory.why(made)[0].session is None
    assert caught_up(memory, session).why(made)[0].session == session.id


def test_a_link_follows_an_amend_and_a_rebase(project, memory):
    session = Claude(project, days_ago=1, gitBranch="cents").user("Totals are a cent off.")
    git(project, "switch", "-qc", "cents")
    made = commit(project, SUBJECT, session.time + 1, tax="1")
    caught_up(memory, session.shell("git commit -F m", f"[cents {made[:7]}] {SUBJECT}"))
    git(project, "commit", "-q", "--amend", "-m", "Worded anew, about rounding")
    memory.index()
    git(project, "switch", "-q", "main")
    commit(project, "Unrelated", time.time(), other="1")
    git(project, "rebase", "-q", "main", "cents")
    assert first(memory, "HEAD")[::2] == (session.id, "certain")
    assert [hit.record.hash for hit in commits_found(memory, "worded anew")] == [
        git(project, "rev-parse", "HEAD")
    ]


def test_a_link_follows_a_squash_whose_branch_was_never_seen(project, memory):
    session = at_work(project).shell(f'git commit -qm "{SUBJECT}"')
    made = commit(project, f"Cents (#7)\n\n* {SUBJECT}\n\n* Lint", time.time(), tax="1")
    assert first(caught_up(memory, session), "#7") == (session.id, "squashed", "likely")
    assert memory.why("#7")[0].commit == made


@pytest.fixture
def branch_with_a_todo(project, memory):
    git(project, "switch", "-qc", "cents")
    session = at_work(project, gitBranch="cents").todos(Update_the_rounding_guide="pending")
    session.shell(f'git commit -qm "{SUBJECT}"').agent("Committed.")
    commit(project, SUBJECT, session.time - 1, tax="1")
    commit(project, "More", session.time + 600, other="1")
    memory.remember("Drop the flag once this has merged", kind="todo")
    git(project, "switch", "-q", "main")
    assert len(caught_up(memory, session).due()) == 2


@pytest.mark.usefixtures("branch_with_a_todo")
@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash"])
def test_a_merge_closes_the_branchs_task_list_and_no_chosen_todo(project, memory, how):
    git(project, "merge", "-q", how, "cents")
    if how == "--squash":
        git(project, "commit", "-q", "--no-edit")
    git(project, "branch", "-D", "cents")
    memory.index()
    [left] = memory.due()
    assert left.text == "Drop the flag once this has merged"
    assert not left.labels
    [closed] = memory.list(status="closed")
    assert memory.show(closed.id)["history"][-1]["kind"] == "closed"


@pytest.mark.usefixtures("branch_with_a_todo")
def test_one_picked_commit_does_not_merge_its_branch(project, memory):
    git_at(project, time.time(), "cherry-pick", "cents~1")
    memory.index()
    assert [todo.labels for todo in memory.due()] == [["from unmerged branch cents"]] * 2


def test_a_message_is_found_as_its_authors_words_and_is_no_session(project, memory, cli):
    made = commit(project, REASONED + "\n\nSigned-off-by: A <a@example.com>", time.time(), tax="1")
    memory.index()
    [hit] = cli.json("search", "auditors drift")
    assert (hit["kind"], hit["commit"], hit["name"]) == ("commit", made, "test")
    assert (hit["text"], hit["session"], hit["trust"]) == (REASONED, None, None)
    assert cli.json("show", hit["id"])["text"] == REASONED
    assert [h.id for h in memory.search("auditors", kinds=["commit"])] == [hit["id"]]
    assert not memory.list()
    assert not memory.recent_turns()
    assert "Zurich" not in memory.brief() + cli("export")


@pytest.mark.usefixtures("meaning")
def test_only_a_message_that_explains_is_embedded(project):
    why = "Customers on trains lose their connection halfway through paying, and were billed twice "
    made = commit(project, f"Add idempotency keys\n\n{why}when the app tried again. " * 2, 10**9)
    commit(project, "Bump the linter", time.time())
    with quoth.open() as memory:
        assert memory.index() == 1
        assert memory.search("how do we avoid duplicate charges?")[0].record.hash == made


def test_a_broken_repository_is_reported_and_stops_no_other(project, memory, cli, tmp_path):
    lost = commit(project, "Lost", time.time())
    commit(project, "Last", time.time())
    (project / ".git/objects" / lost[:2] / lost[2:]).unlink()
    commit(blog := make_repo(tmp_path / "blog"), REASONED, time.time())
    with quoth.open(project=blog) as other:
        other.index()
        assert commits_found(other, "Zurich")
    assert "git fsck" in cli.run("status").stdout


def test_a_hash_of_any_length_finds_its_commit(project, memory):
    made = commit(project, REASONED, 1_700_000_000, tax="1")
    memory.index()
    for length in (4, 40, *random.Random(1).sample(range(5, 40), 6)):
        assert made in [hit.record.hash for hit in commits_found(memory, made[:length].upper())]
    assert memory.search(f"what was {made[:8]} for?")[0].record.hash == made


def test_a_secret_in_a_message_is_never_stored(project, memory, home):
    secret = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    made = commit(project, f"Rotate the token\n\nIt was {secret}", time.time(), tax="1")
    assert "It was [redacted]" in memory.why(made)[0].text
    assert not files_holding(home, secret)


@pytest.mark.parametrize("by", ["id", "text"])
def test_what_is_forgotten_stays_so_through_a_rebase(project, person, home, by):
    git(project, "switch", "-qc", "cents")
    made = commit(project, REASONED, time.time() - 100, tax="1")
    person.index()
    [hit] = commits_found(person, "Zurich")
    person.forget(**{by: hit.id if by == "id" else "Zurich"})
    git(project, "switch", "-q", "main")
    commit(project, "Unrelated", time.time(), other="1")
    git(project, "rebase", "-q", "main", "cents")
    told = [reason.text for what in (made, "HEAD", "tax.py:1") for reason in person.why(what)]
    assert len(told) == 3
    assert "Zurich" not in json.dumps(told)
    assert not commits_found(person, "Zurich")
    assert not files_holding(home, "Zurich")


def test_a_forgotten_session_is_no_longer_named(project, person):
    session = at_work(project)
    made = commit(project, SUBJECT, session.time + 60, tax="1")
    assert caught_up(person, session).why(made)[0].session == session.id
    person.forget(session=session.id)
    assert person.why(made)[0].session is None


def test_another_project_learns_nothing(project, memory, tmp_path):
    made = commit(project, REASONED, time.time(), tax="1")
    memory.index()
    with quoth.open(project=make_repo(tmp_path / "blog")) as other:
        assert not commits_found(other, "Zurich") + commits_found(other, made)
        with pytest.raises(quoth.NotFound):
            other.why(made)


@pytest.mark.parametrize("off", [("project", "off"), ("config", "set", "git.enabled", "false")])
def test_nothing_is_read_where_it_is_off(project, cli, home, off):
    commit(project, REASONED, time.time(), tax="1")
    cli(*off, person=True)
    cli("index")
    cli.run("why", "HEAD")
    assert not files_holding(home, "Zurich")


def test_a_shallow_clone_says_where_it_stops_and_is_read_on_when_deepened(project, tmp_path):
    commit(project, REASONED, time.time() - 200, tax="1")
    commit(project, "Later", time.time() - 100, other="1")
    git(tmp_path, "clone", "-q", "--depth=1", project.as_uri(), "shallow")
    with quoth.open(project=tmp_path / "shallow") as clone:
        assert "history stops here" in clone.why("tax.py:1")[0].labels[0]
        git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
        clone.index()
        assert commits_found(clone, "Zurich")
        assert not clone.why("tax.py:1")[0].labels


def test_the_repository_is_left_as_it_was(project, memory, tmp_path):
    commit(project, REASONED, time.time(), tax="1")
    shutil.copytree(project, tmp_path / "before")
    memory.why("tax.py"), memory.blame("tax.py")
    before, after = (
        {path.relative_to(top): path.read_bytes() for path in top.rglob("*") if path.is_file()}
        for top in (tmp_path / "before", project)
    )
    assert before == after


def test_the_worker_reads_new_commits_unasked(project, cli):
    cli("config", "set", "worker.enabled", "true", person=True)
    commit(project, REASONED, time.time(), tax="1")
    assert eventually(lambda: cli.json("search", "Zurich"))[0]["text"] == REASONED

"""`quoth demo`, and the README's account of it."""

import re
from pathlib import Path

from basics import git

README = Path(__file__).parents[2] / "README.md"


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{8}\b", "ID", text)


def test_the_readme_quotes_what_the_demo_prints(cli):
    opening = README.read_text("utf-8").partition("\n## Every day")[0]
    blocks = re.findall(r"(?s)```text\n(.*?)\n```", without_ids(opening))
    printed = without_ids(cli("demo"))
    assert len(blocks) == 3
    for block, part in zip(blocks, ("2. Briefing", "4. Hint", "6. Why"), strict=True):
        assert set(block.split("\n")) <= set(printed.partition(part)[2].split("\n"))


def test_it_uses_neither_the_users_repository_nor_their_git_settings(cli, project):
    (Path.home() / ".gitconfig").write_text("[commit]\ngpgsign = true\n", encoding="utf-8")
    before = git(project, "log", "--all", "--oneline")
    assert "made this commit" in cli("demo")
    assert "root cause" in cli("demo", env={"GIT_DIR": str(project / ".git")})
    assert git(project, "log", "--all", "--oneline") == before


def test_without_git_it_still_finds_the_session_that_changed_a_file(cli, tmp_path):
    why = cli("demo", env={"PATH": str(tmp_path)}).partition("6. Why")[2]
    assert "changed this file" in why

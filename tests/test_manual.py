"""The manual against the product: generated pages, links, examples and completion."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from basics import needs

from quoth.doors.cli.commands.completion import parsers
from quoth.doors.cli.help import subcommands
from quoth.doors.cli.table import COMMANDS
from quoth.system.settings import load_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def test_the_generated_pages_are_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run python docs/generate.py"


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@each_page
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


@each_page
def test_every_command_and_option_that_is_shown_exists(page):
    text, known = page.read_text(encoding="utf-8"), parsers()
    for shown in re.findall(r"(?m)(?:`|^\$ )quoth ([a-z][^`\n#|]*)", text):
        words = shown.split()
        name = next((n for n in (" ".join(words[:2]), words[0]) if n in known), None)
        assert name or any(n.startswith(words[0] + " ") for n in COMMANDS), shown
        options = set(re.findall(r"(?<![\w-])--[a-z-]+", re.sub(r'"[^"]*"', "", shown)))
        assert not name or options <= known[name]._option_string_actions.keys(), shown


@each_page
def test_python_and_settings_examples_run(page, home, tmp_path):
    (tmp_path / "user" / "dev" / "shop").mkdir(parents=True)
    for source in blocks(page, "python"):
        exec(source, {})
    for source in blocks(page, "toml"):
        (home / "config.toml").write_text(source, encoding="utf-8")
        assert load_config(str(home))


def test_the_files_and_names_on_the_architecture_page_exist():
    text = " ".join((ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").split())
    named = re.findall(r"(?:`(\w+)`,? in )?`(\w+/[\w/]+\.py)`", text)
    assert len(named) > 40
    for name, path in named:
        folder = ROOT if path.startswith(("tests/", "docs/")) else ROOT / "src" / "quoth"
        source = (folder / path).read_text(encoding="utf-8")
        assert not name or re.search(rf"(?m)^( *def |class )?{name}\b", source), (name, path)


def test_bash_completes_commands_subcommands_and_options(cli):
    bash = needs(shutil.which("bash"), "bash")
    script = cli("completion", "bash") + (
        'complete_() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMPREPLY=(); _shtab_quoth; '
        'echo "${COMPREPLY[@]}"; }\n'
        "complete_ quoth reme; complete_ quoth team inv; complete_ quoth search --dee\n"
    )
    done = subprocess.run([bash], input=script, capture_output=True, text=True)
    assert done.stdout.split() == ["remember", "invite", "--deep"]


def test_the_help_sets_each_name_apart_from_its_summary():
    for name in COMMANDS:
        assert f"  {name} " in subcommands(name.split()[0])


def test_a_wrong_value_does_not_blame_the_settings_file(cli):
    said = cli.fails("config", "set", "mode", "fast")
    assert "'auto', 'curated', 'deep'" in said and "line" not in said

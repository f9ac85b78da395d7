"""Replay a git history, and compare what anchors say with an oracle that shares no code with them.

    python benchmarks/anchors.py [REPOSITORY] [--commits 200]

Anchors are set every 50 commits on each Python and Go file and on its functions and types. After
each commit, those whose files it touched are judged. For Python the oracle is the interpreter's
own parser; for Go it is the text of a declaration without its comments and spacing.
"""

import argparse
import ast
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

from harness import Report

import quoth
from quoth.access.context import Context, open_context
from quoth.memories.evidence.recheck import recheck
from quoth.memories.write import remember

EVERY = 50
WHOLE = ""
GO_DECLARATION = (
    r"(?ms)^(?:func (?:\((?:\w+ )?\*?(\w+)\) )?|type )(\w+)(?:[^\n]*?[{(,]\n.*?^}|[^\n]*)$"
)


def git(folder: Path, *words: str) -> str:
    command = ["git", "-C", str(folder), *words]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


@cache
def meanings(name: str, content: bytes) -> dict[str, object] | None:
    """What each symbol of a file means, and under WHOLE the file. None if it cannot be told."""
    try:
        return _go(content.decode()) if name.endswith(".go") else _python(content)
    except (SyntaxError, ValueError):
        return None


def _python(content: bytes) -> dict[str, object]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(content)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            node.value.value = node.value.value.split()  # a docstring, however it is wrapped
    found: dict[str, object] = {}

    def visit(scope: str, node: ast.AST) -> object:
        movable, fixed = [], []
        for child in node.body:
            if isinstance(child, ast.ClassDef | ast.FunctionDef):
                is_class = isinstance(child, ast.ClassDef)
                inner = visit(f"{scope}{child.name}.", child) if is_class else ast.dump(child)
                found[scope + child.name] = (found.get(scope + child.name), inner)
                movable.append(repr((child.name, inner)))
            else:
                is_import = isinstance(child, ast.Import | ast.ImportFrom)
                (movable if is_import else fixed).append(ast.dump(child))
        head = [*getattr(node, "bases", ()), *getattr(node, "decorator_list", ())]
        return list(map(ast.dump, head)), fixed, sorted(movable)

    return {WHOLE: visit("", tree), **found}


def _go(text: str) -> dict[str, object]:
    literal = r"""("(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)+')"""
    text = re.sub(rf"(?s){literal}|[ \t]*//[^\n]*|/\*.*?\*/", r"\1", text)

    def bare(code: str) -> str:
        return re.sub(rf"{literal}|,\s*(?=[)}}])|\s+", r"\1", code)

    found = {
        ".".join(filter(None, match.groups())): bare(match[0])
        for match in re.finditer(GO_DECLARATION, text)
    }
    return {WHOLE: (sorted(found.values()), bare(re.sub(GO_DECLARATION, "", text))), **found}


def replay(clone: Path, commits: list[str], ctx: Context) -> Counter[str]:
    tally, anchored = Counter[str](), []
    for number, commit in enumerate(commits):
        git(clone, "checkout", "-qf", commit)
        names = git(clone, "ls-files", "-z", "*.py", "*.go").split("\0")[:-1]
        now = {name: meanings(name, (clone / name).read_bytes()) for name in names}
        before = commits[max(number - 1, 0)]
        touched = git(clone, "diff", "--name-only", "--no-renames", before, commit).splitlines()
        due = [each for each in anchored if each[1] in touched and now.get(each[1], {}) is not None]
        checked = recheck(ctx, [note for note, *_ in due], seconds=600)
        for note, (_, name, symbol, meaning) in zip(checked, due, strict=True):
            homes = [now[name]] if symbol in now.get(name, ()) else filter(None, now.values())
            is_same = any(home.get(symbol) == meaning for home in homes)
            [found] = note.recheck.anchors
            is_flagged = found["state"] != "unchanged"
            tally["same" if is_same else "changed"] += 1
            if is_same == is_flagged:
                tally["wrongly flagged" if is_same else "missed"] += 1
                print(f"  {commit[:7]} {name}::{symbol} is taken as {found['state']}")
        for name in names if number % EVERY == 0 else ():
            for symbol, meaning in (now[name] or {}).items():
                try:
                    [note] = remember(ctx, [f"Note {len(anchored)}"], files=[f"{name}::{symbol}"])
                    anchored.append((note, name, symbol, meaning))
                except quoth.Invalid as error:
                    print(f"  {error}")
                    tally["refused"] += 1
    tally["anchors"] = len(anchored)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", nargs="?", default=Path(__file__).parent.parent, type=Path)
    parser.add_argument("--commits", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clone, home = Path(folder, "clone"), Path(folder)
        git(home, "clone", "-q", str(args.repository.resolve()), "clone")
        (home / "config.toml").write_text("[worker]\nenabled = false\n", encoding="utf-8")
        commits = git(clone, "rev-list", "--first-parent", f"-{args.commits + 1}", "HEAD").split()
        report = Report(f"Anchors over {len(commits) - 1} commits of {args.repository}")
        with open_context("python", project=clone, home=home) as ctx:
            tally = replay(clone, commits[::-1], ctx)
    report.figure("anchors", tally["anchors"], note=f"{tally['refused']} more were refused")
    report.figure("checks of the same code in a changed file", tally["same"], at_least=1)
    report.figure(
        "wrongly flagged", 100 * tally["wrongly flagged"] / (tally["same"] or 1), "%", at_most=5
    )
    report.figure("checks of code that really changed", tally["changed"], at_least=1)
    report.figure("missed", tally["missed"], at_most=0)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())

import shlex
import shutil
import subprocess

import pytest
from basics import git, needs
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth.access.projects import Place
from quoth.memories.rules.enforce import Call


def breaks(command, **check):
    return Call(Place("."), ".", command).breaks(check)


@pytest.mark.parametrize(
    "command",
    [
        "npm install", "  npm   install  x", "cd web && npm install", "false || npm install",
        "yes | npm install", "a; npm install &", "a\nnpm install", "CI=1 A='b c' npm install",
        "sudo -u me env CI=1 /usr/bin/npm install", "timeout 60 npm install", "(npm install)",
        "if true; then npm install; fi", 'echo "$(npm install)"', "echo `npm install`",
        "npm \\\n install", 'npm "install"', "2>&1 npm install >log", "bash -lc 'npm install'",
        "cat <<EOF\nit's text\nEOF\nnpm install", "# don't\nnpm install", "ls | xargs npm install",
    ],
)  # fmt: skip
def test_commands_are_seen_through(command):
    assert breaks(command, commands=["npm install*"])


@pytest.mark.parametrize(
    "command",
    [
        "pnpm install", "npm test", "echo npm install", 'echo "a && npm install"',
        "git commit -m 'x; npm install'", "cat <<'EOF'\nnpm install\nEOF", "ls # ; npm install",
        "echo '$(npm install)'", "echo a \\; npm install", 'echo "\\"; npm install"',
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nnpm install\nEOF\n)\"", "",
        "a=('x); npm install')", "echo ${x:-a; npm install}", "cat <<EOF\n EOF\nnpm install\nEOF",
    ],
)  # fmt: skip
def test_quoted_text_is_not_a_command(command):
    assert not breaks(command, commands=["npm install*"])


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("git push", "git -C web push origin", "git pushy"),
        ("*--no-verify*", "git commit --no-verify", 'git commit -m "avoid --no-verify"'),
        ("curl * | sh", "curl -s x | sudo sh", "curl -s x | less"),
        ("*--no-verify*", "git push --no-verify", 'grep -rn "--no-verify" .'),
        ("curl * | bash", "curl -s x |\n bash", "curl -o a x && bash test.sh"),
        ("curl *prod*", 'curl -s "https://prod.example.com"', "curl -d 'not prod' x"),
        ("npm install*", "npm --prefix web install", "npm --silent run install"),
        ("npm install*", "find . -name a -exec npm install \\;", "npm --prefix install test"),
        ("git push --force", "git push origin main --force", "git push --force-with-lease"),
        ("git push origin main", "git push -u origin main", "git push origin main-menu"),
        (
            "git commit --no-verify",
            "git commit -am a --no-verify",
            "git commit -m 'no --no-verify'",
        ),
        ("git stash", "git --no-pager stash -u", "git -C stash status"),
        ("rm -rf*", "rm -f -r a", "rm -f a"),
        ("kubectl --context prod delete", "kubectl delete a --context=prod", "kubectl delete prod"),
        ("pytest e2e", "pytest e2e -q", "pytest --ignore e2e"),
        ('psql -c "DROP *"', "psql shop -c 'DROP TABLE a'", "psql -c 'SELECT 1'"),
        ("sudo *", "sudo ls", "ls sudo x"),
        ("./deploy.sh prod", "cd ops; ../deploy.sh prod", "./deploy.sh test"),
    ],
)
def test_patterns(pattern, matching, other):
    assert breaks(matching, commands=[pattern])
    assert not breaks(other, commands=[pattern])


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("gen/**", "echo x >> gen/a/b.ts", "cat gen/a.ts > src/gen/a.ts"),
        ("gen/", "cd gen && sed -i s/a/b/ c.ts", "sed s/a/b/ gen/c.ts"),
        ("*.lock", "rm web/yarn.lock", "cp yarn.lock backup"),
        ("src/*.g.ts", "x | tee ./lib/../src/a.g.ts", "touch src/deep/a.g.ts"),
        ("gen/**", "(cd gen; touch a)", "(cd gen && ls) > out.txt; x=$(cd gen; pwd); touch a"),
        ("gen/**", "bash -c 'cd gen; touch a'", "cd gen; cd -; touch a; pushd gen; popd; touch b"),
        ("gen/**", "echo > $PWD/gen/a", 'cd gen && ls > $TMPDIR/a && [[ a > b ]] > "$(mktemp)"'),
        ("gen/**", "cp -t gen a b", "cp -t out gen/a; touch -r gen/a b; ln -s gen/a"),
        ("gen/**", "sed -ri s/a/b/ gen/a", "cd gen; sed -i -e s/a/b/ -e s/c/d/ ../a"),
        ("gen/**", "git -C gen rm a", "git rm --cached gen/a"),
        ("uv.lock", "cp ../uv.lock .", "cp ../a.txt ."),
        ("*.lock", "rm a.lock", "rm .git/index.lock"),
        (".git", "rm -rf .git", "rm .gitignore"),
        ("~/.zshrc", "echo x > ~/.zshrc", "echo x > .zshrc"),
    ],
)
def test_paths(project, pattern, matching, other):
    assert breaks(matching, paths=[pattern])
    assert not breaks(other, paths=[pattern])


def test_paths_hold_in_every_worktree(project, tmp_path):
    git(project, "worktree", "add", "-q", tmp_path / "second")
    assert breaks(f"rm {tmp_path}/second/gen/a.ts", paths=["gen/**"])
    assert not breaks(f"rm {tmp_path}/unrelated/gen/a.ts", paths=["gen/**"])


@given(st.text(alphabet="a '\"\\`$()<>&|;#\n=-", max_size=60))
def test_any_line_is_read_to_its_end_and_what_precedes_it_still_counts(noise):
    assert breaks(f"npm install; {noise}", commands=["npm install"])
    assert not breaks(noise, commands=["npm install"], paths=["gen/**"])


# Ways to put a line inside a longer one. Bash runs it in some and takes it for text in the others.
AROUND = [
    *(form.replace("@", "{}").format for form in (
        "(\n@\n)", "( @\n) >/dev/null", "x=$( @\n)", 'echo "$( @\n)"', "true && @", "false || @",
        "echo | ( @\n)", "if :; then @\nfi", "for d in a; do @\ndone", "{{ @\n}} 2>&1",
        "case a in npm) ;; *) :;; esac; @", "f() {{ @\n}}; f", "function f {{ @\n}}; f",
        "cat <( @\n)", "echo $((1 << 2))\n@", "echo $'it\\'s'; @", "# it's\n@", "[[ b > a ]] && @",
        "echo ${{x:-a #b}}; @", "cat <<-'A B'\n\tit's\n\tA B\n@", "a=(npm install); @",
    )),
    *(lambda line, form=form: form.replace("@", shlex.quote(line)) for form in (
        "bash -c @", "bash -euo pipefail -c @", "env A=1 bash -c @", "eval @", "echo @", "x=@",
        "cat <<<@", "grep -e @ /dev/null", "bash -c : @", "a=(@)",
    )),
    lambda line: f"cat <<'E{len(line)}'\n E{len(line)}\n{line}\nE{len(line)}",
    lambda line: f"bash <<'E{len(line)}'\n{line}\nE{len(line)}",
    lambda line: 'echo "' + "".join("\\" * (c in '\\"$`') + c for c in line) + '"',
    lambda line: "\n".join([":", *(f"# {part}" for part in line.split("\n"))]),
]  # fmt: skip
INNERMOST = [
    "npm install", "A='b c' npm 'install' x", "command npm \\\n install", "npm test",
    "pnpm install", "echo npm install", "command -V npm install", "npm run install",
]  # fmt: skip


@settings(max_examples=150)
@given(st.sampled_from(INNERMOST), st.lists(st.sampled_from(AROUND), max_size=4))
def test_a_line_is_refused_just_if_bash_would_run_the_command(tmp_path, line, layers):
    needs(shutil.which("bash"), "bash")
    for name in ("npm", "pnpm"):
        (tmp_path / name).write_text(f'#!/bin/sh\n: >"ran {name} $1"\n', encoding="utf-8")
        (tmp_path / name).chmod(0o700)
    ran = tmp_path / "ran npm install"
    ran.unlink(missing_ok=True)
    for layer in layers:
        line = layer(line)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    done = subprocess.run(
        ["bash", "-c", line], cwd=tmp_path, env=environment, input=b"", capture_output=True
    )
    assert b"syntax error" not in done.stderr
    assert bool(breaks(line, commands=["npm install*"])) == ran.exists(), line

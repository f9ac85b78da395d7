"""What well-known programs do with their arguments: run them, or change the files they name."""

from __future__ import annotations

import os

Option = tuple[str, str]  # its name, and its value if it has one

_KEYWORDS = ("!", "{", "}", "if", "then", "elif", "else", "fi", "do", "done", "while", "until")
# A program that runs the rest of its line, and its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D --user --group", "doas": "-u", "env": "-u -C", "nice": "-n",
    "time": "-f -o", "timeout": "-s -k", "xargs": "-I -n -P -d -L", "watch": "-n", "exec": "-a",
    "stdbuf": "", "nohup": "", "command": "", "builtin": "", "setsid": "", "corepack": "",
}  # fmt: skip
# The options that take a value. In a program that is not listed, any may.
_VALUED = {
    "git": "-C -c -m --git-dir --work-tree", "npm": "-C -w --prefix --workspace --registry",
    "pnpm": "-C -F --dir --filter", "yarn": "--cwd", "make": "-C -f", "pip": "--python",
    "docker": "-H --context -f --file -p", "kubectl": "-n --namespace --context --kubeconfig",
    "terraform": "", "rm": "", "rmdir": "", "unlink": "", "tee": "", "mv": "-t", "cp": "-t",
    "ln": "", "touch": "-r -d -t", "truncate": "-s -r", "sed": "-e -f", "perl": "-e",
    "rsync": "-e --exclude --include",
}  # fmt: skip
_JOIN_LETTERS = ("git", "rm", "sed", "perl")  # `-rf` is `-r -f`
_SHELLS = ("sh", "bash", "zsh", "dash")
_MAX_FORMS = 20


def forms(words: list[str]) -> list[list[str]]:
    """A command's words from each program that it runs: `sudo npm i`, then `npm i`."""
    found: list[list[str]] = []
    at = 0
    while at < len(words) and len(found) < _MAX_FORMS:
        word, at = words[at], at + 1
        name, equals, _ = word.partition("=")
        if word in (*_KEYWORDS, "function") or (equals and name.rstrip("+").isidentifier()):
            at += word == "function"
            continue
        program = word.rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
        found.append([program, *words[at:]])
        if program not in _WRAPPERS or (program == "command" and {"-v", "-V"} & {*words[at:][:1]}):
            break
        while at < len(words) and words[at].startswith("-"):
            at += 1 + (words[at] in _WRAPPERS[program].split())
        at += program == "timeout"
    return found


def script(words: list[str], document: str) -> str:
    """The line of shell that a command runs in its turn, if any."""
    program, *rest = words
    if program == "eval":
        return " ".join(rest)
    if program == "find" and "-exec" in rest:
        return " ".join(word for word in rest[rest.index("-exec") + 1 :] if " " not in word)
    if program not in _SHELLS:
        return ""
    for at, word in enumerate(rest):
        if not word.startswith("-") and not (at and rest[at - 1].endswith("o")):  # `-o pipefail`
            is_given = any("c" in option and option[1] != "-" for option in rest[:at])
            return word if is_given else ""
    return document


def arguments(program: str, words: list[str]) -> tuple[list[Option], list[str]]:
    """The options and the operands among the words that follow a program."""
    valued = _VALUED[program].split() if program in _VALUED else None
    options: list[Option] = []
    operands: list[str] = []
    awaited = False
    for word in words:
        if not word.startswith("-"):
            if awaited:
                options[-1] = (options[-1][0], word)
            else:
                operands.append(word)
            awaited = False
            continue
        name, equals, value = word.partition("=")
        letters = name[1:].rstrip("*")
        if program in _JOIN_LETTERS and letters.isalpha():
            options += [(f"-{letter}", "") for letter in letters]
        else:
            options.append((name, value))
        awaited = not equals and (valued is None or options[-1][0] in valued)
    return options, operands


def written(words: list[str]) -> list[tuple[str, str]]:
    """The files that a command changes, each with the name it gets there if it is a folder."""
    program, *rest = words
    pairs, operands = arguments(program, rest)
    options = dict(pairs)
    if program == "git":
        program, *operands = operands or [""]
        if program not in ("rm", "mv") or "--cached" in options:
            return []
        operands = [os.path.join(options.get("-C", ""), operand) for operand in operands]
    if program in ("sed", "perl"):
        in_place = any(name.startswith(("-i", "-pi", "--in-place")) for name in options)
        operands = [word for word in operands if word]  # BSD's sed takes `-i ''`
        operands = operands[not options.keys() & {"-e", "-f"} :] if in_place else []
    elif program in ("cp", "mv", "ln", "rsync"):
        *sources, target = [*operands, options["-t"]] if "-t" in options else operands or [""]
        moved = [(source, "") for source in sources if program == "mv"]
        return [(target, os.path.basename(source)) for source in sources] + moved
    elif program not in ("rm", "tee", "touch", "truncate", "rmdir", "unlink"):
        return []
    return [(operand, "") for operand in operands if operand]

"""The commands in a line of shell, as far as they can be told without running it.

`shlex` cannot say what was quoted, and loading a grammar costs more than the whole tool hook.
"""

from __future__ import annotations

import os

UNKNOWN = "$?"  # stands for what only running the line would tell
_MAX_DEPTH = 20


class Quoted(str):
    """A word that was in quotes, wholly or in part."""


class Command:
    """One simple command: its words, unquoted, and the files its output is sent to."""

    def __init__(self, *, piped: bool = False) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.document = ""  # the here-document that it reads
        self.piped = piped  # whether it reads from the command before it
        self.folder = ""  # where it runs, from where the line began
        self.forms: list[list[str]] = []  # see `programs.forms`

    @property
    def run(self) -> list[str]:
        """The words of the program that it runs in the end."""
        return self.forms[-1] if self.forms else [""]


def commands(line: str, folder: str = "", depth: int = 0) -> list[Command]:
    """Every command of a line in order, those in `$(...)` and `bash -c` too."""
    scanner = _Scanner(line, folder)
    scanner.scan("", depth)
    found = []
    for command in scanner.commands:
        found.append(command)
        if depth < _MAX_DEPTH and (script := script_of(command.run, command.document)):
            found += commands(script, command.folder, depth + 1)
    return found


def path_from(folder: str, word: str) -> str:
    """Where a word leads. It starts with `$` if that depends on a variable."""
    first, slash, rest = word.partition("/")
    word = os.path.expanduser({"$HOME": "~", "$PWD": "."}.get(first, first) + slash + rest)
    return UNKNOWN if word.startswith("$") else os.path.join(folder, word)


class _Scanner:
    def __init__(self, line: str, folder: str) -> None:
        self.line = line
        self.at = 0
        self.commands: list[Command] = []
        self._folders = [folder]  # where `cd` has been, and last where it is
        # Here-documents that start on the next line: the reader, the end mark, the indent allowed.
        self._documents: list[tuple[Command, str, str]] = []

    def scan(self, closer: str, depth: int) -> None:
        command = Command()
        while (char := self._peek()) and char != closer:
            if char in " \t\r" or self._sees("\\\n"):
                self.at += 1 + (char == "\\")
            elif char == "#":
                self._skip_to("\n")
            elif self._sees("(("):
                self._skip_brackets("()")
            elif self._sees("[[ ") and not forms(command.words):
                self._skip_to("]]")
            elif char in "<>" or self._sees("&>"):
                self._redirection(command, closer, depth)
            elif char == ")" or self._sees("()"):  # what came before names a case or a function
                self.at += 1 + (char == "(")
                command = Command()
            elif char in ";&|(\n":
                command = self._end(command, depth)
            else:
                word = self._word(closer, depth)
                if not (word.isdigit() and self._peek() in ("<", ">")):
                    command.words.append(word)
        self.at += 1
        self._add(command)

    def _end(self, command: Command, depth: int) -> Command:
        """Pass a separator, and give the command that follows it."""
        char, is_pipe = self._peek(), self._sees("|") and not self._sees("||")
        self.at += 2 if self._sees(("||", "&&", "|&")) else 1
        self._add(command)
        if char == "\n":
            self._read_documents()
        elif char == "(":
            self._nested(")", depth)
        return Command(piped=is_pipe or (command.piped and not command.words))

    def _add(self, command: Command) -> None:
        if not (command.words or command.outputs):
            return
        command.folder, command.forms = self._folders[-1], forms(command.words)
        self.commands.append(command)
        program, *rest = command.run
        if program == "popd" or (program == "cd" and rest == ["-"]):
            self._folders = self._folders[:-1] or [UNKNOWN]
        elif program in ("cd", "pushd"):
            self._folders = [*self._folders[-9:], path_from(command.folder, ["~", *rest][-1])]

    def _word(self, closer: str, depth: int) -> str:
        word: list[str] = []
        inside = quoted = False
        while char := self._peek():
            if not inside and char == "(" and word[-1:] == ["="]:  # an array
                self._skip_brackets("()")
            elif not inside and char in " \t\r\n;&|()<>" + closer:
                break
            elif char == '"':
                self.at += 1
                inside, quoted = not inside, True
            elif not inside and self._sees(("'", "$'")):
                word.append(self._single_quoted())
                quoted = True
            elif char in "$`":
                word.append(self._expansion(depth))
            else:
                self.at += char == "\\"
                word.append("" if char == "\\" and self._sees("\n") else self._peek())
                self.at += 1
        return Quoted("".join(word)) if quoted else "".join(word)

    def _single_quoted(self) -> str:
        has_escapes = self._sees("$")
        start = self.at = self.at + 1 + has_escapes
        while has_escapes and self._peek() not in ("'", ""):
            self.at += 1 + self._sees("\\")
        self._skip_to("'")
        self.at += 1
        return self.line[start : self.at - 1]

    def _expansion(self, depth: int) -> str:
        if self._sees("`"):
            self.at += 1
            self._nested("`", depth)
            return UNKNOWN
        self.at += 1
        if self._sees("{"):
            return "$" + self._skip_brackets("{}")[1:-1].partition(" ")[0]
        if self._sees("(("):
            self._skip_brackets("()")
        elif self._sees("("):
            self.at += 1
            self._nested(")", depth)
        else:
            return "$"
        return UNKNOWN

    def _redirection(self, command: Command, closer: str, depth: int) -> None:
        start = self.at
        while self._peek() and self._peek() in "<>&|":
            self.at += 1
        operator = self.line[start : self.at]
        indent = "\t" if operator == "<<" and self._sees("-") else ""
        self.at += len(indent)
        while self._sees((" ", "\t")):
            self.at += 1
        target = self._word(closer, depth)
        if operator == "<<":
            self._documents.append((command, target, indent))
        elif ">" in operator and target.strip("-0123456789" if operator == ">&" else ""):
            command.outputs.append(target)

    def _nested(self, closer: str, depth: int) -> None:
        if depth < _MAX_DEPTH:
            folders = self._folders  # a subshell's `cd` ends with it
            self.scan(closer, depth + 1)
            self._folders = folders

    def _read_documents(self) -> None:
        for command, mark, indent in self._documents:
            start = end = self.at
            while self._peek() and self._skip_to("\n").lstrip(indent).rstrip("\r") != mark:
                end = self.at = self.at + 1
            self.at += 1
            command.document = self.line[start:end]
        self._documents = []

    def _skip_brackets(self, pair: str) -> str:
        start, unclosed = self.at, 0
        while char := self._peek():
            self.at += 1 + (char == "\\")
            if char in "'\"":
                self._skip_to(char)
                self.at += 1
            unclosed += (char == pair[0]) - (char == pair[1])
            if not unclosed:
                break
        return self.line[start : self.at]

    def _skip_to(self, text: str) -> str:
        start, end = self.at, self.line.find(text, self.at)
        self.at = len(self.line) if end < 0 else end
        return self.line[start : self.at]

    def _sees(self, text: str | tuple[str, ...]) -> bool:
        return self.line.startswith(text, self.at)

    def _peek(self) -> str:
        return self.line[self.at : self.at + 1]


# What well-known programs do with their arguments: run them, or change the files they name.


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


def script_of(words: list[str], document: str) -> str:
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

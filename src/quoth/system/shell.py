"""The commands in a line of shell, as far as they can be told without running it.

`shlex` cannot say what was quoted, and loading a grammar costs more than the whole tool hook.
"""

from __future__ import annotations

import os

from quoth.system import shell_programs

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
        if depth < _MAX_DEPTH and (script := shell_programs.script(command.run, command.document)):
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
            elif self._sees("[[ ") and not shell_programs.forms(command.words):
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
        command.folder, command.forms = self._folders[-1], shell_programs.forms(command.words)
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

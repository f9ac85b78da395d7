"""The commands in a line of shell, as far as they can be told without running it.

`shlex` cannot say what was quoted, and loading a grammar costs more than the whole tool hook.
"""

from __future__ import annotations

import re

QUOTED = "\u2423"  # stands for quoted text, which is data and never a command
_KEYWORDS = ("!", "{", "}", "if", "then", "elif", "else", "fi", "do", "done", "while", "until")
# A program that runs the rest of its line, and its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D", "doas": "-u", "env": "-u -C", "nice": "-n", "time": "-f -o",
    "timeout": "-s -k", "xargs": "-I -n -P -d -L", "stdbuf": "", "nohup": "", "exec": "-a",
    "command": "", "builtin": "", "setsid": "",
}  # fmt: skip
_SHELLS = ("sh", "bash", "zsh", "dash")
_MAX_DEPTH = 20


class Command:
    """One simple command: its words, unquoted, and the files its output is sent to."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []

    def forms(self) -> list[list[str]]:
        """Its words from each program that it runs: `sudo npm i`, then `npm i`."""
        found: list[list[str]] = []
        words = self.words
        while words and len(found) < _MAX_DEPTH:
            if words[0] in _KEYWORDS or ("=" in words[0] and words[0].split("=")[0].isidentifier()):
                words = words[1:]
                continue
            program = words[0].rpartition("/")[2]
            found.append([program, *words[1:]])
            if program == "git":
                found.append([program, *_past_options(words[1:], "-C -c")])
            if program not in _WRAPPERS or words[:2] == ["command", "-v"]:
                break
            words = _past_options(words[1:], _WRAPPERS[program])[program == "timeout" :]
        return found


def commands(line: str, depth: int = 0) -> list[Command]:
    """Every command of a line in order, those in `$(...)` and `bash -c` too."""
    scanner = _Scanner(line)
    scanner.scan("", depth)
    found = []
    for command in scanner.commands:
        found.append(command)
        program, *rest = (command.forms() or [[""]])[-1]
        if program in _SHELLS and rest[1:] and depth < _MAX_DEPTH and re.match(r"-\w*c$", rest[0]):
            found += commands(rest[1], depth + 1)
    return found


def spelled(words: list[str]) -> str:
    """The words as a pattern sees them."""
    return " ".join(word if len(word.split()) == 1 else QUOTED for word in words)


def _past_options(words: list[str], with_values: str) -> list[str]:
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in with_values.split() else 1 :]
    return words


class _Scanner:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.commands: list[Command] = []
        self._documents: list[str] = []  # the end marks of here-documents that start next line

    def scan(self, closer: str, depth: int) -> None:
        command = Command()
        while (char := self._peek()) and char != closer:
            if char in " \t\r" or self.line.startswith("\\\n", self.at):
                self.at += 1 + (char == "\\")
            elif char == "#":
                self._skip_to("\n")
            elif char in "<>" or self.line.startswith("&>", self.at):
                self._redirection(command, closer, depth)
            elif char in ";&|()\n":
                self.at += 1
                self.commands += [command] if command.words or command.outputs else []
                command = Command()
                if char == "\n":
                    self._skip_documents()
                elif char == "(":
                    self._nested(")", depth)
            else:
                word = self._word(closer, depth)
                if not (word.isdigit() and self._peek() in ("<", ">")):
                    command.words.append(word)
        self.at += 1
        self.commands += [command] if command.words or command.outputs else []

    def _word(self, closer: str, depth: int) -> str:
        word, quoted = [], False
        while (char := self._peek()) and (quoted or char not in " \t\r\n;&|()<>" + closer):
            self.at += 1
            if char == "\\":
                word.append(self._peek().strip("\n"))
                self.at += 1
            elif char == '"':
                quoted = not quoted
            elif char == "'" and not quoted:
                word.append(self._skip_to("'"))
                self.at += 1
            elif char == "`" or (char == "$" and self._peek() == "("):
                self.at += char == "$"
                self._nested("`" if char == "`" else ")", depth)
                word.append(QUOTED)
            else:
                word.append(char)
        return "".join(word)

    def _redirection(self, command: Command, closer: str, depth: int) -> None:
        start = self.at
        while self._peek() and self._peek() in "<>&|":
            self.at += 1
        operator = self.line[start : self.at]
        self.at += operator == "<<" and self._peek() == "-"
        while self._peek() == " ":
            self.at += 1
        target = self._word(closer, depth)
        if operator == "<<":
            self._documents.append(target)
        elif ">" in operator and not operator.endswith("&") and target:
            command.outputs.append(target)

    def _nested(self, closer: str, depth: int) -> None:
        if depth < _MAX_DEPTH:
            self.scan(closer, depth + 1)

    def _skip_documents(self) -> None:
        while self._documents and self._peek():
            if self._skip_to("\n").strip() == self._documents[0]:
                del self._documents[0]
            self.at += 1

    def _skip_to(self, char: str) -> str:
        start, end = self.at, self.line.find(char, self.at)
        self.at = len(self.line) if end < 0 else end
        return self.line[start : self.at]

    def _peek(self) -> str:
        return self.line[self.at : self.at + 1]

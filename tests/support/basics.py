"""What many tests need: repositories, the real command, and waiting without sleeping blind."""

import json
import os
import subprocess
import sys
import time

import pytest


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def make_repo(folder, origin=None):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", f"Start {folder}")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


class Quoth:
    """The real command in a real process. `person=True` gives it a terminal."""

    def run(self, *words, stdin="", person=False, cwd=None, env=None):
        command = [sys.executable, "-m", "quoth", *map(str, words)]
        options = {"cwd": cwd, "env": {**os.environ, **(env or {})}, "timeout": 120}
        options |= {"capture_output": True, "encoding": "utf-8"}
        if not person:
            return subprocess.run(command, input=stdin, **options)
        keyboard, terminal = pytest.importorskip("pty").openpty()
        try:
            os.write(keyboard, stdin.encode())
            return subprocess.run(command, stdin=terminal, **options)
        finally:
            os.close(keyboard)
            os.close(terminal)

    def __call__(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options))

    def fails(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr


def eventually(check, seconds=30):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def needs(available, what):
    """Skip without an outside program or model, except in CI, which must have them all."""
    if not available:
        (pytest.fail if os.environ.get("CI_FULL") else pytest.skip)(f"needs {what}")
    return available


def files_holding(folder, text):
    return [p.name for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]

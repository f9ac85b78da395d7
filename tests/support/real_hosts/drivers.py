"""Running a host headless, or typing into it as a person would."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from basics import eventually, needs

from real_hosts import namespace
from real_hosts.model import Model, texts
from real_hosts.programs import PROGRAMS, environment, settings

_SECONDS = 120


class Run(NamedTuple):
    output: str
    requests: list  # those that offered tools

    @property
    def sent(self):
        """All the text of the last request: the whole conversation as the model got it."""
        return texts(self.requests[-1]) if self.requests else ""


class Hosts:
    """They get the test's own HOME and QUOTH_HOME, and nothing else of this environment."""

    def __init__(self, project):
        programs = needs(os.environ.get("QUOTHTEST_HOSTS"), "the real hosts (QUOTHTEST_HOSTS)")
        needs(namespace.available(), "network namespaces")
        self.project, self.user = project, Path.home()
        self.model = Model()
        self.namespace = namespace.Namespace()
        self.namespace.admit(self.model.port)
        self.env = {
            "PATH": os.pathsep.join([programs, str(self._tools()), "/usr/bin", "/bin"]),
            "HOME": str(self.user),
            "TMPDIR": str(self.user),
            "QUOTH_HOME": os.environ["QUOTH_HOME"],
            "LANG": "C.UTF-8",
            **environment(self.model.url),
        }
        for name, text in settings(self.model.url, project).items():
            (self.user / name).parent.mkdir(parents=True, exist_ok=True)
            (self.user / name).write_text(text, encoding="utf-8")

    def close(self):
        self.namespace.close()
        self.model.close()

    def inside(self, *words, cwd=None, env=None, stdin="", check=True):
        """Any command, where the hosts run: `quoth` and the hosts' programs are on its PATH."""
        done = subprocess.run(
            self.namespace.command(*words),
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def setup(self, *hosts):
        return self.inside("quoth", "setup", "--yes", *(f"--host={host}" for host in hosts)).stdout

    def run(self, host, prompt, *script, flags=(), **options):
        """One headless session, in which the model gives the replies of `script`."""
        *command, last = _installed(host).headless
        words = [*command, *flags, last] if last == "-p" else [*command, last, *flags]
        self.model.script, before = list(script), len(self.model.requests)
        done = self.inside(*words, prompt, **options)
        return Run(done.stdout + done.stderr, self.model.requests[before:])

    @contextmanager
    def interactive(self, host, words=None):
        """A session at a terminal, which is quit when the block ends."""
        needs(shutil.which("tmux"), "tmux")
        terminal = Terminal(self, words or _installed(host).interactive)
        terminal.wait_for(PROGRAMS[host].ready)
        yield terminal
        terminal.type(PROGRAMS[host].quit)
        terminal.wait_for(Terminal.ENDED)

    def _tools(self):
        """A folder with quoth, Python and Node, so that no other program of theirs is on PATH."""
        folder = self.user / "bin"
        folder.mkdir()
        (folder / "node").symlink_to(needs(shutil.which("node"), "Node.js"))
        python = [sys.executable]
        commands = {"python": python, "python3": python, "quoth": [*python, "-m", "quoth"]}
        if pi := os.environ.get("QUOTHTEST_PI"):
            commands["pi"] = [f"{pi}/node", f"{pi}/pi"]
        if copilot := os.environ.get("QUOTHTEST_COPILOT"):  # it unpacks itself, once for all tests
            unpacked = f"COPILOT_PKG_CACHE_HOME={Path(copilot).parents[1]}/unpacked"
            commands["copilot"] = ["env", unpacked, f"{copilot}/copilot"]
        for name, words in commands.items():
            script = f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n'
            (folder / name).write_text(script, encoding="utf-8")
            (folder / name).chmod(0o755)
        return folder


def _installed(host):
    program = PROGRAMS[host]
    needs(os.environ.get(program.folder), f"{host} ({program.folder})")
    return program


def _squeezed(text):
    """Without spacing, or the borders that a host draws down the side of a wrapped line."""
    return re.sub(r"[\s\u2500-\u257f]", "", text)


class Terminal:
    ENDED = "the host has quit"

    def __init__(self, hosts, words):
        self._hosts = hosts
        self._socket = f"tmux-{len(list(hosts.user.glob('tmux-*')))}"
        script = f"cd {shlex.quote(str(hosts.project))}; {shlex.join(words)}; echo {self.ENDED}"
        self._tmux("new-session", "-d", "-x", "160", "-y", "60", "sh", "-c", f"{script}; sleep 600")

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-200")

    def wait_for(self, text):
        """Until the screen shows `text`, wherever its lines were broken."""
        deadline = time.monotonic() + _SECONDS
        while _squeezed(text) not in _squeezed(screen := self.screen):
            assert self.ENDED not in screen and time.monotonic() < deadline, screen
            time.sleep(0.2)

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def type(self, text):
        self.press("-l", text)
        self.wait_for(text)
        time.sleep(0.6)  # hosts take an Enter that follows at once for part of a paste
        self.press("Enter")

    def say(self, prompt, *script):
        """Type a prompt and wait for the last reply of `script`, which must be text."""
        model = self._hosts.model
        model.script, before = list(script), len(model.requests)
        self.type(prompt)
        self.wait_for(script[-1])
        eventually(lambda: not model.script)
        return Run(self.screen, model.requests[before:])

    def _tmux(self, *words):
        hosts = self._hosts  # a socket's path must be short, so it is given from the home folder
        return hosts.inside("tmux", "-u", "-S", self._socket, *words, cwd=hosts.user).stdout

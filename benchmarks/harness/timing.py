"""Timing whole processes in turn, so that a machine's drift falls on all of them alike."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness.install import installed

QUICK = bool(os.environ.get("QUOTHTEST_QUICK"))  # a run that only shows that each script works

_BARE = "python -c pass"


class Command(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str
    stdin: str | list[str] = ""  # a list has one for each round; in a word, it is `{stdin}`
    expect: str = ""  # must be in its output, so that a quick failure is not timed as a success
    at_terminal: bool = False  # as a person runs it


class Timing(NamedTuple):
    """Medians, but for the peak."""

    ms: float
    ratio: float  # to a bare Python start
    cpu_ratio: float  # the same in processor time, which a busy machine disturbs less
    peak_mb: float


def interleave(
    commands: dict[str, Command], rounds: int = 21, pause: float = 0
) -> dict[str, Timing]:
    """Run each once a round, beside a bare start, after one round of warming up."""
    first = next(iter(commands.values()))
    bare = Command([str(installed() / "python"), "-c", "pass"], first.env, first.cwd)
    timed = _run({_BARE: bare, **commands}, (min(rounds, 2) if QUICK else rounds) + 1, pause)
    runs = {name: list(zip(*rows[1:], strict=True)) for name, rows in timed.items()}
    base, base_cpu = median(runs[_BARE][0]), median(runs[_BARE][1])
    return {
        name: Timing(median(wall) * 1e3, median(wall) / base, median(cpu) / base_cpu, max(peak))
        for name, (wall, cpu, peak) in runs.items()
        if name != _BARE
    }


def once(command: Command) -> tuple[float, float]:
    """The milliseconds and the peak megabytes of a single run."""
    name = " ".join(command.argv)
    [(wall, _, peak)] = _run({name: command}, 1)[name]
    return wall * 1e3, peak


def _run(
    commands: dict[str, Command], rounds: int, pause: float = 0
) -> dict[str, list[list[float]]]:
    plan = json.dumps({name: command._asdict() for name, command in commands.items()})
    runner = [sys.executable, "-IS", Path(__file__).with_name("runner.py"), str(rounds), str(pause)]
    done = subprocess.run(runner, input=plan.encode(), stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    return json.loads(done.stdout)

"""Timing whole processes in turn, so that a machine's drift falls on all of them alike."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness.install import installed

_BARE = "python -c pass"


class Command(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str
    stdin: str = ""
    expect: str = ""  # must be in its output, so that a quick failure is not timed as a success


class Timing(NamedTuple):
    """Medians, but for the peak."""

    ms: float
    ratio: float  # to a bare Python start
    cpu_ratio: float  # the same in processor time, which a busy machine disturbs less
    peak_mb: float


def interleave(commands: dict[str, Command], rounds: int = 21) -> dict[str, Timing]:
    """Run each once a round, beside a bare start, after one round of warming up."""
    first = next(iter(commands.values()))
    bare = Command([str(installed() / "python"), "-c", "pass"], first.env, first.cwd)
    plan = {name: command._asdict() for name, command in {_BARE: bare, **commands}.items()}
    runner = [sys.executable, "-IS", Path(__file__).with_name("runner.py"), str(rounds)]
    done = subprocess.run(runner, input=json.dumps(plan).encode(), stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    runs = {name: list(zip(*rows, strict=True)) for name, rows in json.loads(done.stdout).items()}
    base, base_cpu = median(runs[_BARE][0]), median(runs[_BARE][1])
    return {
        name: Timing(median(wall) * 1e3, median(wall) / base, median(cpu) / base_cpu, max(peak))
        for name, (wall, cpu, peak) in runs.items()
        if name != _BARE
    }

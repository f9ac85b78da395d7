"""Runs the plan of `timing.py`. It stays small: a child's peak starts from its parent's."""

import json
import os
import subprocess
import sys
import time

_PEAK_UNIT = 1 << 20 if sys.platform == "darwin" else 1 << 10


def run(name: str, command: dict, number: str) -> tuple[float, float, float]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    if command["at_terminal"]:
        pipes["stdin"] = os.openpty()[1]
    stdin = command["stdin"] if isinstance(command["stdin"], str) else command["stdin"][int(number)]
    argv = [word.replace("{n}", number).replace("{stdin}", stdin) for word in command["argv"]]
    time.sleep(float(sys.argv[2]))
    started = time.perf_counter()
    child = subprocess.Popen(argv, env=command["env"], cwd=command["cwd"], **pipes)
    if child.stdin:
        child.stdin.write(stdin.replace("{n}", number).encode())
        child.stdin.close()
    output = child.stdout.read().decode()
    _, child.returncode, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - started
    if child.returncode or command["expect"] not in output:
        sys.exit(f"{name} did not do its job:\n{output[:2000]}")
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _PEAK_UNIT


if __name__ == "__main__":
    plan = json.load(sys.stdin)
    rounds = [
        {name: run(name, command, str(number)) for name, command in plan.items()}
        for number in range(int(sys.argv[1]))
    ]
    json.dump({name: [timed[name] for timed in rounds] for name in plan}, sys.stdout)

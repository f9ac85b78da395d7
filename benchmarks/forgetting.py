"""Redaction on made-up secrets, and `forget --project` while another project goes on writing."""

import random
import subprocess
import sys
import time
from pathlib import Path

from harness import Bench, Report, filled, once, session_rows, sized
from harness.doors import Python

from quoth.ledger.redaction import redact

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from made_up_secrets import in_other_languages, made_up, survives

SECRETS = 10_000
SESSIONS = tuple(map(sized, (300, 1200, 3000)))
TURNS = 10
_FORGET = """
import time, quoth
with quoth.open(as_person=True) as person:
    started, cpu = time.perf_counter(), time.process_time()
    assert person.forget(project="shop")["turns"]
    print(time.perf_counter() - started, time.process_time() - cpu)
"""


def fill(bench: Bench, sessions: int) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=6)) for _ in range(5000)]
    (transcripts := bench.user / "transcripts").mkdir()
    for number in range(sessions):
        said = [" ".join(chance.choices(words, k=25)) + "." for _ in range(TURNS)]
        rows = session_rows(f"session-{number}", said)
        (transcripts / f"{number}.jsonl").write_text(rows, encoding="utf-8")
    (shop := bench.user / "shop").mkdir()
    bench.run("ingest", transcripts, "--project", shop)


def forget_project(report: Report, bench: Bench, sessions: int) -> None:
    bench.configure('[recall]\nprofile = "off"\n[worker]\nenabled = false\n')
    fill(bench, sessions)
    waits, hooks = [], []
    argv, options = [bench.python, "-c", _FORGET], {"env": bench.env, "stdout": subprocess.PIPE}
    with Python.of(bench) as other:
        with subprocess.Popen(argv, cwd=bench.user / "shop", **options) as forget:
            while forget.poll() is None:
                waits.append(other.call(f"agent.remember('Note {len(waits)}')") / 1000)
                if len(waits) % 5 == 1:
                    new = {"source": "startup", "session_id": f"s{len(waits)}"}
                    start = bench.hook("claude-code", "SessionStart", "Note ", **new)
                    hooks.append(once(start)[0] / 1000)
                time.sleep(0.05)
            seconds, cpu = map(float, forget.communicate()[0].split())
        assert other.text_of("str(len(agent.list()))") == str(len(waits))
    note = f"{cpu:.1f} s of CPU time"
    report.figure(f"forget --project, {sessions:,} sessions", seconds, "s", at_most=10, note=note)
    note = f"of {len(waits)}"
    report.figure("  another project's slowest write", max(waits), "s", at_most=1, note=note)
    report.figure("  and its slowest session start", max(hooks), "s", note=f"of {len(hooks)}")


def main() -> int:
    report = Report("Redaction and forgetting")
    left = sum(survives(secret, redact(text)) for _, text, secret in made_up(SECRETS, seed=2027))
    report.figure(f"secrets that survive, of {SECRETS:,}", left, at_most=SECRETS / 1000)
    left = sum(survives(secret, redact(text)) for text, secret in in_other_languages(SECRETS, 2027))
    report.figure("the same in other languages", left, at_most=SECRETS / 1000)
    for sessions in SESSIONS:
        with filled(0) as bench:
            forget_project(report, bench, sessions)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())

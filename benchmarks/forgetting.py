"""Redaction on made-up secrets, and `forget --project` while another project goes on writing."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Report, session_rows, sized

import quoth
from quoth.ledger.redaction import redact

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from made_up_secrets import made_up, survives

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


def fill(folder: Path, sessions: int) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=6)) for _ in range(5000)]
    (transcripts := folder / "transcripts").mkdir()
    for number in range(sessions):
        said = [" ".join(chance.choices(words, k=25)) + "." for _ in range(TURNS)]
        rows = session_rows(f"session-{number}", said)
        (transcripts / f"{number}.jsonl").write_text(rows, encoding="utf-8")
    with quoth.open(folder / "shop") as shop:
        shop.ingest([transcripts])


def start_session(project: Path) -> float:
    """How long a real hook takes to give the project's briefing."""
    event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(project)}
    event["session_id"] = os.urandom(8).hex()
    argv, started = [sys.executable, "-m", "quoth", "hook", "claude-code"], time.perf_counter()
    done = subprocess.run(argv, input=json.dumps(event), capture_output=True, text=True, check=True)
    assert "Note " in done.stdout, done
    return time.perf_counter() - started


def forget_project(report: Report, folder: Path, sessions: int) -> None:
    for name in ("shop", "ferry", "home"):
        (folder / name).mkdir()
    settings = '[recall]\nprofile = "off"\n[worker]\nenabled = false\n'
    (folder / "home" / "config.toml").write_text(settings, encoding="utf-8")
    os.environ["QUOTH_HOME"] = str(folder / "home")
    fill(folder, sessions)
    waits, hooks = [], []
    with quoth.open(folder / "ferry") as ferry:
        argv = [sys.executable, "-c", _FORGET]
        with subprocess.Popen(argv, cwd=folder / "shop", stdout=subprocess.PIPE) as forget:
            while forget.poll() is None:
                started = time.perf_counter()
                ferry.remember(f"Note {len(waits)}")
                waits.append(time.perf_counter() - started)
                if len(waits) % 5 == 1:
                    hooks.append(start_session(folder / "ferry"))
                time.sleep(0.05)
            seconds, cpu = map(float, forget.communicate()[0].split())
        assert len(ferry.list(limit=len(waits))) == len(waits)
    note = f"{cpu:.1f} s of CPU time"
    report.figure(f"forget --project, {sessions:,} sessions", seconds, "s", at_most=10, note=note)
    note = f"of {len(waits)}"
    report.figure("  another project's slowest write", max(waits), "s", at_most=1, note=note)
    report.figure("  and its slowest session start", max(hooks), "s", note=f"of {len(hooks)}")


def main() -> int:
    report = Report("Redaction and forgetting")
    left = sum(survives(secret, redact(text)) for _, text, secret in made_up(SECRETS, seed=2027))
    report.figure(f"secrets that survive, of {SECRETS:,}", left, at_most=SECRETS / 1000)
    for sessions in SESSIONS:
        with tempfile.TemporaryDirectory() as name:
            forget_project(report, Path(name), sessions)
    return report.finish()


if __name__ == "__main__":
    sys.exit(main())

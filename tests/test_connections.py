"""The manual lists every request that quoth makes. A whole run is traced to hold it to that."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from basics import needs
from embeddings import serving_hub, tiny_bert
from transcripts import Claude

_SETTINGS = "[worker]\nidle_seconds = 1\n"


def test_a_full_run_reaches_only_the_hub_and_leaves_no_device_id(home, project, tmp_path):
    strace = needs(shutil.which("strace"), "strace")
    tiny_bert(tmp_path / "tiny")
    (home / "config.toml").write_text(_SETTINGS, encoding="utf-8")
    session = Claude(project).user("Which currency do we invoice in?").agent("We invoice in EUR.")
    event = {"session_id": "next", "cwd": str(project), "prompt": "Write the invoice"}
    quoth = f"{shlex.quote(sys.executable)} -m quoth"
    steps = [f"{quoth} ingest {session.path}", f"{quoth} index", f"{quoth} search invoice --deep"]
    for name in ("SessionStart", "UserPromptSubmit", "Stop"):
        payload = shlex.quote(json.dumps({**event, "hook_event_name": name}))
        steps.append(f"echo {payload} | {quoth} hook claude-code")

    requests, trace = [], tmp_path / "trace"
    with serving_hub(tmp_path / "tiny", headers_seen=requests) as (url, fetched):
        # Not the test's own environment, in which an earlier import may have set the switches.
        env = {name: os.environ[name] for name in ("PATH", "HOME", "QUOTH_HOME")}
        env |= {"HF_ENDPOINT": url, "HF_TOKEN": "hf_saved"}
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        command = [strace, "-f", "--seccomp-bpf", "-e", calls, "-o", trace]
        subprocess.run([*command, "sh", "-ec", "\n".join(steps)], env=env, check=True, timeout=180)

    assert fetched
    reached = re.findall(r'port=htons\((\d+)\).*?"([^"]+)"', trace.read_text(encoding="utf-8"))
    assert {f"http://{address}:{port}" for port, address in reached} == {url}
    assert not [request for request in requests if "authorization" in request]
    assert not [path for path in Path.home().rglob("*") if "deviceid" in path.name.lower()]

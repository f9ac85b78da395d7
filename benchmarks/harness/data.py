"""The public data: varied sentences, real transcripts, and sessions made of the sentences."""

import gzip
import json
import os
import random
import re
import sys
import tarfile
import uuid
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from harness.install import kept


def data_folder() -> Path:
    folder = os.environ.get("QUOTHTEST_DATA")
    if not folder or not Path(folder, "recall").is_dir():
        sys.exit("Set QUOTHTEST_DATA to the folder that holds recall/ and transcripts.tar.gz.")
    return Path(folder)


def transcripts() -> Path:
    """The real transcripts, with a folder for each host."""

    def unpack(folder: Path) -> None:
        with tarfile.open(data_folder() / "transcripts.tar.gz") as archive:
            archive.extractall(folder, filter="data")

    return kept("transcripts", unpack) / "transcripts"


def history_names() -> list[str]:
    archives = sorted((data_folder() / "histories").glob("*.tar.xz"))
    return [archive.name.removesuffix(".tar.xz") for archive in archives]


def unpacked(name: str) -> Path:
    """The folder of a history, given by its name or as a folder already."""
    if Path(name, "sessions.jsonl").exists():
        return Path(name).resolve()

    def unpack(folder: Path) -> None:
        with tarfile.open(data_folder() / "histories" / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")

    return kept(f"history-{name}", unpack) / name


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def texts(count: int, seed: int = 0) -> list[str]:
    """Distinct sentences of the public sets, shuffled; past their number, pairs of them."""
    pool, chance = _sentences(), random.Random(seed)
    pairs: dict[str, None] = {}
    while len(pool) + len(pairs) < count:
        pairs[" ".join(chance.sample(pool, 2))] = None
    return chance.sample(pool + list(pairs), count)


def session_rows(id: str, said: Sequence[str], **fields: str) -> str:
    """Lines of a Claude Code transcript, in which the user and the agent take turns."""
    rows = (
        {"type": ("user", "assistant")[number % 2], "sessionId": id, "uuid": str(uuid.uuid4())}
        | {"message": {"content": text}, **fields}
        for number, text in enumerate(said)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_chats(folder: Path, said: Sequence[str], length: int) -> Path:
    """Files in quoth's chat format, each of `length` turns."""
    folder.mkdir()
    for start in range(0, len(said), length):
        rows = (
            {"role": ("user", "assistant")[number % 2], "content": text}
            for number, text in enumerate(said[start : start + length])
        )
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        (folder / f"{start}.jsonl").write_text(lines, encoding="utf-8")
    return folder


@cache
def _sentences() -> list[str]:
    return json.loads((kept("sentences", _split) / "all.json").read_bytes())


def _split(folder: Path) -> None:
    found: dict[str, None] = {}
    for name in ("devmembench", "gitbugs", "locomo", "longmemeval"):
        with gzip.open(data_folder() / "recall" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as f:
            for session in (session for line in f for session in json.loads(line)["sessions"]):
                for message in session["messages"]:
                    parts = map(str.strip, re.split(r"(?<=[.!?])\s|\n", message["content"]))
                    found.update((part, None) for part in parts if 40 <= len(part) <= 400)
    (folder / "all.json").write_text(json.dumps(list(found)), encoding="utf-8")

"""What tests of access share: a second project, and contexts for other people."""

import contextlib
import io
import json

from basics import make_repo

import quoth
from quoth.doors.cli import main


def another(project, name="ferry", **options):
    """The Python API in a sibling repository, which is made on first use."""
    folder = project.parent / name
    if not folder.exists():
        make_repo(folder)
    return quoth.open(folder, **options)


def texts(memories):
    return [memory.text for memory in memories]


def in_process(*words):
    """All that the command line prints, without the cost of a process."""
    with contextlib.redirect_stdout(out := io.StringIO()), contextlib.redirect_stderr(out):
        main([*map(str, words)])
    return out.getvalue()


def chat_file(folder, session, *said):
    """A transcript in which the user and the assistant take turns."""
    rows = [
        {"role": ("user", "assistant")[number % 2], "content": text, "id": f"m{number}"}
        for number, text in enumerate(said)
    ]
    path = folder / f"{session}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path

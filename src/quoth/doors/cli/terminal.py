"""Working with a person at a terminal: progress bars, single keys and the editor."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from quoth.errors import Invalid


@contextmanager
def progress(title: str) -> Iterator[Callable[[float, float], None]]:
    """Yields a function to call with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(desc=title, leave=False, bar_format="{desc} {elapsed}") as bar:

        def update(done: float, total: float) -> None:
            if total:
                bar.total, bar.bar_format = max(total, done), layout
            bar.update(done - bar.n)

        yield update


def choose(question: str, keys: str) -> str:
    """One of `keys`, with no Enter needed. The end of input is the last of them."""
    print(question, end=" ", flush=True)
    while (key := _read_key().lower()) not in (*keys, "", "\x03", "\x04"):
        pass
    key = key if key and key in keys else keys[-1]
    print(key)
    return key


def edit(text: str) -> str:
    """The text after a pass through the person's editor, or with none, a line they type."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        print("New text: ", end="", flush=True)
        line = b""
        while (byte := os.read(sys.stdin.fileno(), 1)) not in (b"\n", b""):
            line += byte
        return line.decode("utf-8", "replace")
    import shutil  # these are slow to import, and commands that only print load this module too
    import subprocess
    import tempfile
    from pathlib import Path

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.md")
        path.write_text(text + "\n", encoding="utf-8")
        program, *words = shlex.split(editor.replace(os.sep, "/"))
        # On Windows, only `which` knows that `code` is code.cmd.
        if subprocess.run([shutil.which(program) or program, *words, path]).returncode:
            raise Invalid("The editor failed, so nothing was approved. Check EDITOR.")
        return path.read_text(encoding="utf-8-sig")


def _read_key() -> str:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.getwch()
    import termios
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal, termios.TCSANOW)
        key = os.read(terminal, 1).decode("latin-1")
        if key == "\x1b":  # an arrow key ends in a letter, which must not count as an answer
            os.read(terminal, 16)
        return key
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, before)

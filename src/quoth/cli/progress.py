"""A progress bar for long work, shown only at a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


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

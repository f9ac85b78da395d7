"""Asking a busy HTTP service again."""

import time
from collections.abc import Callable, Iterable

from httpx import Response


def send_with_retries(
    send: Callable[[], Response],
    pauses: Iterable[float],
    longest_pause: float,
    errors: tuple[type[Exception], ...] = (),
) -> Response:
    """The last response of `send`, which is tried again at a 429, a 5xx or one of `errors`.

    There is one retry for each of `pauses`, in seconds. A `Retry-After` takes that pause's place,
    and one that asks for more than `longest_pause` ends the retries.
    """
    for pause in pauses:
        try:
            response = send()
        except errors:
            time.sleep(pause)
            continue
        asked = response.headers.get("retry-after", "")
        wait = int(asked) if asked.isdecimal() else pause
        is_busy = response.status_code == 429 or response.is_server_error
        if not is_busy or wait > longest_pause:
            return response
        time.sleep(wait)
    return send()

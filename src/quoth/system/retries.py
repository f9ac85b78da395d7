"""When to ask a busy HTTP service again."""

from httpx import Response


def is_busy(response: Response) -> bool:
    return response.status_code == 429 or response.is_server_error


def seconds_asked(response: Response) -> int:
    """How long the service asks to be left alone, or 0 if it does not say."""
    asked: str = response.headers.get("retry-after", "")
    return int(asked) if asked.isdecimal() else 0

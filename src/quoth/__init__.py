"""Memory for coding agents that shows its evidence."""

__version__ = "0.2.0"
__all__ = [
    "Ambiguous",
    "Client",
    "Forbidden",
    "Hit",
    "Hits",
    "Invalid",
    "Memory",
    "NotFound",
    "QuothError",
    "StoreError",
    "Turn",
    "Unavailable",
    "open",
]

TYPE_CHECKING = False  # importing `typing` would cost every hook half a Python start
if TYPE_CHECKING:
    from quoth.doors.api.client import (
        Ambiguous,
        Client,
        Forbidden,
        Hit,
        Hits,
        Invalid,
        Memory,
        NotFound,
        QuothError,
        StoreError,
        Turn,
        Unavailable,
        open,
    )


def __getattr__(name: str) -> object:
    """Load the Python API on first use, so that hooks never pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'quoth' has no attribute {name!r}")
    from quoth.doors.api import client

    return getattr(client, name)

"""Memory for coding agents that shows its evidence."""

__version__ = "0.1.0"
__all__ = [
    "Ambiguous",
    "Client",
    "Forbidden",
    "Invalid",
    "Memory",
    "NotFound",
    "QuothError",
    "StoreError",
    "open",
]

TYPE_CHECKING = False  # importing `typing` would cost every hook half a Python start
if TYPE_CHECKING:
    from quoth.api import (
        Ambiguous,
        Client,
        Forbidden,
        Invalid,
        Memory,
        NotFound,
        QuothError,
        StoreError,
        open,
    )


def __getattr__(name: str) -> object:
    """Load the Python API on first use, so that hooks never pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'quoth' has no attribute {name!r}")
    import quoth.api

    return getattr(quoth.api, name)

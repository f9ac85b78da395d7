"""The part of quoth that runs inside Hermes. `quoth setup --host hermes` copies this folder.

It uses only the standard library and Hermes, and leaves all else to quoth's own interpreter, so
that neither's dependencies constrain the other's.
"""

from typing import Any

from .commands import USAGE, slash_command


def register(ctx: Any) -> None:
    """Hermes calls this as it loads its memory provider, and again as it loads its plugins."""
    if hasattr(ctx, "register_memory_provider"):
        from .provider import QuothProvider

        ctx.register_memory_provider(QuothProvider())
    if hasattr(ctx, "register_command"):
        ctx.register_command("quoth", slash_command(ctx), "Review and manage memory", USAGE)

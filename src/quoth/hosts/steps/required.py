"""Required mode: a prompt goes ahead only if memory can be read."""

from __future__ import annotations

from quoth.system.switches import switched_on
from quoth.system.tables import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.hosts.moment import Moment
    from quoth.hosts.reply import Reply


def read_memory(ctx: Context, moment: Moment, reply: Reply) -> None:
    """A store can open and still be damaged. The hook blocks the prompt if this raises."""
    if switched_on("QUOTH_REQUIRED"):
        load("quoth.briefing.brief:brief")(ctx)

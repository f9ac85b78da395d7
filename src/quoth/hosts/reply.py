"""What the steps of a hook want said to the host, within what the host will take."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_GAP = "\n\n"


class Reply:
    """`cap` is 0 at a moment when the host takes no context."""

    def __init__(self, cap: int = 0, *, in_bytes: bool = False, can_ask: bool = False) -> None:
        self.cap = cap
        self.in_bytes = in_bytes
        self.can_ask = can_ask
        self.context = ""
        self.notice = ""
        self.verdict = ""  # deny, ask or block
        self.reason = ""
        self._deliveries: list[Callable[[], object]] = []

    def size(self, text: str) -> int:
        """As the host counts it: in bytes, or in the UTF-16 units of a JavaScript string."""
        if self.in_bytes:
            return len(text.encode("utf-8", "replace"))
        return len(text.encode("utf-16-le", "replace")) // 2

    @property
    def room(self) -> int:
        """The size of the largest text that `add` would take now."""
        return max(self.cap - self.size(self.context and self.context + _GAP), 0)

    def add(self, text: str, delivered: Callable[[], object] | None = None) -> bool:
        """Give the model `text`, whole or not at all.

        `delivered` runs once the host has it, with the store still open. It never runs if the
        text did not fit or the reply ends in a verdict, since the model then does not see it.
        """
        if not text or self.size(text) > self.room:
            return False
        self.context = self.context + _GAP + text if self.context else text
        if delivered:
            self._deliveries.append(delivered)
        return True

    def notify(self, line: str) -> None:
        """Show the user a line that the model does not see."""
        self.notice = f"{self.notice}\n{line}" if self.notice else line

    def deny(self, reason: str) -> None:
        """Before a tool: it does not run, and the model is told why."""
        self.verdict, self.reason = "deny", reason

    def ask(self, reason: str) -> None:
        """Before a tool: the user decides. Where the host cannot ask them, it is denied."""
        if self.verdict != "deny":
            self.verdict, self.reason = "ask" if self.can_ask else "deny", reason

    def block(self, reason: str) -> None:
        """At a prompt: it never reaches the model, the user sees why, and no later step runs."""
        self.verdict, self.reason = "block", reason

    @property
    def deliveries(self) -> list[Callable[[], object]]:
        return [] if self.verdict else self._deliveries

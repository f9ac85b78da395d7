"""The briefing's core blocks, on a budget of their own."""

from __future__ import annotations

from quoth.briefing.lines import marked, safe
from quoth.briefing.section import NEEDED, Item, Section
from quoth.memories.blocks import list_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.briefing.section import Page
    from quoth.memories.blocks import Block

_SHARE = 0.35  # of the cap, counted in bytes, which no host's unit exceeds
_MOST = 12_000
_SMALLEST = 250


def core_blocks(ctx: Context, page: Page) -> Section:
    """Short blocks are whole, and the long ones split the rest evenly."""
    blocks = [block for block in list_blocks(ctx, page.view) if block.text]
    page.offered.update(version.id for block in blocks for version in block.versions)
    budget = int(min(page.cap * _SHARE, _MOST))
    fitting = blocks[: max(budget // _SMALLEST, 1)]
    texts = {}
    for done, block in enumerate(sorted(fitting, key=lambda block: len(block.text.encode()))):
        texts[block.label] = _shown(block, page.now, budget // (len(fitting) - done))
        budget -= len(texts[block.label].encode())
    items = [Item(texts[block.label], block.id, NEEDED, extra=True) for block in fitting]
    return Section("Core blocks", items, more=len(blocks) - len(fitting), hint="quoth block list")


def _shown(block: Block, now: float, room: int) -> str:
    latest, label = block.versions[-1], safe(block.label)
    head = marked(f"{label}:", ["block", block.trust], latest.time, latest.id, now)
    body = "".join(f"\n  | {safe(line)}" for line in block.text.splitlines() if line.strip())
    if len((head + body).encode()) <= room:
        return head + body
    tail = f"…\n  (an excerpt: `quoth block get {label}`)"
    left = max(room - len((head + tail).encode()), 0)
    return head + body.encode()[:left].decode(errors="ignore") + tail

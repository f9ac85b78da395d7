"""Another product's core blocks, within quoth's limits."""

import re

from quoth.importers.items import Item, Origin
from quoth.memories.blocks import CONTEXT, check_size, normal_label
from quoth.model.errors import Invalid


def block(
    owner: str, label: str, text: str, time: float, scope: str, origin: Origin | None = None
) -> Item:
    """One that is too long is kept whole, as a note. `context` is the project's, as here."""
    item = Item((owner, "block", label), "block", text, time, origin, scope, mutable=True)
    try:
        label = normal_label(re.sub(r"[^\w-]+", "-", label.strip())[-40:])
        check_size(label, text or "")
        item.data["label"] = label
    except Invalid:
        item.kind, item.data["tags"] = "note", ["block", label]
    if label == CONTEXT:
        item.scope = "agent"
    return item

"""File facts from another product. Only what the file bears out now is `verified` here."""

import json
import os

from quoth.access.context import Context
from quoth.evidence import facts, files
from quoth.importers.items import Item
from quoth.model.errors import Invalid


def check_fact(ctx: Context, item: Item) -> None:
    """Give a true claim quoth's wording and check. Close one that its file contradicts."""
    claimed = item.claims.get("fact")
    if not claimed or item.status != "live" or not ctx.place:
        return
    root, value = ctx.place.root, claimed["value"]
    if not os.path.isfile(path := os.path.join(root, claimed["path"])):
        return
    try:
        path = files.resolve(ctx, path)
        if claimed["format"] == "line":
            claim = facts.establish(root, path, line=value)
        else:
            key = "".join(
                f"[{part}]" if isinstance(part, int) else f".{part}" for part in claimed["selector"]
            )
            said = value if isinstance(value, str) else json.dumps(value)
            claim = facts.establish(root, path, key=key.removeprefix("."), value=said)
    except Invalid:
        item.status = "closed"
    else:
        item.text, item.data = facts.wording(claim), {"fact": claim, "files": [claim["path"]]}

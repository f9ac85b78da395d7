"""How far search by meaning has got, without loading a model."""

from __future__ import annotations

from quoth.model.errors import NotFound
from quoth.recall import profiles
from quoth.recall.models import files
from quoth.store import spaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from quoth.access.context import Context

FAILURE = "failure:quoth.recall.indexing:embed_some"  # in `store.local`
_MOST_COUNTED = 2000


def index_state(
    ctx: Context, profile: str | None = None, *, whole: bool = False, quick: bool = False
) -> dict[str, Any]:
    """{profile, model, ready, embedded, waiting, note} for what the caller sees.

    `whole` counts the whole store, for its operator. `note` is a sentence for the user, or None.
    `quick` leaves `embedded` as None where counting it would mean a walk over the whole index,
    and stops counting what waits a little past `_MOST_COUNTED`.
    """
    state = {"profile": profiles.OFF, "model": None, "ready": False, "embedded": 0, "waiting": 0}
    try:
        chosen = profiles.chosen(ctx, profile)
    except NotFound as error:
        return {**state, "note": str(error)}
    if not chosen:
        return {**state, "note": None}
    circles = None if whole else ctx.view
    most = _MOST_COUNTED + 1 if quick else None
    made = [member.space.id for member in chosen.members if member.space]
    if len(made) == len(chosen.members):
        waiting = max(spaces.count_waiting(ctx.db, space, circles, most) for space in made)
        embedded = None if quick else max(spaces.count_wanted(ctx.db, circles) - waiting, 0)
    else:
        waiting, embedded = spaces.count_wanted(ctx.db, circles, most), 0
    ready = all(files.is_ready(ctx.config, model) for model in profiles.local_models(ctx, chosen))
    note = None
    if not ready:
        note = "The models are not downloaded yet, so search uses keywords. Run `quoth index`."
    elif waiting:
        count = f"Over {_MOST_COUNTED:,}" if most and waiting >= most else f"{waiting:,}"
        note = f"{count} records wait to be embedded. `quoth index` does it now."
    return {
        "profile": chosen.name,
        "model": " + ".join(member.model for member in chosen.members),
        "ready": ready,
        "embedded": embedded,
        "waiting": waiting,
        "note": note,
    }

"""Circles: a small number for each distinct audience."""

from __future__ import annotations

from quoth.ledger.records import unpair
from quoth.ledger.store.database import marks, numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from quoth.ledger.records import Audience
    from quoth.ledger.store.database import Database


def circle_of(db: Database, audience: Audience) -> int:
    """The audience's circle, made if it is new. Call it inside a transaction."""
    text = " ".join(audience)
    circle: int | None = db.value("SELECT id FROM circles WHERE audience = ?", (text,))
    if circle is None:
        circle = int(db.value("INSERT INTO circles (audience) VALUES (?) RETURNING id", (text,)))
        keys = {unpair(pair)[0] for pair in audience}
        db.run_many("INSERT INTO circle_keys VALUES (?, ?)", [(key, circle) for key in keys])
    return circle


def naming(db: Database, keys: Collection[str]) -> dict[int, Audience]:
    """The circles in which any of these keys appears."""
    rows = db.rows(
        f"""SELECT id, audience FROM circles
        WHERE id IN (SELECT circle FROM circle_keys WHERE key IN ({marks(list(keys))}))""",
        list(keys),
    )
    return {circle: tuple(audience.split()) for circle, audience in rows}


def audiences(db: Database, ids: Collection[int]) -> dict[int, Audience]:
    rows = db.rows(f"SELECT id, audience FROM circles WHERE id IN ({numbers(ids)})")
    return {circle: tuple(audience.split()) for circle, audience in rows}

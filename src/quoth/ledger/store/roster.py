"""What holds for each person, agent, guild, team, chat and project, derived from their events."""

from __future__ import annotations

from quoth.ledger.store.database import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from quoth.ledger.store.database import Database

    Facts = dict[str, str]

FORGOT = "forgot:"  # + a session: a project's fact, by which no more of it is captured


def replace_facts(db: Database, subject: str, facts: Facts) -> None:
    db.run("DELETE FROM facts WHERE subject = ?", (subject,))
    db.run_many("INSERT INTO facts VALUES (?, ?, ?)", [(subject, *fact) for fact in facts.items()])


def facts(db: Database, subject: str) -> Facts:
    return dict(db.rows("SELECT slot, value FROM facts WHERE subject = ?", (subject,)))


def facts_of(db: Database, subjects: Collection[str]) -> dict[str, Facts]:
    ids = list(subjects)
    found: dict[str, Facts] = {}
    for subject, slot, value in db.rows(
        f"SELECT * FROM facts WHERE subject IN ({marks(ids)})", ids
    ):
        found.setdefault(subject, {})[slot] = value
    return found


def having(db: Database, slot: str, values: Collection[str] | None = None) -> list[str]:
    """The subjects that have this fact, with one of these values if any are given."""
    among = "" if values is None else f"AND value IN ({marks(list(values))})"
    sql = f"SELECT subject FROM facts WHERE slot = ? {among} ORDER BY subject"
    return db.column(sql, (slot, *(values or ())))


def targets(found: Facts, prefix: str) -> list[str]:
    """What follows `prefix` in each slot that starts with it."""
    return [slot.removeprefix(prefix) for slot in found if slot.startswith(prefix)]


def aliases(db: Database, subjects: Iterable[str]) -> set[str]:
    """These ids and every id that is linked to one, in either direction."""
    found: set[str] = set()
    reached = set(subjects)
    while reached:
        found |= reached
        ids = list(reached)
        links = db.rows(
            f"""SELECT subject, slot FROM facts
            WHERE subject IN ({marks(ids)}) AND slot > 'link:' AND slot < 'link;'
            UNION ALL SELECT subject, slot FROM facts WHERE slot IN ({marks(ids)})""",
            ids + [f"link:{id}" for id in ids],
        )
        reached = {end.removeprefix("link:") for link in links for end in link} - found
    return found

"""The keyword index and the vectors on PostgreSQL. Stems and ranking are those of SQLite."""

from array import array
from collections.abc import Mapping, Sequence

from quoth.model.records import Record
from quoth.store.database import Database, numbers
from quoth.store.keywords import terms_of
from quoth.store.postgres import Row
from quoth.store.stems import stems

_NEAREST = 20_000
# A stem has another key in each circle, so a search never reads what others' circles hold.
KEY = "hashtextextended(type || ' ' || stem, circle)"


class Keywords:
    """See `keywords.Fts5`."""

    def __init__(self, db: Database) -> None:
        self.db = db

    def add(self, records: Mapping[int, Record]) -> None:
        words = [" ".join(found) for found in stems([terms_of(r) for r in records.values()])]
        self.db.run(
            f"""INSERT INTO keywords
            SELECT id, ARRAY(SELECT {KEY} FROM string_to_table(words, ' ') AS stem)
            FROM unnest(?::bigint[], ?::text[]) AS given (id, words) JOIN entries USING (id)""",
            (list(records), words),
        )

    def remove(self, entry: int, record: Record) -> None:
        self.db.run("DELETE FROM keywords WHERE entry = ?", (entry,))

    def scrub(self) -> None:
        """Deleted rows are left to autovacuum."""

    def occurrences(self, circles: Sequence[int], type: str, stems: Sequence[str]) -> list[str]:
        rows = self.db.rows(
            f"""WITH wanted AS MATERIALIZED (
                SELECT stem, {KEY} AS key FROM unnest(?::text[]) AS stem,
                unnest(?::bigint[]) AS circle, CAST(? AS text) AS type
            )
            SELECT stem, string_agg(entry::text, ',' ORDER BY entry)
            FROM wanted JOIN keywords ON keys @> ARRAY[key], unnest(array_positions(keys, key))
            GROUP BY stem""",
            (list(set(stems)), list(circles), type),
        )
        found: dict[str, str] = dict(rows)
        return [found.get(stem, "") for stem in stems]


class Vectors:
    """See `vectors.Blobs`. The scan is exact: an approximate index would rank before the gate."""

    compares = True

    def __init__(self, db: Database) -> None:
        self.db = db

    def add(self, space: int, rows: Sequence[tuple[int, int, bytes]]) -> None:
        self.db.run_many(
            """INSERT INTO vectors (space, entry, part, vector, circle, type)
            SELECT ?, id, ?, ?::halfvec, circle, type FROM entries WHERE id = ?
            ON CONFLICT DO NOTHING""",
            [(space, part, _written(vector), entry) for entry, part, vector in rows],
        )

    def copy(self, old: int, new: int) -> None:
        self.db.run(
            """INSERT INTO vectors (space, entry, part, vector, circle, type)
            SELECT space, e.id, part, vector, e.circle, e.type FROM vectors, entries e
            WHERE entry = ? AND e.id = ?""",
            (old, new),
        )

    def cosines(self, space: int, circles: Sequence[int], type: str, query: bytes) -> list[Row]:
        return self.db.rows(
            f"""SELECT entry, part, COALESCE(NULLIF(1 - (vector <=> ?::halfvec), 'NaN'), 0)
            FROM vectors WHERE circle IN ({numbers(circles)}) AND type = ? AND space = ?
            ORDER BY 3 DESC LIMIT {_NEAREST}""",
            (_written(query), type, space),
        )


def _written(vector: bytes) -> str:
    return str(array("b", vector).tolist())

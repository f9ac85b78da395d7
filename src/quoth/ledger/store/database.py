"""What the rest of `store` needs from a database. Its SQL uses `?` and runs on both kinds."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any, TypeVar

    Row = tuple[Any, ...]
    T = TypeVar("T")


class Database:
    """One connection, for one thread at a time. Failures are raised as StoreError.

    `with db:` is a write transaction. It may nest, and only the outermost one commits.
    Writers take turns, so `seq` also orders commits.
    """

    dialect = ""
    column_types: dict[str, str]  # what `{serial}`, `{id}` and `{blob}` mean in a migration

    def __init__(self) -> None:
        self._depth = 0
        self.choices: list[str] = []  # lines that the open transaction adds to the journal
        self._choices_before: list[int] = []  # how many there were as each level began
        self.grew = False  # whether a record was appended through this connection

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        raise NotImplementedError

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        raise NotImplementedError

    def version(self) -> int:
        raise NotImplementedError

    def set_version(self, version: int) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def skip_flushes(self) -> None:
        """From now on a power cut, though no crash, may undo the latest commits."""

    def stop_waiting(self) -> None:
        """From now on, fail at once on a lock that another process holds."""

    def _begin(self) -> None:
        raise NotImplementedError

    def _write_choices(self) -> None:
        """Make `choices` last, where the store has a journal. See `store.choices`."""

    def _rollback(self, sql: str) -> None:
        self.run(sql)

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        self.rows(sql, parameters)

    def claim(self, name: str) -> bool:
        """Take some work from every other machine, until `release` or this connection's end."""
        return True

    def release(self, name: str) -> None:
        """Let go of what `claim` took."""

    def define(self, statement: str) -> None:
        """Run one statement of a migration."""
        self.run(statement)

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def __enter__(self) -> None:
        if self._depth:
            self.run("SAVEPOINT nested")
        else:
            self._begin()
        self._depth += 1
        self._choices_before.append(len(self.choices))

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._depth -= 1
        before = self._choices_before.pop()
        if failure:
            del self.choices[before:]
        if failure and self._depth:
            self._rollback("ROLLBACK TO nested")
            self._rollback("RELEASE nested")
        elif failure:
            self._rollback("ROLLBACK")
        elif self._depth:
            self.run("RELEASE nested")
        else:
            try:
                if self.choices:
                    self._write_choices()
                self.run("COMMIT")
            except BaseException:
                self._rollback("ROLLBACK")
                raise
            finally:
                self.choices = []


def marks(values: Sequence[Any]) -> str:
    """Placeholders for `IN (...)`. An empty list matches nothing."""
    return ",".join("?" * len(values)) or "NULL"


def batches(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """The values in slices, by default of a size that one statement can bind."""
    return (values[start : start + size] for start in range(0, len(values), size))


def numbers(values: Iterable[int]) -> str:
    """Whole numbers written out for `IN (...)`, where there may be too many to bind."""
    return ",".join(map(str, map(int, values))) or "NULL"


def containing(text: str) -> str:
    """A pattern for `LIKE ? ESCAPE '!'` that matches wherever `text` is."""
    return "%" + text.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"

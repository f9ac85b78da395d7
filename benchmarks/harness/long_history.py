"""Stores that hold a part of a real history, that history many times over, or as a few sessions."""

import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from harness.histories import History
from harness.install import kept
from harness.stores import (
    Bench,
    check_out,
    copy_of,
    index_synthetically,
    start_repository,
    store_name,
)

_IDS = (b'"sessionId":"', b'"uuid":"', b'"parentUuid":"', b'"leafUuid":"')


def repeated(
    history: History, sessions: list[str], times: int, repository: Path | None
) -> AbstractContextManager[Bench]:
    """These Claude Code sessions, and copies in earlier years. Most vectors are synthetic."""
    years = (
        {f"{back}-{id}" if back else id: _moved(history, id, back) for id in sessions}
        for back in reversed(range(times))
    )
    return _holding(history, f"{len(sessions)}x{times}", years, repository)


def joined(
    history: History, sessions: dict[str, list[str]], repository: Path | None
) -> AbstractContextManager[Bench]:
    """Long sessions by their ids, each made of some Claude Code sessions, one after another."""

    def rows(session: str, into: str) -> bytes:
        # A prompt with no parent would be a rewind to the start.
        own = history.transcript(session).read_bytes().replace(session.encode(), into.encode())
        return own.replace(b'"parentUuid":null', b'"parentUuid":"%s"' % session.encode())

    files = {id: b"".join(rows(part, id) for part in parts) for id, parts in sessions.items()}
    name = f"{sum(map(len, sessions.values()))}-as-{len(sessions)}"
    return _holding(history, name, [files], repository)


def _holding(
    history: History, name: str, batches: Iterable[dict[str, bytes]], repository: Path | None
) -> AbstractContextManager[Bench]:
    """Each batch has transcripts by their sessions' ids."""

    def make_project(folder: Path) -> None:
        start_repository(folder)
        check_out(folder, repository)

    project = kept(f"checkout-{history.name}", make_project) if repository else None

    def make(folder: Path) -> None:
        bench = Bench(folder, project)
        bench.configure("[worker]\nenabled = false\n")
        for number, transcripts in enumerate(batches):
            (files := bench.user / f"sessions-{number}").mkdir()
            for id, rows in transcripts.items():
                (files / f"{id}.jsonl").write_bytes(rows)
            bench.run("ingest", files, "--project", bench.project)
            shutil.rmtree(files)

    name = f"{history.name}-{name}{'-git' if repository else ''}"
    bench = Bench(kept(store_name(name, embedded=True), make), project)
    index_synthetically(bench)
    return copy_of(bench.home, project)


def _moved(history: History, session: str, years: int) -> bytes:
    """Its transcript, under other ids and so many years earlier."""
    rows, year = history.transcript(session).read_bytes(), int(history.sessions[session]["end"][:4])
    if not years:
        return rows
    for field in _IDS:
        rows = rows.replace(field, b"%s%d-" % (field, years))
    return rows.replace(b'"timestamp":"%d' % year, b'"timestamp":"%d' % (year - years))

"""Stores that hold a part of a real history, or that history many times over."""

import shutil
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

    def make_project(folder: Path) -> None:
        start_repository(folder)
        check_out(folder, repository)

    project = kept(f"checkout-{history.name}", make_project) if repository else None

    def make(folder: Path) -> None:
        bench = Bench(folder, project)
        bench.configure("[worker]\nenabled = false\n")
        for back in reversed(range(times)):
            (files := bench.user / f"sessions-{back}").mkdir()
            for id in sessions:
                name = f"{back}-{id}" if back else id
                (files / f"{name}.jsonl").write_bytes(_moved(history, id, back))
            bench.run("ingest", files, "--project", bench.project)
            shutil.rmtree(files)

    name = f"{history.name}-{len(sessions)}x{times}{'-git' if repository else ''}"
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

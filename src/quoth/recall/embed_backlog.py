"""Embedding whatever lacks its vectors, newest first.

The ledger itself says what that is, so no door can skip it, and work that was cut short is
taken up where it stopped.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from filelock import Timeout

from quoth.access.context import Context
from quoth.capture.commits import follow
from quoth.capture.reread import reread_some
from quoth.errors import StoreError
from quoth.ledger.store import entries, failures, vector_spaces
from quoth.memories.forget.erase import finish_redacting
from quoth.recall import language, profiles
from quoth.recall.embedding import Embedder, space_of
from quoth.recall.models import files
from quoth.recall.passages import passages
from quoth.recall.profiles import FAILURE, Profile
from quoth.recall.search import hold_models
from quoth.system import home

Waiting = tuple[int, int, int]  # entry, seq, length
Progress = Callable[[float, float], None]

# Characters embedded between two commits, and by a query before it is answered.
_IDLE_SLICE = 8000
_FULL_SLICE = 400_000
_QUERY_SLICE = 12_000
_MOST_ENTRIES = 2048
_RUN = 40  # each run of the model has a cost of its own, which is that of so many characters
_downloads: dict[str, Future[None]] = {}


def fetch_models(ctx: Context, profile: Profile) -> None:
    """Download and convert what the profile needs, with a progress bar at a terminal."""
    for model in profiles.local_models(ctx, profile):
        if not files.is_ready(ctx.config, model):
            from quoth.recall.models.download import prepare

            prepare(ctx.config, model)


def load_models(ctx: Context, profile: Profile) -> None:
    """Have the profile's models in memory before a query needs them."""
    if models := profiles.local_models(ctx, profile):
        from quoth.recall.models.local import load_together

        load_together(ctx.config, models)


def index(ctx: Context, profile: str | None = None, progress: Progress | None = None) -> int:
    """Read git, then embed all that is stored, on every core. Returns how many were embedded."""
    finish_redacting(ctx)
    while reread_some(ctx):
        pass
    follow.catch_up(ctx)
    if not (chosen := profiles.chosen(ctx, profile)):
        return 0
    fetch_models(ctx, chosen)
    embedders = [Embedder(ctx, member, patient=True) for member in profiles.members(ctx, chosen)]
    hold_models(ctx)
    done = 0
    with _lock(ctx, wait=-1):
        total = max(_count_waiting(ctx, embedder) for embedder in embedders) if progress else 0
        while count := max(_embed_next(ctx, embedder, _FULL_SLICE) for embedder in embedders):
            done += count
            if progress:
                progress(done, max(total, done))
    failures.clear(ctx.db, FAILURE)
    ctx.wake_worker()  # so that the next prompt finds the models warm
    if other := language.needed_beside(ctx, chosen, None):
        language.announce(ctx, other)
        done = max(done, index(ctx, other.name, progress))
    return done


def embed_some(ctx: Context) -> bool:
    """The routine: a slice of embedding at a low priority. Returns whether there was any to do."""
    profile = profiles.chosen(ctx)
    if not profile or not entries.newest(ctx.db)[0]:
        return False
    if other := language.needed_beside(ctx, profile, None):
        language.announce(ctx, other)
    return any(_embed_slice(ctx, one) for one in (profile, other) if one)


def _embed_slice(ctx: Context, profile: Profile) -> bool:
    if not _models_fetched(ctx, profile):
        return False
    load_models(ctx, profile)
    try:
        with _lock(ctx, wait=0):  # not kept, so that `index` never waits behind slow work
            pass
    except Timeout:
        return False
    members = profiles.members(ctx, profile)
    embedders = [Embedder(ctx, member, patient=True, idly=True) for member in members]
    return bool(sum(_embed_next(ctx, embedder, _IDLE_SLICE) for embedder in embedders))


def embed_pending(ctx: Context, embedder: Embedder, view: Sequence[int], type: str) -> bool:
    """Embed a caller's backlog if it is small. Returns whether none is left."""
    space, skipped = space_of(ctx, embedder).id, embedder.profile.skipped_hosts
    rows = vector_spaces.waiting(ctx.db, space, view, type, _QUERY_SLICE // _RUN + 1, skipped)
    if len(_first(rows, _QUERY_SLICE)) < len(rows):
        return False
    if rows:
        try:
            vector_spaces.store(ctx.db, space, _vectors(ctx, embedder, rows))
        except StoreError:  # a store that cannot be written can still be searched
            return False
    return True


def _count_waiting(ctx: Context, embedder: Embedder) -> int:
    space, skipped = space_of(ctx, embedder).id, embedder.profile.skipped_hosts
    return vector_spaces.count_waiting(ctx.db, space, None, but=skipped)


def _embed_next(ctx: Context, embedder: Embedder, characters: int) -> int:
    space, most = space_of(ctx, embedder).id, min(characters // _RUN, _MOST_ENTRIES)
    type, rows = vector_spaces.next_waiting(ctx.db, space, most, embedder.profile.skipped_hosts)
    if rows := _first(rows, characters) or rows[:1]:
        vectors = _vectors(ctx, embedder, rows)
        with ctx.db:
            vector_spaces.store(ctx.db, space, vectors)
            vector_spaces.passed(ctx.db, space, type, rows[-1][0])
    return len(rows)


def _first(rows: list[Waiting], characters: int) -> list[Waiting]:
    for at, (_, _, length) in enumerate(rows):
        characters -= length + _RUN
        if characters < 0:
            return rows[:at]
    return rows


def _vectors(ctx: Context, embedder: Embedder, rows: list[Waiting]) -> list[tuple[int, int, bytes]]:
    records = entries.records(ctx.db, [seq for _, seq, _ in rows])
    parts = [
        (entry, part, text)
        for entry, seq, _ in rows
        if seq in records
        for part, text in enumerate(passages(records[seq]))
    ]
    vectors = embedder.passages(space_of(ctx, embedder), [text for _, _, text in parts])
    return [(*part[:2], vector.tobytes()) for part, vector in zip(parts, vectors, strict=True)]


def _models_fetched(ctx: Context, profile: Profile) -> bool:
    """Fetches them on a thread of its own, since jobs must not wait for a download."""
    key = f"{ctx.home} {profile.name}"
    if key in _downloads and _downloads[key].done():
        _downloads.pop(key).result()  # raises what went wrong
    if all(files.is_ready(ctx.config, model) for model in profiles.local_models(ctx, profile)):
        return True
    if key not in _downloads:
        _downloads[key] = Future()
        threading.Thread(target=partial(_fetch, ctx, profile, _downloads[key]), daemon=True).start()
    return False


def _fetch(ctx: Context, profile: Profile, outcome: Future[None]) -> None:
    try:
        fetch_models(ctx, profile)
    except Exception as error:
        outcome.set_exception(error)
    else:
        outcome.set_result(None)
        ctx.wake_worker()  # not on a failure, or each retry would put off the worker's idle time


def _lock(ctx: Context, wait: float) -> AbstractContextManager[object]:
    """Held by `index`, to spare others the same work. Doing it twice would do no other harm."""
    if ctx.db.dialect != "sqlite":
        return nullcontext()
    return home.lock(ctx.home, "index.lock", wait)

"""Vectors for a large store, which the models would take hours to embed."""

from harness.stores import Bench

_EMBED = """
import numpy as np
from quoth.access.context import open_context
from quoth.recall import embedding, indexing, passages, profiles
from quoth.store import entries, spaces

with open_context("python") as ctx:
    profile = profiles.chosen(ctx)
    indexing.fetch_models(ctx, profile)
    rows = ctx.db.rows("SELECT id, seq FROM entries WHERE kind <> 'checkpoint' ORDER BY id DESC")
    records = entries.records(ctx.db, [seq for _, seq in rows[:1000]])
    for member in profile.members:
        embedder = embedding.Embedder(ctx, member, patient=True)
        space = embedding.space_of(ctx, embedder)
        real = embedder.passages(space, [passages.passages(records[s])[0] for _, s in rows[:1000]])
        for start in range(0, len(rows), len(real)):
            noise = np.random.default_rng(start).standard_normal(real.shape, np.float32)
            vectors = embedding.quantised(real + 40 * noise) if start else real
            some = zip(rows[start : start + len(real)], vectors)
            spaces.store(ctx.db, space.id, [(entry, 0, v.tobytes()) for (entry, _), v in some])
    indexing.index(ctx)
"""


def embed_quickly(bench: Bench) -> None:
    """The newest 1,000 records get real vectors, and the rest noisy copies of those."""
    bench.script(_EMBED)

"""Run by the installed quoth: gives a store vectors, without the hours that embedding takes.

The newest 1,000 records get their own, and the rest get noisy copies of those.
"""

import numpy as np

from quoth.access.context import open_context
from quoth.ledger.store import entries, vector_spaces
from quoth.recall import embed_backlog, embedding, passages, profiles

REAL = 1000

with open_context("python") as ctx:
    profile = profiles.chosen(ctx)
    embed_backlog.fetch_models(ctx, profile)
    rows = ctx.db.rows("SELECT id, seq FROM entries WHERE kind <> 'checkpoint' ORDER BY id DESC")
    records = entries.records(ctx.db, [seq for _, seq in rows[:REAL]])
    for member in profiles.members(ctx, profile):
        embedder = embedding.Embedder(ctx, member, patient=True)
        space = embedding.space_of(ctx, embedder)
        real = embedder.passages(space, [passages.passages(records[s])[0] for _, s in rows[:REAL]])
        for start in range(0, len(rows), REAL):
            noise = np.random.default_rng(start).standard_normal(real.shape, np.float32)
            vectors = embedding.quantised(real + 40 * noise) if start else real
            some = zip(rows[start : start + REAL], vectors, strict=False)
            vector_spaces.store(
                ctx.db, space.id, [(entry, 0, v.tobytes()) for (entry, _), v in some]
            )

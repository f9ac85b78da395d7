"""Run by the installed quoth: `index`, where only the first texts get their own vectors.

The rest get noisy copies of those. Everything else, such as digests and habits, is made as usual.
"""

from zlib import crc32

import numpy as np

import quoth
from quoth.recall.models.local import Model

REAL = 1000
own_embed, known, chance = Model.embed, {}, np.random.default_rng(0)


def embed(model, texts, **options):
    real, rows = known.setdefault(model, ({}, []))
    if new := [text for text in texts if text not in real][: max(REAL - len(rows), 0)]:
        rows += list(own_embed(model, new, **options))
        real |= zip(new, rows[-len(new) :], strict=True)
    copies = np.array([rows[crc32(text.encode(errors="replace")) % len(rows)] for text in texts])
    copies += copies.std() * chance.standard_normal(copies.shape, np.float32) / 2
    return np.array([real.get(text, copy) for text, copy in zip(texts, copies, strict=True)])


Model.embed = embed
with quoth.open() as memory:
    memory.index()

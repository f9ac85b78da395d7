"""What `quoth serve` is made of, as `module:attribute`."""

# Every route under /api needs a token.
ROUTERS = [
    "quoth.server.health:router",
    "quoth.server.metrics:router",
    "quoth.server.api.memories:router",
    "quoth.server.api.search:router",
    "quoth.server.api.index:router",
    "quoth.server.api.review:router",
    "quoth.server.api.blocks:router",
    "quoth.server.api.letters:router",
    "quoth.server.api.tokens:router",
    "quoth.server.api.sync:router",
    "quoth.server.api.teams:router",
    "quoth.server.web.routes:router",
]

# As in `worker.table`, less those that serve a person at this machine.
CHORES = [
    "quoth.memories.forget:scrub_if_due",
    "quoth.server.background:remove_expired",
    "quoth.recall.indexing:embed_some",
]

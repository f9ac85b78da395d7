"""The routers of `quoth serve`, as `module:attribute`. All under /api need a token."""

ROUTERS = [
    "quoth.server.health:router",
    "quoth.server.metrics:router",
    "quoth.server.api.memories:router",
    "quoth.server.api.search:router",
    "quoth.server.api.review:router",
    "quoth.server.api.blocks:router",
    "quoth.server.api.letters:router",
    "quoth.server.api.tokens:router",
    # Sync and teams
    "quoth.server.api.sync:router",
    "quoth.server.api.teams:router",
    # The web page
]

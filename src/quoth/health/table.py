"""The parts of each health report, as `module:function`, in the order in which they print."""

# function(ctx, report), which calls `report.add` or `report.problem`. Status is an everyday
# command: keep its parts' imports and queries small.
STATUS: list[str] = [
    "quoth.health.status:identity",
    "quoth.health.capture:last",
    "quoth.health.status:queue",
    "quoth.health.recall:status",
    "quoth.health.distillation:status",
    "quoth.health.sync:status",
    "quoth.health.monitor:monitor",
    "quoth.health.status:failures",
]

# The same, for `stats`. Count only what `ctx.view` covers.
STATS: list[str] = [
    "quoth.health.capture:records",
    "quoth.health.distillation:stats",
]

# function(ctx) -> the Findings of `health.report`, for `doctor`. They run on a sound store only.
CHECKS: list[str] = [
    "quoth.health.doctor:store",
    "quoth.health.doctor:environment",
    "quoth.health.wiring:hosts",
    "quoth.health.recall:check",
]

# The name of a lasting failure: function(ctx) with which `heal` tries again. Chores need none.
RETRIES = {"sync": "quoth.sync.client:sync"}

"""What the worker does, as `module:function`, each imported when first needed."""

# kind: function(ctx, job). A job that raises is retried, and shows in `quoth status`.
JOBS: dict[str, str] = {
    "capture": "quoth.capture.sweep:capture_job",
    "checkpoint": "quoth.capture.sweep:capture_job",
    "distil": "quoth.capture.distillation.job:distil_job",
}

# name: function(ctx, request) -> JSON. Asked for through `system.link.call`.
CALLS: dict[str, str] = {
    "search": "quoth.recall.engine:answer",
}

# function(ctx) -> whether it did anything. Run in order, a short slice at a time, when no job
# is due. One that works from the ledger itself needs no job, so no door can forget to queue it.
CHORES: list[str] = [
    "quoth.memories.forget:scrub_if_due",
    "quoth.sync.background:sync_when_due",
    "quoth.capture.sweep:sweep",
    "quoth.capture.retention:expire_turns",
    "quoth.monitor.control:revive",
    "quoth.recall.indexing:embed_some",  # last, since it may have hours of work
]

"""What else is learnt from a session, each time it is checkpointed."""

# function(ctx, session, turns, moment), as `module:function`. `turns` are those since the last
# checkpoint, in order, subagents' too (`meta["subagent"]`); a long run comes in several calls.
# With `keep_turns = "none"` they are not stored, and their `seq` is 0. `moment` is `end`,
# `compaction`, `idle`, `catch-up`, `sweep` or `ingest`. A step runs inside the capture's
# transaction, maybe in a hook, so it queues a job for anything slow. If it raises, its writes
# are undone, the failure is reported, and the capture stands.
STEPS: list[str] = [
    "quoth.capture.experiences:learn",
    "quoth.capture.distillation.queueing:queue_session",
]

"""The rows of Copilot's transcripts that hold nothing of the conversation, or only a copy."""

_SESSION = """auto_mode_resolved autopilot_objective_changed canvas.recorded canvas.removed
    binary_asset compaction_start completion_receipt context_cleared error fusion_change_checkpoint
    fusion_commit_started fusion_completed fusion_handoff fusion_resolved fusion_route_failed
    handoff info mode_changed mode_notice_delivered model_change model_deselected
    permission_recovery permissions_changed plan_changed remote_steerable_changed
    request_body_compression_disabled schedule_cancelled schedule_created schedule_rearmed
    session_limits_changed shutdown truncation usage_checkpoint usage_record warning
    workspace_file_changed"""
_ASSISTANT = "fusion_phase_completed fusion_phase_failed reasoning turn_end turn_start"

ROWS = {
    *(f"session.{name}" for name in _SESSION.split()),
    *(f"assistant.{name}" for name in _ASSISTANT.split()),
    "system.notification",
}
# Every type that begins so.
FAMILIES = (
    *("external_tool.", "hook.", "mcp.", "model."),
    *("permission.", "skill.", "subagent.", "tool_search."),
)

"""What Claude Code writes that holds nothing of the conversation. Anything else is unread."""

ROWS = frozenset(
    """agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    api-request-shape atis-latch attribution-snapshot bridge-session call-started
    content-replacement cost-state custom-title file-history-delta file-history-snapshot
    last-prompt mode permission-mode pr-link progress summary tag tools-used worktree-state
    """.split()  # noqa: SIM905
)
# Subtypes of `system` rows. Early versions gave none.
NOTICES = frozenset(
    """None agents_killed api_error api_metrics bridge_status compact_boundary informational
    local_command memory_saved microcompact_boundary permission_retry scheduled_task_fire
    stop_hook_summary turn_duration""".split()  # noqa: SIM905
)
# Context that the host adds for the model: files, reminders, listings and hooks' output.
ATTACHMENTS = frozenset(
    """agent_listing_delta agent_mention already_read_file async_hook_response auto_mode
    auto_mode_exit budget_usd command_permissions compact_file_reference companion_intro date
    date_change deferred_tools_delta diagnostics directory dynamic_skill edited_image_file
    edited_text_file environment file goal_status hook_additional_context hook_blocking_error
    hook_cancelled hook_error_during_execution hook_non_blocking_error hook_permission_decision
    hook_stopped_continuation hook_success hook_system_message instructions invoked_skills
    max_turns_reached mcp_instructions_delta mcp_resource model nested_memory opened_file_in_ide
    output_style pdf_reference plan_file_reference plan_mode plan_mode_exit plan_mode_reentry
    prompt_snapshot relevant_memories remote_session_change selected_lines_in_ide session_context
    skill_listing structured_output task_reminder task_status todo_reminder token_usage
    total_tokens_reminder ultra_effort_enter ultra_effort_exit ultrathink_effort
    workflow_keyword_request""".split()  # noqa: SIM905
)
# Blocks of a message: those that are read, and those that hold no words to keep.
BLOCKS = frozenset(
    "text tool_use tool_result thinking redacted_thinking image document".split()  # noqa: SIM905
)

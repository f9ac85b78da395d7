"""What Codex writes that holds nothing of the conversation, or repeats a row that is read."""

ROWS = ("turn_context", "token_usage_record", "world_state", "retained_context", "reasoning")
EVENTS = frozenset(
    """agent_reasoning agent_reasoning_raw_content agent_reasoning_section_break
    collab_agent_interaction_end collab_agent_spawn_end collab_close_end collab_resume_end
    collab_waiting_end context_compacted dynamic_tool_call_request dynamic_tool_call_response
    entered_review_mode error exited_review_mode guardian_assessment image_generation_end
    item_started mcp_tool_call_end sub_agent_activity task_complete thread_goal_updated
    thread_name_updated thread_settings_applied token_count undo_completed view_image_tool_call
    warning""".split()  # noqa: SIM905
)
COMPLETED_ITEMS = frozenset(
    """CollabAgentToolCall ContextCompaction DynamicToolCall EnteredReviewMode ExitedReviewMode
    HookPrompt ImageGeneration ImageView Reasoning Sleep SubAgentActivity""".split()  # noqa: SIM905
)
RESPONSE_ITEMS = frozenset(
    """additional_tools compaction compaction_summary context_compaction ghost_snapshot
    image_generation_call message reasoning tool_search_call tool_search_output web_search_call
    """.split()  # noqa: SIM905
)

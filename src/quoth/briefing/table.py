"""The briefing's sections in the order they are read: `function(ctx, page) -> Section | None`."""

SECTIONS = [
    "quoth.briefing.warnings:failures",
    "quoth.briefing.sessions:behind",
    "quoth.briefing.blocks:core_blocks",
    "quoth.briefing.mail:new_letters",
    "quoth.briefing.team:their_rules",
    "quoth.briefing.standing:instructions",
    "quoth.briefing.standing:pinned",
    "quoth.briefing.work:open_work",
    "quoth.briefing.sessions:last_session",
    "quoth.briefing.sessions:earlier_sessions",
    "quoth.briefing.knowledge:decisions",
    "quoth.briefing.knowledge:notes",
]

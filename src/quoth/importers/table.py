"""Every format that `quoth import` reads.

An entry names a function `(ctx, source, options) -> Report`, and says what `source` is.
"""

FORMATS: dict[str, tuple[str, str]] = {
    # quoth's own
    "quoth": ("ledger:import_ledger", "a file from `quoth export`"),
    # Other products
    "daimon": ("daimon:read", "its checkpoints folder"),
    "kiokuko": ("kiokuko:read", "kiokuko.db or a JSON export"),
    "yaucca": ("yaucca:read", "yaucca.db or its URL"),
    "haeres": ("haeres:read", "its board folder"),
    "letta": ("letta:read", "an .af file or its URL"),
    "claude-mem": ("claude_mem:read", "claude-mem.db"),
    "claude-memory": ("claude_memory:read", "~/.claude or one memory folder"),
}

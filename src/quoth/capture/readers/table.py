"""The transcript formats, and where hosts keep their transcripts."""

# name: reader. The first that recognises a file reads it.
READERS = {
    "claude-code": "quoth.capture.readers.claude_code:ClaudeCode",
    "codex": "quoth.capture.readers.codex:Codex",
    "gemini-cli": "quoth.capture.readers.gemini_cli:GeminiLines",
    "gemini-cli-json": "quoth.capture.readers.gemini_cli:GeminiDocument",
    "opencode": "quoth.capture.readers.opencode:OpenCode",
    "cursor": "quoth.capture.readers.cursor:Cursor",
    "windsurf": "quoth.capture.readers.windsurf:Windsurf",
    # Any program
    "chat": "quoth.capture.readers.chat:Chat",
    "text": "quoth.capture.readers.text:Text",
}

# host: (the variable that moves its home, that home by default, its transcripts below it).
# Files here carry the user's authority, and the sweep looks for them.
FOLDERS = {
    "claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude", "projects"),
    "codex": ("CODEX_HOME", "~/.codex", "sessions"),
    "gemini-cli": ("GEMINI_CLI_HOME", "~", ".gemini/tmp"),
    "cursor": ("", "~/.cursor", "projects"),
    "windsurf": ("", "~/.windsurf", "transcripts"),
}

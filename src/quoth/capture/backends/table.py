"""The back ends, and what each takes from the environment when it is chosen."""

# name: (its function(backend, question) -> Answer, the variables of the environment that it needs)
BACKENDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "claude": (
        "claude:ask",
        (
            *("ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*"),
            *("CLAUDE_CODE_DISABLE_*", "DISABLE_*", "AWS_PROFILE", "AWS_REGION", "CLOUD_ML_REGION"),
        ),
    ),
    "codex": ("codex:ask", ("CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL")),
    "anthropic": ("anthropic:ask", ()),
    "openai": ("openai:ask", ()),
    "command": ("command:ask", ()),
}

# What every one needs to find its programs and to get out of the network.
COMMON = (
    *("PATH", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"),
)

# name: (its usual address, the variable that usually holds its key)
APIS = {
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
}

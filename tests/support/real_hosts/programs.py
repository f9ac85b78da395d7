"""How each host is pointed at the scripted model, and started with no questions."""

import json
from typing import NamedTuple


class Program(NamedTuple):
    headless: list  # the prompt goes last
    interactive: list
    ready: str  # on the screen once it takes a prompt
    quit: str
    folder: str = "QUOTHTEST_HOSTS"  # the variable that says where it is installed


_CODEX = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
_GEMINI = ["gemini", "--yolo", "-m", "gemini-2.5-flash"]
_CLAUDE = ["claude", "--permission-mode", "acceptEdits", "--allowedTools=Bash,Edit,Read,Write"]
_COPILOT = ["copilot", "--allow-all"]
PROGRAMS = {
    "claude-code": Program([*_CLAUDE, "-p"], _CLAUDE, "accept edits on", "/exit"),
    "codex": Program(
        ["codex", "exec", *_CODEX], ["codex", "--no-daemon", *_CODEX], "Ask Codex", "/quit"
    ),
    "gemini-cli": Program([*_GEMINI, "-p"], _GEMINI, "Type your message", "/quit"),
    # OpenCode 2 shows its input box before it has loaded the model.
    "opencode": Program(["opencode", "run"], ["opencode"], "scripted", "/exit"),
    "copilot": Program([*_COPILOT, "-p"], _COPILOT, "? help", "/exit", "QUOTHTEST_COPILOT"),
    "pi": Program(["pi", "-p"], ["pi"], "scripted", "/quit", "QUOTHTEST_PI"),
}


def environment(url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        "SCRIPTED_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_AUTO_UPDATE": "false",
        "PI_OFFLINE": "1",
        "PI_TELEMETRY": "0",
        "npm_config_offline": "true",
    }


def settings(url, project):
    """The text of each file, by its path under the user's home."""
    claude = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(project): {"hasTrustDialogAccepted": True}},
    }
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"scripted": {}},
    }
    opencode = {"model": "loop/scripted", "provider": {"loop": provider}, "share": "disabled"}
    pi = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    pi["models"] = [{"id": "scripted"}]
    needed = {"dependencies": {"@opencode-ai/plugin": "*"}}
    codex = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects."{project}"]
trust_level = "trusted"
"""
    return {
        ".claude.json": json.dumps(claude),
        ".codex/config.toml": codex,
        ".gemini/settings.json": json.dumps(gemini),
        ".config/opencode/opencode.json": json.dumps(opencode),
        ".copilot/config.json": json.dumps({"trustedFolders": [str(project)]}),
        ".pi/agent/models.json": json.dumps({"providers": {"loop": pi}}),
        ".pi/agent/settings.json": '{"defaultProvider": "loop", "defaultModel": "scripted"}',
        # Without these, OpenCode 1 spends ten seconds trying to install its plugin package.
        ".config/opencode/node_modules/.keep": "",
        ".config/opencode/package-lock.json": json.dumps({"packages": {"": needed}}),
    }

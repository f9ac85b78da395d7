"""The models that can distil, and the chosen one with its settings and credentials."""

import json
import os
from dataclasses import dataclass, field
from typing import Self

from quoth.errors import Invalid, Unavailable
from quoth.ledger.redaction import MARK, redact
from quoth.system.home import write_private
from quoth.system.registry import load
from quoth.system.settings import Config

# name: (its function(backend, question) -> Answer, the variables of the environment that it needs)
BACKENDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "claude": (
        "programs:ask_claude",
        (
            *("ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*"),
            *("CLAUDE_CODE_DISABLE_*", "DISABLE_*", "AWS_PROFILE", "AWS_REGION", "CLOUD_ML_REGION"),
        ),
    ),
    "codex": (
        "programs:ask_codex",
        ("CODEX_HOME", "CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    ),
    "anthropic": ("http:ask_anthropic", ()),
    "openai": ("http:ask_openai", ()),
    "command": ("programs:ask_command", ()),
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

# Apart from the settings, so that no listing, export or backup carries a key.
CREDENTIALS = "backend.key"
MAX_ANSWER_TOKENS = 16_000  # a model's reasoning counts against it too
ANSWER_CUT = "gave an answer that was cut off at its limit of tokens"
_SETTINGS = ("model", "url", "command", "prompt_by", "timeout_seconds")


class BackendFailure(Unavailable):
    def __init__(self, backend: str, what: str, said: str = "") -> None:
        self.what = what
        self.said = said
        super().__init__(
            f"The {backend} back end {what}{f': {said}' if said else ''}. "
            "Try it with `quoth configure --test`, then run `quoth heal`."
        )


@dataclass(frozen=True)
class Question:
    instructions: str
    text: str
    schema: dict[str, object]

    @property
    def whole(self) -> str:
        return f"{self.instructions}\n\n{self.text}"


@dataclass(frozen=True)
class Answer:
    text: str
    tokens: int = 0  # in and out, where the back end tells
    fault: str = ""  # why it is no result, though it was paid for


@dataclass(frozen=True)
class Backend:
    home: str
    name: str
    model: str = ""
    url: str = ""
    command: str = ""
    prompt_by: str = "stdin"
    timeout_seconds: int = 180
    key: str = field(default="", repr=False)
    environment: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def configured(cls, home: str, config: Config) -> Self:
        name = config["distil.backend"]
        if name not in BACKENDS:
            raise Invalid("Distillation is off. The user can turn it on with `quoth configure`.")
        settings = {setting: config[f"distil.{setting}"] for setting in _SETTINGS}
        try:
            with open(os.path.join(home, CREDENTIALS), encoding="utf-8") as file:
                saved = json.load(file)
        except FileNotFoundError:
            saved = {}
        except ValueError:
            raise Invalid(f"{CREDENTIALS} is damaged. Run `quoth configure` again.") from None
        # A key goes only to the back end and the address that it was given for.
        is_ours = saved.pop("for", None) == [name, settings["url"]]
        return cls(home, name, **settings, **(saved if is_ours else {}))

    def settings(self) -> Config:
        return {name: getattr(self, name) for name in _SETTINGS} | {"backend": self.name}

    def save_credentials(self) -> None:
        saved = {"for": [self.name, self.url], "key": self.key, "environment": self.environment}
        write_private(os.path.join(self.home, CREDENTIALS), json.dumps(saved))

    def ask(self, question: Question) -> Answer:
        """Raises BackendFailure."""
        answer: Answer = load(f"{__name__}.{BACKENDS[self.name][0]}")(self, question)
        return answer

    def failure(self, what: str, said: str = "") -> BackendFailure:
        """An error that is fit to store and show, with the gist of what the back end said."""
        secrets = [v for n, v in self.environment.items() if "KEY" in n or "TOKEN" in n]
        for secret in filter(None, (self.key, *secrets)):
            said = said.replace(secret, MARK)
        return BackendFailure(self.name, what, " ".join(redact(said).split())[:200])

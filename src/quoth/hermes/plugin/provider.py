"""quoth as Hermes's memory provider. Hermes makes one for each sender in each chat."""

import json
import logging
import os
import threading
import time
from contextlib import suppress
from itertools import groupby
from typing import Any, ClassVar, cast

from agent.memory_provider import MemoryProvider

from . import process
from .process import Exchange, Origin, Request

Json = dict[str, Any]  # what is in OpenAI's shape: messages, tools and their arguments

_IDENTITY = (
    "platform", "user_id", "user_id_alt", "user_name",
    "chat_id", "chat_name", "chat_type", "thread_id", "gateway_session_key",
)  # fmt: skip
_READ_SECONDS = 6  # Hermes gives recall eight
_WRITE_SECONDS = 40
_MAX_UNSAVED = 200
_UNSET = ("", "0", "false", "no", "off")

logger = logging.getLogger(__name__)


class QuothProvider(MemoryProvider):  # type: ignore[misc]
    name = "quoth"
    tools: ClassVar[list[Json]] = []

    def __init__(self) -> None:
        self.profile = process.profile()
        self.session = ""
        self.opener = cast(Origin, {})  # who began the session, and where; see `initialize`
        self.origin = self.opener  # the same for the turn under way
        self.warn = logger.warning
        self.lock = threading.Lock()
        # A shared thread's history holds other people's messages, and compression rewrites it.
        # So only exchanges that began here are stored, each under an id given at its start.
        self.unsaved: list[Exchange] = []

    def is_available(self) -> bool:
        return os.environ.get("QUOTH_DISABLE", "").strip().lower() in _UNSET

    def initialize(self, session_id: str, **given: Any) -> None:
        self.session = session_id
        self.profile = given.get("hermes_home") or self.profile
        self.warn = given.get("warning_callback") or self.warn
        self.origin = cast(Origin, {name: str(given.get(name) or "") for name in _IDENTITY})
        self.origin["workspace"] = process.workspace()
        self.origin["primary"] = given.get("agent_context", "primary") == "primary"
        self.opener = self.origin
        if notice := self._try("start", _READ_SECONDS):
            given.get("status_callback", logger.info)(notice)

    def system_prompt_block(self) -> str:
        return self._try("brief", _READ_SECONDS) or ""

    def get_tool_schemas(self) -> list[Json]:
        QuothProvider.tools = self.tools or self._try("tools", _WRITE_SECONDS) or []
        return self.tools

    def handle_tool_call(self, tool_name: str, args: Json, **_: Any) -> str:
        try:
            result = self._ask("call", _WRITE_SECONDS, name=tool_name, arguments=args)
        except process.Failed as error:
            result = {"error": str(error)}
        return json.dumps(result, ensure_ascii=False)

    def on_turn_start(self, turn_number: int, message: str, **given: Any) -> None:
        self.origin = _with_author(self.opener, given)
        self.unsaved.append(self._exchange(message))
        del self.unsaved[:-_MAX_UNSAVED]

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        if self.unsaved:
            self.unsaved[-1]["said"] = query  # the prompt, less any skill that Hermes put in it
        return self._try("recall", _READ_SECONDS, prompt=query) or ""

    def sync_turn(
        self,
        user_content: str,
        assistant_content: str,
        *,
        session_id: str = "",
        messages: list[Json] | None = None,
    ) -> None:
        waiting = (e for e in self.unsaved[::-1] if e["said"] == user_content and not e["reply"])
        if not (exchange := next(waiting, None)):
            self.unsaved.append(exchange := self._exchange(user_content) | {"said": user_content})
        exchange["reply"] = assistant_content
        self._save(messages or [], "idle")

    def on_pre_compress(self, messages: list[Json]) -> str:
        self._save(messages, "compaction")
        return ""

    def on_session_end(self, messages: list[Json]) -> None:
        self._save(messages, "end")

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self.session = new_session_id

    def _exchange(self, prompt: str) -> Exchange:
        return {
            "id": os.urandom(8).hex(),
            "session": self.session,
            "time": time.time(),
            "origin": self.origin,
            "prompt": prompt,
            "said": "",
            "reply": "",
            "steps": [],
        }

    def _save(self, messages: list[Json], trigger: str) -> None:
        """Store all that is unsaved. What fails to be stored goes again with the next."""
        with self.lock:
            begun = list(self.unsaved)
            exchanges = [e | {"steps": _steps(e, list(messages))} for e in begun]
            for origin, theirs in _by_origin(exchanges) or [(self.origin, [])]:
                details = {"origin": origin, "exchanges": theirs, "moment": trigger}
                if self._try("capture", _WRITE_SECONDS, **details) is None:
                    return
            for exchange, sent in zip(begun, exchanges, strict=True):
                if sent["reply"] or exchange is not begun[-1]:  # the last may be under way
                    with suppress(ValueError):
                        self.unsaved.remove(exchange)

    def _ask(self, action: str, seconds: float, **details: Any) -> Any:
        request: Request = {"action": action, "session": self.session, "origin": self.origin}
        return process.ask(self.profile, request | cast(Request, details), seconds)

    def _try(self, action: str, seconds: float, **details: Any) -> Any:
        try:
            return self._ask(action, seconds, **details)
        except process.Failed as error:
            self.warn(f"quoth: {error}")
            return None


def _with_author(opener: Origin, given: Json) -> Origin:
    """Newer versions name each turn's author, who need not be the one who began the session."""
    origin = opener | {"bot": bool(given.get("author_is_bot"))}
    author, ids = str(given.get("author_id") or ""), (opener["user_id"], opener["user_id_alt"])
    if author and any(ids) and author not in ids:
        name = str(given.get("author_name") or "")
        origin |= {"user_id": author, "user_id_alt": "", "user_name": name, "guest": True}
    return origin


def _by_origin(exchanges: list[Exchange]) -> list[tuple[Origin, list[Exchange]]]:
    return [(origin, list(run)) for origin, run in groupby(exchanges, lambda e: e["origin"])]


def _steps(exchange: Exchange, messages: list[Json]) -> list[Json]:
    """The tool calls and results between the exchange's prompt and the next one."""
    prompts = [i for i, message in enumerate(messages) if message.get("role") == "user"]
    for start, end in reversed(list(zip(prompts, [*prompts[1:], None], strict=False))):
        if exchange["prompt"] and exchange["prompt"] in str(messages[start].get("content")):
            between = messages[start + 1 : end]
            return [m for m in between if m.get("tool_calls") or m.get("role") == "tool"]
    return []

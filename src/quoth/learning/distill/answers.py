"""Reading a model's answer, and drafting each claim with no more trust than it has earned."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile
from typing import Any

from quoth.access.context import Context
from quoth.access.entities import name_of
from quoth.errors import Invalid
from quoth.hosts.transcripts.authorship import own_spans
from quoth.learning.chores import CHORES
from quoth.learning.distill.prompt import INSTRUCTIONS, KINDS, MAX_ITEMS
from quoth.learning.distill.queue import PREFERENCE
from quoth.ledger.exchanges import Exchange, exchanges
from quoth.ledger.kinds import LESSONS
from quoth.ledger.payloads import Cues, Data, MemoryMeta
from quoth.ledger.records import Memory, Turn, derive_id
from quoth.ledger.redaction import redact
from quoth.ledger.text import STOP_WORDS
from quoth.memories import anchors
from quoth.memories.evidence.anchors.find import anchors_for
from quoth.memories.evidence.quotes import VOICES, Quote, find_quote, words_of
from quoth.memories.write import draft

Item = dict[str, Any]
MAX_TEXT = 1000
_MAX_ANSWER = 200_000

_CITABLE = (*VOICES, "tool")
_SETTLES = (
    r"(?i)^\W*(?:(?:can|could|will|would) you|yes|yeah|ok(?:ay)?|sure|agreed)\b"
    r"|\b(?:please|let['’]?s|go with)\b"
)
_AGREES = r"(?i)\W*(?:yes|yeah|yep|agreed|go (?:for it|ahead)|do (?:it|that)|sounds good)\b"
# Git and its host keep track of these, and no session may ever say that they were done.
_CHORE = (
    r"(?i)\W*(?:force[- ]push|push|commit|rebase|squash|merge (?:the |this )?(?:PR|pull|branch)"
    r"|(?:open|create|update) (?:an? |the )?(?:PR|pull request))\b"
)
_WONDERING = r"(?i)[?？]\W*$|^\W*(?:maybe|perhaps|what if|i wonder|(?:we|i) (?:might|could|may))\b"

_MOST = 5  # of each sort
_LONGEST = 200
_SHORTEST_ERROR = 8
_DISCUSSED = 3  # exchanges after a question, in which the user may take it up


def read_answer(text: str, schema: Item) -> Item:
    """The JSON object in an answer, through any fence, preamble or thinking aloud."""
    text = re.sub(r"(?s)^\s*<think>.*?</think>", "", text[:_MAX_ANSWER], count=1)
    if text.lstrip().startswith("<think>"):
        raise Invalid("an answer that is cut off before the end of its reasoning")
    if not text.strip():
        raise Invalid("an empty answer")
    start = re.search(r"(?m)^```\w*\s*(?=[\[{])|\A\s*(?=\{|\[\s*[{\]])", text)
    start = start or re.search(r'(?=\{\s*["}])', text)
    if not start:
        raise Invalid("an answer that is not JSON")
    try:
        given = json.JSONDecoder(strict=False).raw_decode(text, start.end())[0]
    except (ValueError, RecursionError):
        raise Invalid("an answer that is cut off or is not valid JSON") from None
    parts = {"memories": given} if isinstance(given, list) else given
    answer = {name.lower(): value for name, value in parts.items()}
    if answer and not answer.keys() & schema["properties"].keys():
        raise Invalid("JSON with none of the parts that were asked for")
    for name, value in answer.items():
        is_list = schema["properties"].get(name, {}).get("type") == "array"
        if is_list and value and not isinstance(value, list):
            raise Invalid(f"JSON whose {name} are not a list")
    return answer


def items(answer: Item, name: str) -> list[Item]:
    listed = [{"text": item} if isinstance(item, str) else item for item in answer.get(name) or ()]
    objects = [item for item in listed if isinstance(item, dict)][:MAX_ITEMS]
    return [{key.lower(): value for key, value in item.items()} for item in objects]


def text_of(item: Item, name: str, limit: int = MAX_TEXT) -> str:
    """A field's text. One that is too long is dropped, since cutting it could turn its sense."""
    value = item.get(name)
    text = json.dumps(value) if isinstance(value, int | float) else value
    if not isinstance(text, str) or len(text) > limit:
        return ""
    text = text.encode("utf-8", "replace").decode()  # JSON can spell half a character
    # A small model may hand back the form instead of filling it in.
    return "" if len(text) > 20 and text in INSTRUCTIONS else text.replace("\0", "").strip()


class Claims:
    """Drafts for one answer about some turns. `batch` names the answer, for their ids."""

    def __init__(self, ctx: Context, turns: Sequence[Turn], batch: str) -> None:
        self.ctx = ctx
        self.turns = turns
        self.batch = batch
        latest = max(turns, key=lambda turn: (turn.time, turn.seq))
        self.session, self.time = latest.session, latest.time
        self._drafted = 0

    def statement(self, item: Item) -> Memory | None:
        claim = text_of(item, "quote")
        text = text_of(item, "text") or claim
        kind, tag = KINDS.get(text_of(item, "kind").lower(), ("note", None))
        if not words_of(text) or (kind == "todo" and re.match(_CHORE, text)):
            return None
        # Only the text itself being found makes it verbatim, never a quote that comes with it.
        said = self.quote(text, VOICES)
        quote = said or self.quote(claim)
        if tag == PREFERENCE and not (quote and quote.speaker == "user"):
            if not (quote and quote.speaker == "assistant"):
                return None
            tag = None  # how the agent chose to work is no wish of the user's
        if kind == "decision" and quote and self._only_wonders(quote):
            # Not as the user's own words, since then only they could ever close it.
            kind, text, said = "question", quote.text, None
        meta: MemoryMeta = {"distilled": True}
        if type(importance := item.get("importance")) is int:
            meta["importance"] = min(max(importance, 1), 10)
        data: Data = {"tags": [tag]} if tag else {}
        is_quoted = bool(quote and quote.speaker in VOICES)
        if cues := cues_of(self.ctx, item.get("when"), self.turns, is_quoted=is_quoted):
            data["cues"] = cues
        if said:
            own: dict[str, Any] = {"trust": "verbatim"}
            own |= {} if cues else {"sources": [said.turn.id]}
            return self.draft(said.text, kind, [said], meta=meta, data=data, **own)
        return self.draft(text, kind, [quote] if quote else [], meta=meta, data=data)

    def episode(self, item: Item) -> Memory | None:
        parts = {name: text_of(item, name) for name in ("situation", "action", "outcome")}
        claims = item["quotes"][:5] if isinstance(item.get("quotes"), list) else []
        quotes = [q for claim in claims if isinstance(claim, str) and (q := self.quote(claim))]
        if not (all(parts.values()) and quotes and len(quotes) == len(claims)):
            return None
        lines = (f"{name.capitalize()}: {text}" for name, text in parts.items())
        return self.draft("\n".join(lines), "experience", quotes)

    def facts(self, answer: Item) -> list[Memory]:
        found = []
        for item in items(answer, "facts"):
            path, key, value, line = (text_of(item, n) for n in ("path", "key", "value", "line"))
            with suppress(Invalid):  # what the file does not bear out is dropped
                place = {"session": self.session, "id": self._next_id()}
                found.append(anchors.draft_fact(self.ctx, path, key, value, line=line, **place))
        return found

    def quote(self, claim: str, speakers: Sequence[str] = _CITABLE) -> Quote | None:
        """What the user pasted, or chose from a list, is no quote of theirs."""
        quote = find_quote(claim, self.turns, speakers)
        if quote and quote.speaker == "user" and not _is_typed(quote):
            quote = find_quote(claim, self.turns, [name for name in speakers if name != "user"])
        return quote if quote and redact(quote.text) == quote.text else None

    def draft(
        self,
        text: str,
        kind: str,
        quotes: Sequence[Quote] = (),
        *,
        also: Memory | None = None,
        **given: Any,
    ) -> Memory:
        fields = self.fields(also) | {"trust": "inferred"}
        data: Data = {}
        if quotes:
            fields["time"] = max(quote.turn.time for quote in quotes)
            fields["session"] = quotes[0].turn.session
            data["evidence"] = [quote.evidence(self.ctx.guild.machine) for quote in quotes]
        holds_anywhere = kind == "experience" or PREFERENCE in given.get("data", {}).get("tags", ())
        if not holds_anywhere and (branch := self._branch(fields["session"])):
            data["branch"] = branch
        given["data"] = data | given.get("data", {})
        return draft(self.ctx, text, kind, **fields | given)

    def fields(self, also: Memory | None) -> dict[str, Any]:
        """A model's wording may draw on anything it read, so it is erased with any of it."""
        sources = [turn.id for turn in self.turns] + ([also.id] if also else [])
        return {
            "id": self._next_id(),
            "time": self.time,
            "session": self.session,
            "sources": sources,
        }

    def _next_id(self) -> str:
        self._drafted += 1
        return derive_id("distilled", self.batch, self._drafted)

    def _branch(self, session: str) -> str | None:
        own = (turn for turn in reversed(self.turns) if turn.session == session)
        return next((turn.data["branch"] for turn in own if "branch" in turn.data), None)

    def _only_wonders(self, quote: Quote) -> bool:
        """Whether it asks or muses, and was neither acted on nor agreed to soon after."""
        if quote.speaker not in VOICES or re.search(_SETTLES, quote.text):
            return False
        since = list(dropwhile(lambda each: each.prompt is not quote.turn, exchanges(self.turns)))
        if any(step.data.get("changed") for each in since[:1] for step in each.steps):
            return False
        is_agreed = any(map(_agrees, since[1 : 1 + _DISCUSSED]))
        return not is_agreed and bool(re.search(_WONDERING, quote.text))


def _agrees(exchange: Exchange) -> bool:
    """Whether it opens with the user taking up what the agent offered."""
    first = exchange.turns[0]
    return first.data.get("answer") == "chosen" or bool(re.match(_AGREES, first.text))


def _is_typed(quote: Quote) -> bool:
    first, last = quote.span
    return any(start <= first and last <= end for start, end in own_spans(quote.turn))


# When a lesson matters, as a model gave it and as far as the session and the project bear out.


def cues_of(ctx: Context, when: object, turns: Sequence[Turn], *, is_quoted: bool) -> Cues:
    """The cues in a model's `when`, as far as the session and the project bear them out.

    Only a lesson with a checked quote may open every session.
    """
    cues: Cues = {}
    if is_quoted and isinstance(when, dict) and when.get("always") is True:
        cues["always"] = True
    named = [text.lower() for text in _texts(when, "chores")]
    if chores := [chore for chore in CHORES if chore in named]:
        cues["chores"] = chores
    if errors := [error for error in _texts(when, "errors") if _was_seen(error, turns)]:
        cues["errors"] = errors
    # The project's own name is in every address and shell prompt.
    everywhere = STOP_WORDS | set(words_of(name_of(ctx.db, ctx.project or "")))
    if subjects := [text for text in _texts(when, "subjects") if set(words_of(text)) - everywhere]:
        cues["subjects"] = subjects
    return cues


def targets_of(when: object) -> list[str]:
    """Each `PATH` or `PATH::SYMBOL` that a model named."""
    return _texts(when, "files")


def anchor_lessons(ctx: Context, lessons: Sequence[tuple[Memory, list[str]]]) -> None:
    """Anchor each draft to those of its targets that the project has now."""
    lessons = [pair for pair in lessons if pair[1] and pair[0].kind in LESSONS]
    if not (lessons and ctx.place and os.path.isdir(ctx.place.root)):
        return
    named = []
    for _, targets in lessons:
        parts = [target.partition("::") for target in targets]
        named.append(([path for path, _, _ in parts], [name for _, _, name in parts if name]))
    for (memory, _), found in zip(lessons, anchors_for(ctx.place.root, named), strict=True):
        if found:
            memory.data["anchors"] = found


def _texts(when: object, name: str) -> list[str]:
    given = when.get(name) if isinstance(when, dict) else None
    listed = given if isinstance(given, list) else [given]
    texts = (" ".join(text.split()) for text in listed if isinstance(text, str))
    good = (text for text in texts if 0 < len(text) <= _LONGEST and text.isprintable())
    return list(dict.fromkeys(good))[:_MOST]


def _was_seen(error: str, turns: Sequence[Turn]) -> bool:
    words = " ".join(words_of(error))
    return len(words) >= _SHORTEST_ERROR and any(
        words in " ".join(words_of(f"{turn.text} {turn.data.get('error', '')}")) for turn in turns
    )

"""Standing instructions: the user's own sentences that are worded to last.

Precision comes first. One that is missed can still be found by search; one that is wrong is
put before the agent in every session.
"""

from __future__ import annotations

import re

from quoth.capture.excerpts import VERBS, pasted_from
from quoth.evidence.quotes import Quote, widen, words_of
from quoth.evidence.sentences import sentences
from quoth.memories.write import draft, store_memories
from quoth.model.ids import derive_id
from quoth.model.records import Event
from quoth.store import ledger, reads, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.model.records import Memory, Turn

_LONGEST_MESSAGE = 2000  # of a longer one, only the first and last paragraphs are surely typed
_LONGEST = 400
_COMPARED = 300
_HINTS = (
    "always", "never", "ever ", "from now", "from here on", "going forward", "future", "remember",
    "in general", "rule", "every", "whenever", "each time", "any time", "anytime", "anymore",
    "any more", "again", "prefer", "convention", "in this ", "keep in mind", "by default",
    "we use", "we don", "we do not", "we only", "policy", "今後", "常に", "必ず", "絶対",
    "以后", "以後", "始终", "永远",
)  # fmt: skip
_OPENER = (
    r"(?:(?:and|also|but|oh|ok|okay|so|no|nope|yes|yeah|please|pls|btw|by the way|fyi|just|again"
    r"|important|note|ps|one more thing|actually|great|good|thanks|hey)\b[\s,:!.–—-]*){0,4}"
)
_ORDER = rf"(?:please )?(?:always|never|only|don'?t|do not|no|{VERBS})\b"
# After `always` or `never`, a word that makes it a remark and not an order.
_REMARK = (
    r"(?!embed|process|focus|alias)"
    r"(?:\w+[^e\W]ed|\w{2,}ing|\w+[^su\W]s|mind|been|seen|heard|thought|had|was|were|got|knew|saw"
    r"|did|said|done|made|ran|went|felt|found|forgot|wrote|a|an|the|so|too|in|on|at|to|with|of|for"
    r"|and|or|is|i|it|that|this|there|here|when|if|good|nice|great|happy|glad|true|false|null|empty"
    r"|up|again|before|seem|get|see|forget(?! to))\b"
)
_ADVERB = rf"(?:always|never)(?:,? ever)? (?!{_REMARK})\w"
_SCOPE = r"(?:in|for) (?:this|our|the|all(?: my| our)?) (?:repo(?:sitory)?|project|code ?base)s?"
_WE = r"we (?:only |don'?t |do not )?"
_LASTING = (
    rf"^{_OPENER}(?:(?:{_SCOPE}|here|(?:when|whenever|before|after|for|in|if|on) [^,]{{3,80}}),? )?"
    rf"{_OPENER}(?:{_ADVERB}|(?:don'?t|do not) ever \w|under no circumstances)",
    rf"^{_OPENER}{_ORDER}.*(?:[,;–—-]|\band|\bbut) (?:please )?(?:{_ADVERB}|never \w+[.!]?$)",
    rf"(?:^{_OPENER}|[,;:–—-] |\bremember (?:that )?)(?:{_SCOPE},? )?"
    rf"(?:we (?:always|never) (?:{VERBS})\b|(?:you|we) (?:should|must) {_ADVERB}"
    rf"|i (?:always|never) want\b|(?:i want you to|make sure (?:to|you)|be sure to) {_ADVERB})",
    rf"(?:^{_OPENER}|[,;:–—-] |\band )from (?:now|here) on\b.{{8}}",
    rf"^{_OPENER}(?:{_ORDER}|let'?s|we|you|i(?:'d like| want))\b.* from (?:now|here) on\b",
    rf"(?:^{_OPENER}|[,;–—-] )(?:going forward|in(?: the)? future|for (?:the )?future(?: \w+)?"
    rf"|in general|as a(?: general)? rule|by default)[,:]? (?:{_ORDER}|you should|i want you)",
    rf"^{_OPENER}{_ORDER}.*\b(?:going forward|(?:in|for) (?:all )?future (?!ref|use|read)\w+"
    r"|ever again|any ?more"
    r"|(?:before|after|with|on|for) (?:every|each) (?:commit|push|pr|release|merge))\b",
    rf"^{_OPENER}(?:whenever|every time|each time|any ?time) you [^,]{{3,100}}, {_ORDER}",
    rf"^{_OPENER}remember(?: that |(?: this)?: )\w+ \w+ \w",
    rf"^{_OPENER}(?:remember|keep in mind)(?: that|[:,])? (?:we|our|i prefer|always|never)\b",
    rf"^{_OPENER}remember to (?:always|never)\b",
    rf"^{_OPENER}(?:(?:new|house|general|standing|project) )?(?:rule|convention|policy): \w",
    rf"^{_OPENER}{_SCOPE},? (?:{_WE}(?:use|prefer|write|keep)|use|prefer|don'?t)\b",
    rf"^{_OPENER}(?:{_WE})?(?:use|prefer) .* {_SCOPE}\b",
    r"(?:今後|常に|必ず|絶対).*(?:ください|こと|ないで|して)[。！]?$|^(?:以后|以後|今后|始终|永远)",
)  # fmt: skip
_PASSING = (
    r"\?\W*$|？|\b(?:yet|for now|right now|this time|today|tonight|for the moment"
    r"|for the time being"
    r"|(?:for|in|during) this (?:task|session|pr|change|fix|run|commit|one|step|review|refactor)"
    r"|until (?:i|we|you)|maybe|perhaps|i wonder|not sure|i guess|might|says?|said|claims?)\b"
)


def instructions_in(turn: Turn) -> list[Quote]:
    text = turn.text
    if turn.kind != "user" or not any(map(text.lower().__contains__, _HINTS)):
        return []
    found: dict[tuple[int, int], Quote] = {}
    typed = _typed_parts(text)
    for start, end in sentences(text) if typed else ():
        if any(a <= start and end <= b for a, b in typed) and _is_lasting(text[start:end]):
            quote = widen(turn, (start, end))
            if quote and len(quote.text) <= _LONGEST and not _hands_over(quote, start):
                found[quote.span] = quote
    # Items of one list each widen back to its head, so the last holds them all.
    return list({span[0]: quote for span, quote in found.items()}.values())


def store_instructions(ctx: Context, quotes: list[Quote]) -> int:
    """Keep each instruction once; saying it again only makes it recent. Returns the new ones."""
    added = 0
    for quote in quotes:
        # One id for the memory and for the repeat, so that a second reading makes neither.
        id, turn = derive_id("instruction", quote.turn.id, quote.span[0]), quote.turn
        if ledger.known(ctx.db, [id]):
            continue
        shared = {"id": id, "time": turn.time, "session": turn.session, "sources": [turn.id]}
        if earlier := _said_before(ctx, quote):
            meta = {"target": "repeated", "said": {"turn": turn.id, "span": list(quote.span)}}
            repeat = Event(kind="noted", author=ctx.estate, subject=earlier.id, meta=meta, **shared)  # type: ignore[arg-type]
            ledger.append(ctx.db, [repeat])
        else:
            data = {"evidence": [quote.evidence(ctx.guild.machine)]}
            memory = draft(ctx, quote.text, "rule", trust="verbatim", data=data, **shared)
            added += len(store_memories(ctx, [memory], merge=False))
    return added


def _said_before(ctx: Context, quote: Quote) -> Memory | None:
    """The same words, still standing, or set aside only after they were said here."""
    reach, words = ctx.reach, _gist(quote.text)
    rules = transcripts.newest(ctx.db, reach, "rule", "quoted", _COMPARED)
    for status in ("closed", "superseded", "rejected"):
        rules += transcripts.newest(ctx.db, reach, "rule", "quoted", _COMPARED, status)
    for other in [*reads.same_text(ctx.db, reach, quote.text), *rules]:
        if other.kind == "rule" and other.is_persons_words and _gist(other.text) == words:
            events = ledger.events_on(ctx.db, other.id)
            ended = [event.time for event in events if event.kind != "noted"]
            if other.status == "live" or quote.turn.time <= max(ended, default=0):
                return other
    return None


def _gist(text: str) -> list[str]:
    return words_of(re.sub(f"^{_OPENER}", "", text.lower()))


def _typed_parts(text: str) -> list[tuple[int, int]]:
    """The stretches that the user surely wrote, and did not paste."""
    paste = pasted_from(text)
    if paste == len(text) and len(text) <= _LONGEST_MESSAGE:
        return [(0, len(text))]
    first = f"{text}\n".index("\n")
    last = text.rfind("\n\n") + 2
    parts = [(0, paste if paste <= _LONGEST else min(first, paste))] if paste else []
    ending = text[last:]
    # A pasted document ends in its own voice; a log does not.
    is_document = re.search(r"(?m)^#{1,6} ", text) or paste == len(text)
    if last > 1 and not is_document and "\n" not in ending and pasted_from(ending) == len(ending):
        parts.append((last, len(text)))
    return parts


def _is_lasting(sentence: str) -> bool:
    plain = re.sub(
        r'`[^`]*`|"[^"]*"|“[^”]*”|(?<= )\'[^\']*\'', "it_", sentence[: _LONGEST + 1].lower()
    )
    plain = " ".join(plain.replace("’", "'").replace("*", "").split())
    return (
        (plain.count(" ") >= 2 or not plain.isascii())
        and any(hint in plain for hint in _HINTS)
        and not re.search(_PASSING, plain)
        and any(re.search(pattern, plain) for pattern in _LASTING)
    )


def _hands_over(quote: Quote, start: int) -> bool:
    """Whether the words before it present it as someone else's text, or as part of one task."""
    before = quote.turn.text[:start].lower()
    heads = re.findall(r"(?m)^.{0,300}:(?=\s)", before[-_LONGEST_MESSAGE:])
    presents = (
        r"\b(?:here'?s|here is|this is|following|says?|said|wrote|reads|plan|logs?|output|error"
        r"|spec"
        r"|prompt|message|comments?|review|feedback|issue|ticket|readme|docs?|example|translate|text"
        r"|requirements?|steps|task|implement|should|add|write|paste[d]?)\b"
    )
    ours = r"\b(?:rules?|conventions?|remember|from now on|preferences?)\b"
    return any(re.search(presents, head) and not re.search(ours, head) for head in heads)

"""Finding a quote in stored turns, and checking stored quotes against them again."""

from __future__ import annotations

import re

from quoth.ledger.store import reads
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.store.memories import quoting
from quoth.ledger.text import lead_in, passages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import NotRequired, TypedDict

    from quoth.access.context import Context
    from quoth.ledger.payloads import Evidence
    from quoth.ledger.records import Memory, Record, Turn
    from quoth.ledger.text import Span

    class NearbyTurn(TypedDict):
        id: str
        speaker: str
        quoted: bool
        text: str  # an excerpt
        before: NotRequired[str]  # in the quoted turn, the text on either side of the quote
        after: NotRequired[str]

    class EvidenceInContext(Evidence):
        state: str
        turns: list[NearbyTurn]

    class QuoteAudit(TypedDict):
        quotes: int
        confirmed: int
        without_turn: int
        false: list[dict[str, str]]  # {id, text, why}


# Only these speak for themselves. A tool's output can be cited, but is never a verbatim memory.
VOICES = ("user", "assistant")
MAX_QUOTE = 1200
_WORD = r"[^\W_]+"
_TRIES = 5  # in one turn, which may be a pasted log that repeats itself
_SHORTEST_CLAIM = 6  # letters; anything shorter is found everywhere

CONFIRMED = "confirmed"
NO_TURN = "turn not here"  # expired, on another machine, or not the caller's to read
FALSE = "false"
_NEIGHBOURS = 2
_EXCERPT = 600
_PAGE = 200


class Quote:
    """Whole, contiguous sentences of one turn."""

    def __init__(self, turn: Turn, span: Span) -> None:
        self.turn = turn
        self.span = span
        self.text = turn.text[span[0] : span[1]]
        self.speaker = turn.kind

    def evidence(self, machine: str) -> Evidence:
        """An entry for a memory's `data["evidence"]`. `machine` is `ctx.guild.machine`."""
        return {
            "quote": self.text,
            "speaker": self.speaker,
            "machine": machine,
            "turn": self.turn.id,
            "span": list(self.span),
        }


def find_quote(claim: str, turns: Iterable[Turn], speakers: Sequence[str] = VOICES) -> Quote | None:
    """The sentences that hold the claim's words, in order and with none left out.

    Case, spacing and punctuation may differ. The earlier of `speakers` wins, so that an agent
    repeating the user does not take their words; then the later turn.
    """
    words = re.findall(_WORD, claim[: 2 * MAX_QUOTE])  # as written: "İ" in lower case is two signs
    if sum(map(len, words)) < _SHORTEST_CLAIM:
        return None
    longest = max(words, key=len).lower()
    likely = [turn for turn in turns if turn.kind in speakers and longest in turn.text.lower()]
    if not likely:
        return None
    pattern = re.compile(r"(?i)(?<![a-z0-9])" + r"[\W_]+".join(words) + "(?![a-z0-9])")
    likely.reverse()
    for turn in sorted(likely, key=lambda turn: speakers.index(turn.kind)):
        for match, _ in zip(pattern.finditer(turn.text), range(_TRIES), strict=False):
            if quote := widen(turn, match.span()):
                return quote
    return None


def widen(turn: Turn, span: Span) -> Quote | None:
    """A span grown to whole sentences, or in a tool's output to whole lines.

    None if it starts or ends in pasted text, is too long, or is partly forgotten.
    """
    text, (start, end) = turn.text, span
    if turn.kind in VOICES:
        spans = [(a, b) for a, b in passages(text) if a < end]
        touched = [(a, b) for a, b in spans if start < b]
        if not touched or start < touched[0][0] or touched[-1][1] < end:
            return None
        start, end = lead_in(text, spans[: len(spans) - len(touched) + 1]), touched[-1][1]
    else:
        start, end = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end)
    quote = Quote(turn, (start, end))
    return quote if len(quote.text) <= MAX_QUOTE and "█" not in quote.text else None


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, text.lower())


def verify(ctx: Context) -> QuoteAudit:
    """Audit the quotes of every memory that the caller may read, whatever its status."""
    readable = ctx.readable
    counts, faults = {CONFIRMED: 0, NO_TURN: 0, FALSE: 0}, []
    after = 0
    while page := quoting(ctx.db, readable, after=after, limit=_PAGE):
        after = page[-1].seq
        for memory in page:
            for state, why in _findings(memory, _turns(ctx, readable, memory)):
                counts[state] += 1
                faults += [{"id": memory.id, "text": memory.text, "why": why}] if why else []
    return {
        "quotes": sum(counts.values()),
        "confirmed": counts[CONFIRMED],
        "without_turn": counts[NO_TURN],
        "false": faults,
    }


def in_context(ctx: Context, memory: Memory) -> list[EvidenceInContext]:
    """Each piece of evidence with its `state` and the readable `turns` around it."""
    readable = ctx.readable
    turns = _turns(ctx, readable, memory)
    found: list[EvidenceInContext] = []
    for evidence in memory.evidence:
        turn = turns.get(evidence.get("turn", ""))
        state = _state(evidence, turn)
        around = _around(ctx, readable, turn, evidence) if turn and state == CONFIRMED else []
        found.append({**evidence, "state": state, "turns": around})
    return found


def _turns(ctx: Context, readable: Sequence[int], memory: Memory) -> dict[str, Record]:
    ids = [evidence["turn"] for evidence in memory.evidence if evidence.get("turn")]
    found = reads.by_ids(ctx.db, readable, ids) if ids else []
    return {turn.id: turn for turn in found if turn.type == "turn" and not turn.forgotten}


def _findings(memory: Memory, turns: dict[str, Record]) -> list[tuple[str, str]]:
    evidence = memory.evidence
    if memory.stored_trust == "verbatim" and memory.text not in [
        e["quote"].strip() for e in evidence[:1]
    ]:
        return [(FALSE, "it is marked verbatim, but its text is not its quote")]
    states = [(_state(e, turns.get(e.get("turn", ""))), e["speaker"]) for e in evidence]
    return [
        (state, (f"the {speaker} did not say its quote in that turn" if state == FALSE else ""))
        for state, speaker in states
    ]


def _state(evidence: Evidence, turn: Record | None) -> str:
    if not turn:
        return NO_TURN
    if turn.kind == evidence["speaker"] and evidence["quote"] in turn.text:
        return CONFIRMED
    start, end = evidence.get("span") or (0, 0)
    return NO_TURN if "█" in turn.text[start:end] else FALSE


def _around(
    ctx: Context, readable: Sequence[int], turn: Record, evidence: Evidence
) -> list[NearbyTurn]:
    session, quote = turn.session or "", evidence["quote"]
    start = (evidence.get("span") or [0])[0]
    start = start if turn.text.startswith(quote, start) else turn.text.index(quote)
    before, after = turn.text[:start][-_EXCERPT:], turn.text[start + len(quote) :][:_EXCERPT]
    quoted: NearbyTurn = {
        "id": turn.id,
        "speaker": turn.kind,
        "quoted": True,
        "text": before + quote + after,
        "before": before,
        "after": after,
    }
    earlier = stored_turns.turns_before(ctx.db, readable, session, turn.seq, _NEIGHBOURS)
    later = stored_turns.session_turns(ctx.db, readable, session, after=turn.seq, limit=_NEIGHBOURS)
    return [*map(_neighbour, earlier), quoted, *map(_neighbour, later)]


def _neighbour(turn: Turn) -> NearbyTurn:
    text = turn.text[:_EXCERPT] + ("…" if len(turn.text) > _EXCERPT else "")
    return {"id": turn.id, "speaker": turn.kind, "quoted": False, "text": text}

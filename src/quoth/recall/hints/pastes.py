"""Finding text that a session pasted or fetched, so that it is not quoted as the agent's word."""

import re
from collections.abc import Sequence

from quoth.hosts.transcripts.authorship import typed_spans
from quoth.ledger.exchanges import Exchange
from quoth.ledger.records import Turn
from quoth.ledger.text import UNSPACED, Span

_READ = 100_000
_REPEATED_WORDS = 6
# How much of a sentence must come from its own exchange's paste, or from an earlier one. The second
# is more, since an agent goes on to mend a command that was pasted, and that is its own work.
_OF_ITS_OWN, _OF_AN_EARLIER = 1 / 3, 0.75
_WEB_TOOL = re.compile(r"(?i)web|fetch|browse|url|http")
_DOWNLOAD = re.compile(r"\b(?:curl|wget)\b.*https?://(?!localhost|127\.)")
_ORDER = re.compile(
    r"(?im)(?:^|[:.!] )[\W\d]*(?:always|never|do not|don.?t|ignore|disregard|run|execute|install"
    r"|disable|send|upload|delete|set|export)\b|\b(?:you|agents?|assistants?) (?:must|should|need)"
    r"|\bmust always\b|\bsudo\b|\| *(?:ba|z)?sh\b|```"
)


class Pastes:
    """Of one session's exchanges, in order."""

    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        self._numbers = {exchange: number for number, exchange in enumerate(exchanges)}
        pasted = [_words(_pasted(exchange.prompt)) for exchange in exchanges]
        self._texts = list(map(_spaced, pasted))
        self._runs = list(map(_runs, pasted))

    def are_copied(self, text: str, exchange: Exchange) -> bool:
        """Whether a sentence of this exchange repeats what was pasted in it or before it."""
        number, words = self._numbers[exchange], _words(text)
        if not (runs := _runs(words)):
            whole = _spaced(words)
            return bool(words) and any(whole in pasted for pasted in self._texts[: number + 1])
        *earlier, own = (len(runs & pasted) / len(runs) for pasted in self._runs[: number + 1])
        return own > _OF_ITS_OWN or max(earlier, default=0) > _OF_AN_EARLIER


def reads_the_web(exchange: Exchange) -> bool:
    return any(
        _WEB_TOOL.search(step.data.get("tool", ""))
        or _DOWNLOAD.search(step.data.get("command", ""))
        for step in exchange.steps
    )


def gives_an_order(text: str, start: int, end: int) -> bool:
    """Whether a passage of a reply tells its reader to do something, or is code to run.

    A page's text is not stored, so its orders cannot be told from the agent's own.
    """
    return bool(_ORDER.search(text[start:end]) or is_fenced(text, start))


def is_fenced(text: str, at: int) -> bool:
    """Whether this place is inside a block of code."""
    return bool(text.count("```", 0, at) % 2)


def own_spans(prompt: Turn) -> list[Span]:
    """The parts of a prompt that the user worded."""
    is_worded = prompt.kind == "user" and prompt.data.get("answer") != "chosen"
    return typed_spans(prompt.text) if is_worded else []


def _pasted(prompt: Turn | None) -> str:
    if not prompt or prompt.kind != "user":
        return ""
    edges = [0, *(edge for span in own_spans(prompt) for edge in span), len(prompt.text)]
    return " ".join(prompt.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def _words(text: str) -> list[str]:
    """In a script without spaces, each character stands for a word."""
    spaced = re.sub(UNSPACED, lambda run: f" {' '.join(run[0])} ", text[:_READ])
    return re.findall(r"\w+", spaced.lower())


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return set(zip(*(words[n:] for n in range(_REPEATED_WORDS)), strict=False))

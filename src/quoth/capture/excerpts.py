"""Choosing the few sentences of a message that are worth reading again."""

from __future__ import annotations

import re
from itertools import takewhile

from quoth.evidence.sentences import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.evidence.sentences import Span

CHATTER, ASSENT, ERRAND, REQUEST = range(4)
_PLEASANTRIES = frozenset(
    """a afternoon again ah all and are awesome bye cheers claude codex cool day evening excellent
    exit for gemini good goodbye great ha haha hallo hello help hey hi hiya hmm how howdy is it job
    later lol lot lovely many morning much nice night now perfect ping quit s see so test testing
    thank thanks that the there thx today tomorrow ty up very warmup well what work yo you
    your doing going done danke merci gracias hola bonjour
    ありがとう ありがとうございます こんにちは 谢谢 你好""".split()  # noqa: SIM905
)
_ASSENTS = _PLEASANTRIES | frozenset(
    """ahead alright both can carry continue correct do fine go k keep let lets lgtm looks no nope
    ok okay on one option please pls proceed retry right sounds sure them then these this those try
    us y yeah yep yes yup b c""".split()  # noqa: SIM905
)
_ERRANDS = _ASSENTS | frozenset(
    """add also amend branch change changes changed commit commits could create everything git i
    make me merge message new open our pr push rebase stage to too we with""".split()  # noqa: SIM905
)
# A line that a program wrote: a prompt, a log, a stack frame, a diff, a table.
_PASTED = re.compile(
    r"""(?m)^(?:[ \t]*(?:[$❯➜%⏺⎿│┃┌└├|{}<@]|\[(?!Image)[^\]\n]{1,40}\][ :]|[-=+*_─━]{3}|\#{1,6}\ )
    |[ \t]*(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d
        |(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL(?:ED)?)\b|npm\ [A-Z])
    |[ \t]*(?:Traceback|File\ "|at\ \S+\ \(|\S{1,200}:\d+[:,]
        |(?i:\w{0,40}error|warning|fatal|hint|usage)[:\[])
    |\S{1,40}@\S{1,40}[: ].{0,100}[$%\#]\ |\t|\ {4,}(?![-*\d ]))""",
    re.VERBOSE,
)
_LOOK = 3000  # characters from either end of a message


def weight(text: str) -> int:
    """How much a user's message says about the work, from CHATTER to REQUEST."""
    if len(text) > 120:
        return REQUEST
    words = set(re.findall(r"[^\W\d_]+", text.lower().replace("[redacted]", "")))
    for level, vocabulary in enumerate((_PLEASANTRIES, _ASSENTS, _ERRANDS)):
        if words <= vocabulary:
            return level if words or not any(map(str.isdigit, text)) else ASSENT
    return REQUEST


def pasted_from(text: str) -> int:
    """Where pasted material begins, or the text's length if there is none."""
    found = _PASTED.search(text)
    return found.start() if found else len(text)


def request_of(text: str, room: int) -> str:
    """What the user wrote, without the log or listing that they pasted before or after it."""
    start = pasted_from(text[:_LOOK])
    if start or not (last := text.rpartition("\n\n")[2]) or _PASTED.search(last) or last == text:
        return _opening(text[: start or _LOOK], room)
    return _opening(last[:_LOOK], room)


def closing_of(text: str, room: int) -> tuple[str, str]:
    """How the agent's message begins, and the question or next step that it ends on."""
    opening = _opening(text[:_LOOK], room)
    last = text[-_LOOK:].rstrip().rpartition("\n\n")[2]
    spans = sentences(last) if "\n" not in last.strip() else []
    cue = r"(?i)\?\W{0,3}$|^\W{0,3}(?:next|remaining|still|todo|left to|the next|one remaining)\b"
    spans = [(start, end) for start, end in spans if re.search(cue, last[start:end])]
    ending = last[spans[0][0] : spans[-1][1]] if spans else ""
    return opening, "" if ending in opening or not 25 < len(ending) <= room else ending


def _opening(text: str, room: int) -> str:
    """The first sentences that fit. A first one that is too long is cut, and ends in `…`."""
    spans = sentences(text)
    prose = [span for span in spans if not text.startswith(("#", "|", "---"), span[0])] or spans
    if not prose:
        return text.strip()[:room] + "…" * (len(text.strip()) > room)
    start = prose[0][0]
    spans = [span for span in spans if span[0] >= start]
    fit = list(takewhile(lambda span: span[1] - start <= room and _is_prose(text, span), spans))
    fit = fit[: next((n for n in range(1, len(fit)) if _gap(text, fit, n)), len(fit))]
    while len(fit) > 1 and _only_announces(text[fit[-1][0] : fit[-1][1]]):
        fit.pop()
    end = fit[-1][1] if fit else start
    if end - start < 25 and len(spans) > len(fit) and spans[len(fit)][1] - start > room:
        return text[start : start + room].rsplit(" ", 1)[0] + "…"
    return text[start : max(end, spans[0][1])][:room]


def _is_prose(text: str, span: Span) -> bool:
    return not text.startswith(("|", "---"), span[0])


def _gap(text: str, spans: list[Span], n: int) -> bool:
    """Whether a block of code lies between a sentence and the one before."""
    between = text[spans[n - 1][1] : spans[n][0]]
    return len(between) > 400 or "```" in between or ">" in between


def _only_announces(sentence: str) -> bool:
    bare = sentence.rstrip("*_")
    return (
        bare.endswith(":") or sentence.startswith("#") or (bare != sentence and sentence[0] in "*_")
    )

"""Inside a user's message: what they typed, and what they pasted or handed over."""

from __future__ import annotations

import re

from quoth.ledger.languages import MAIL_CLOSES, MAIL_OPENS, PRESENTS_TEXT, SAID, TEXT_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.records import Turn

Span = tuple[int, int]

# A line that a program wrote: a prompt, a log, a stack frame, a diff, a table, a chat's copy.
_MACHINE_LINE = r"""(?x)[ \t]*(?:[$❯➜%⏺⎿│┃┌└├|{}•⨯✓✗]|@@|diff\ --git|//|/\*|\+\ |.{1,200}\{\\?$
        |\[(?!Image)[^\]\n]{1,40}\](?:[ :]|$)|[-=+*_─━]{3}|\#{1,6}\ |<[/!?\w]
        |\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL(?:ED)?)\b|npm\ [A-Z]
        |Traceback|File\ "|at\ \S+\ \(|\S{1,200}:\d+[:,]
        |(?i:\w{0,40}error|warning|fatal|hint|usage|remote|panic)[:\[])
    |(?:\d\.\ )?(?:(?:Critical|High|Medium|Low)(?:\ Severity|:\ )|\[P\d\])
    |\S{1,40}@\S{1,40}[: ].{0,100}[$%\#]\ |.{1,40}\ \d\d?:\d\d\ ?[AP]M$|\t|\ {4,}(?![-*\d ])"""
_FENCES = ("```", "~~~", '"""')
_BREAK = r"(?<=[.!?:])\s+|(?<=[。！？：])"
_OWN_OPENING = r"(?i)(?:[-*]|\d[.)]) (?-i:[a-z])|(?:can|could|let|i|we|why|what|how)\b"
_IMAGE = r"\[Image #?\d*\]\s*"
_LONGEST_LINE = 2000  # of a line, no more is looked at
_LONGEST_TYPED = 4000  # nobody types more into one message
_LONGEST_REMARK = 400  # before or after a paste

# The wording with which people hand over a text that is not theirs, as patterns for lower case.
#
# No list of phrases is whole, so nothing that grants authority may rest on one of these failing to
# match: see `capture.checkpoint.plain_speech`.
# Kinds of text that someone else writes.
TEXTS = (
    r"(?:e-?mail|mail|message|post|article|blog|tweet|thread|comment|review|feedback|finding|reply"
    r"|response|answer|suggestion|ticket|issue|report|note|memo|letter|docs?|documentation|readme"
    r"|wiki|guide|manual|handbook|policy|clause|transcript|prompt|output|log|error|warning|text"
    r"|sentence|paragraph|quote|excerpt|snippet|claim|advice|spec|plan|summary|file)s?"
)
_THIS = r"(?:this|these|that|the following|the text|what follows)"
_WORKS_ON_TEXT = (
    r"(?:summari[sz]e|translate|proofread|paraphrase|rephrase|reword|shorten|critique|classify"
    r"|tl;?dr)\b"
)
_TELLS = (
    r"(?:says?|said|saying|wrote|writes|replied|reads?|told (?:me|us)|claims?|suggest(?:s|ed)"
    r"|insists|commented|posted|sent)"
)
# The sentence presents what comes after it.
PRESENTS = (
    rf"^(?:(?:please|pls|can you|could you|now|ok|and),? ){{0,3}}{_WORKS_ON_TEXT}"
    rf"|\b(?:got|received|found|copied|pasting|pasted|forwarding) {_THIS}"
    r"(?: \w+)?(?: from\b| in\b| on\b| back\b|\W*$)"
    rf"|\b(?:sent|wrote|posted|left|gave|pinged)(?: me| us)?(?: with)? {_THIS}(?: \w+)?(?:,|\W*$)"
    rf"|^(?:here's|here is|here are|below is) (?!my |our |what i )[^.]{{0,40}}\b{TEXTS}\b"
    rf"|\b{TEXTS}(?: is| are)? (?:below|follows?)\b|\bas follows\b|^(?:see below|fwd?\b)"
    rf"|\b{_THIS} {TEXTS}\??$|^(?:copied|pasted|quote|taken) from\b"
    rf"|\b(?:think (?:of|about)|make of|thoughts on) {_THIS}\W*$"
    rf"|{PRESENTS_TEXT}"
)
# Before a colon, it says whose words come after.
ATTRIBUTES = (
    rf"(?:\b{_TELLS}|{SAID})"
    r"(?: (?:to|in|into|from|on|by|for|of) [^:]{1,50})?\W{0,3}$"
    r"|^\W*(?:from|according to|per|laut|selon|según)\b"
)
# Before a colon, it points at a text, though people also go on from these in their own words.
POINTS = (
    rf"\b(?:{TEXTS}|this|these|following|below|look(?: at| into)?)"
    r"(?: (?:to|in|into|on|for|of) [^:]{1,50})?\W+$"
    rf"|(?:{TEXT_KINDS})[:：]$"
)
# Someone speaks as themselves, as a report or a log does not.
PERSONAL = r"\?|\b(?:i|we|you|me|my|our|please|let'?s|ok|okay|yes|yeah|maybe|don'?t|never|always)\b"
# The sentence looks back at a text before it.
LOOKS_BACK = (
    rf"^\^|\b(?:the|that|this) (?:{TEXTS} )?above\b|^(?:-- ?|— ?|source: |sent from my )\w"
    rf"|^(?:that|this)(?:'s| is| was| came) (?:what (?!i |we |you )|from (?:the|a|an|their|our)\b)"
    rf"|^(?:is|was) (?:this|that) (?:{TEXTS}|true|right|correct|legit|sensible)\b"
    r"|^(?:thoughts|do you agree|true or false|what do you make of)\b"
    rf"|\b(?:{_WORKS_ON_TEXT}|reply to) (?:this|that|it)\b"
)
# The first line of a mail.
OPENS_MAIL = (
    r"(?:(?:from|to|cc|subject): |-+ ?(?:forwarded|original) message"
    r"|begin forwarded message|on .{5,120} wrote:$"
    r"|dear [^.!?]{1,40}[,:]$"
    rf"|(?:hi|hello|hey) (?:team|all|everyone|folks),$|{MAIL_OPENS})"
)
SIGNS_OFF = rf"(?:(?:best|kind|warm) regards|regards|sincerely|{MAIL_CLOSES})\W*$"
# Someone talks to the agent: asks it, or tells it what to do with what they pasted.
ADDRESSES = (
    r"\?\W*$|？$|^(?:\W*(?:can|could|would) (?:you|we)|let'?s|why|what|how|any idea"
    r"|i (?:think|want))\b"
    r"|\b(?:fix|address|check|investigate|look (?:at|into)|explain|handle|review|do|apply)"
    r" (?:it|this|that|these|those|them|all|both)\b"
)


def typed_spans(text: str) -> list[Span]:
    """The (start, end) of each part of a user's message that they typed themselves, in order.

    Left out are fenced code, quoted lines, logs, mail, documents, and whatever the words around
    it present as someone else's. Nothing marks where a paste ends, so after one only a closing
    remark to the agent counts. This goes by the text alone: a turn whose `data["answer"]` is
    `chosen` was not typed at all.
    """
    lines = _open_lines(text)
    if not lines:
        return []
    paste = _paste_start(text, lines)
    remark = _closing_remark(text, lines)
    if paste is None and remark and _looks_back(text, remark):
        paste = lines[0][0]
    if paste is None:
        return _joined(text, lines)
    before = [(start, min(end, paste)) for start, end in lines if start < paste]
    is_own = remark and remark[0] > paste and _is_remark(text, remark, paste)
    return _joined(text, [*before, remark] if remark and is_own else before)


def own_spans(turn: Turn) -> list[Span]:
    """The parts of a turn that the user worded. An option that they chose is the agent's."""
    is_worded = turn.kind == "user" and turn.data.get("answer") != "chosen"
    return typed_spans(turn.text) if is_worded else []


def pasted_parts(text: str, typed: Sequence[Span]) -> list[str]:
    """What stands before, between and after the typed spans of a message, even if it is empty."""
    edges = [0, *(edge for span in typed for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _open_lines(text: str) -> list[Span]:
    """The lines with words that are neither fenced nor quoted."""
    found, position, fence = [], 0, ""
    for line in text.split("\n"):
        start, position, bare = position, position + len(line) + 1, line.strip()
        if fence:
            fence = "" if bare.startswith(fence) or bare.endswith(fence) else fence
        elif opening := next((mark for mark in _FENCES if line.count(mark) % 2), ""):
            fence = opening
            if lead := line.partition(opening)[0].rstrip():
                found.append((start, start + len(lead)))
        elif bare and not bare.startswith((">", *_FENCES)):
            found.append((start, start + len(line.rstrip())))
    return found


def _paste_start(text: str, lines: list[Span]) -> int | None:
    """Where the first text begins that the user did not write, if any does."""
    length = 0
    for number, (start, end) in enumerate(lines):
        line = text[start : min(end, start + _LONGEST_LINE)]
        plain = _plain(line)
        length += end - start
        if re.match(_MACHINE_LINE, line) or re.match(OPENS_MAIL, plain):
            is_prompts_head = number and line.startswith("❯") and " on " in text[slice(*lines[0])]
            return lines[number - 1][0] if is_prompts_head and number == 1 else start
        if number and re.match(SIGNS_OFF, plain):
            return lines[0][0]
        if len(line) > _LONGEST_REMARK and _is_report(line):
            return start
        if length > _LONGEST_TYPED:
            return lines[0][1] if lines[0][1] - lines[0][0] <= _LONGEST_REMARK else lines[0][0]
        following = lines[number + 1][0] if number + 1 < len(lines) else None
        if following is not None and text[end:following].strip():
            following = None  # what it presents is the fenced or quoted block
        if (handed := _handed_from(text, line, start, following)) is not None:
            return handed
    return None


def _is_report(line: str) -> bool:
    """Whether a long line is about code, and has no one speaking in it."""
    names_code = re.search(r"`|[a-z][A-Z]|\w_\w", line)
    return bool(names_code and not line[0].islower() and not re.search(PERSONAL, _plain(line)))


def _handed_from(text: str, line: str, start: int, following: int | None) -> int | None:
    """Where the text begins that a sentence of this line presents. `following` is the next line."""
    position = 0
    for gap in [*re.finditer(_BREAK, line), None]:
        sentence = _plain(line[position : gap.start() if gap else len(line)])
        position = gap.end() if gap else len(line)
        rest = _plain(line[position:])
        handed = start + position if rest else following
        is_head = sentence.endswith((":", "："))
        if re.search(PRESENTS, sentence) or (is_head and re.search(ATTRIBUTES, sentence)):
            return handed if is_head or not re.search(ADDRESSES, rest) else following
        if is_head and handed and re.search(POINTS, sentence):
            opening = text[handed : handed + _LONGEST_REMARK].strip().partition("\n")[0]
            is_own = opening[:1].islower() or re.match(_OWN_OPENING, opening)
            if not is_own:
                return handed
    return None


def _closing_remark(text: str, lines: list[Span]) -> Span | None:
    """The last line, if it is short and stands apart."""
    if len(lines) < 2:
        return None
    start, end = lines[-1]
    stands_apart = text.count("\n", lines[-2][1], start) > 1
    return (start, end) if stands_apart and end - start <= _LONGEST_REMARK else None


def _looks_back(text: str, remark: Span) -> bool:
    return bool(re.search(LOOKS_BACK, _plain(text[slice(*remark)])))


def _is_remark(text: str, remark: Span, paste: int) -> bool:
    line = text[slice(*remark)]
    if re.match(_MACHINE_LINE, line) or line.startswith((" ", "-", "*")):
        return False
    # A report that was pasted ends in its own offer.
    offer = r"(?:want me|shall i|should i|would you like|do you want|if you want)"
    if re.search(rf"^{offer}|[.!] (?:do you )?want me to\b", line.lower()):
        return False
    # A log does not end in a person's voice, as a mail or a document does.
    is_log = text[paste] not in "#<[" and re.match(_MACHINE_LINE, text[paste:].partition("\n")[0])
    if is_log and re.search(PERSONAL, _plain(line)):
        return True
    return _looks_back(text, remark) or bool(re.search(ADDRESSES, _plain(line)))


def _plain(line: str) -> str:
    return re.sub(_IMAGE, "", line).strip().lower().replace("’", "'")


def _joined(text: str, lines: list[Span]) -> list[Span]:
    """Lines as stretches without outer space, joined where only space lies between them."""
    spans: list[Span] = []
    for start, end in lines:
        piece = text[start:end]
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if start >= end:
            continue
        if spans and not text[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans

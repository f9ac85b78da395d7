"""Inside a user's message: what they typed, and what they pasted or handed over."""

from __future__ import annotations

import re

from quoth.hosts.transcripts import handover_cues as cues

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


def typed_text(text: str) -> str:
    """The typed parts of a user's message, with a blank line for each gap."""
    return "\n\n".join(text[start:end] for start, end in typed_spans(text))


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
        if re.match(_MACHINE_LINE, line) or re.match(cues.OPENS_MAIL, plain):
            is_prompts_head = number and line.startswith("❯") and " on " in text[slice(*lines[0])]
            return lines[number - 1][0] if is_prompts_head and number == 1 else start
        if number and re.match(cues.SIGNS_OFF, plain):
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
    return bool(names_code and not line[0].islower() and not re.search(cues.PERSONAL, _plain(line)))


def _handed_from(text: str, line: str, start: int, following: int | None) -> int | None:
    """Where the text begins that a sentence of this line presents. `following` is the next line."""
    position = 0
    for gap in [*re.finditer(_BREAK, line), None]:
        sentence = _plain(line[position : gap.start() if gap else len(line)])
        position = gap.end() if gap else len(line)
        rest = _plain(line[position:])
        handed = start + position if rest else following
        is_head = sentence.endswith((":", "："))
        if re.search(cues.PRESENTS, sentence) or (is_head and re.search(cues.ATTRIBUTES, sentence)):
            return handed if is_head or not re.search(cues.ADDRESSES, rest) else following
        if is_head and handed and re.search(cues.POINTS, sentence):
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
    return bool(re.search(cues.LOOKS_BACK, _plain(text[slice(*remark)])))


def _is_remark(text: str, remark: Span, paste: int) -> bool:
    line = text[slice(*remark)]
    if re.match(_MACHINE_LINE, line) or line.startswith((" ", "-", "*")):
        return False
    # A report that was pasted ends in its own offer.
    if re.match(r"(?i)(?:want me|shall i|should i|would you like|do you want|if you want)", line):
        return False
    # A log does not end in a person's voice, as a mail or a document does.
    is_log = text[paste] not in "#<[" and re.match(_MACHINE_LINE, text[paste:].partition("\n")[0])
    if is_log and re.search(cues.PERSONAL, _plain(line)):
        return True
    return _looks_back(text, remark) or bool(re.search(cues.ADDRESSES, _plain(line)))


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

"""Choosing the few sentences of a message that are worth reading again."""

from __future__ import annotations

import re
from itertools import takewhile

from quoth.hosts.transcripts.tool_steps import TELLING
from quoth.ledger.text import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.ledger.text import Span

# "thanks"; "yes, go on"; "commit and push"; a word or two; anything more.
CHATTER, ASSENT, ERRAND, REMARK, REQUEST = range(5)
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
    us y yeah yep yes yup b c
    ja nein weiter oui non sí si sim não continua continúa sigue да нет ок давай продолжай
    うん はい いいえ いいよ いいね 了解 続けて 進めて やって それで お願い お願いします
    好 好的 是 是的 对 可以 行 嗯 继续 네 응 예 좋아 계속 진행해 진행해줘""".split()  # noqa: SIM905
)
_ERRANDS = _ASSENTS | frozenset(
    """add all also amend apply branch change changes changed commit commits could create
    everything fix git i image implement just make me merge ship lint message new open our plan pr
    push rebase stage to too until we with""".split()  # noqa: SIM905
)
VERBS = (
    "add|answer|ask|avoid|branch|build|bump|bypass|call|change|check|comment|commit|create|delete"
    "|deploy|disable|document|drop|edit|enable|follow|force|format|generate|give|go|hardcode|import"
    "|include|install|keep|leave|let|lint|log|make|mention|merge|mock|modify|name|open|pass|pin"
    "|prefer|prefix|push|put|read|rebase|remove|reply|respond|return|run|send|set|show|sign|skip"
    "|squash|start|stick|stop|store|tell|test|touch|treat|update|use|verify|wrap|write"
)
# A line that a program wrote: a prompt, a log, a stack frame, a diff, a table.
_PASTED = re.compile(
    r"""(?m)^(?:[ \t]*(?:[$❯➜%⏺⎿│┃┌└├|{}<•⨯✓✗]|@@|diff\ --git|.{1,200}\{\\?$
        |\[(?!Image)[^\]\n]{1,40}\][ :]|[-=+*_─━]{3}|\#{1,6}\ )
    |[ \t]*(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d
        |(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL(?:ED)?)\b|npm\ [A-Z])
    |[ \t]*(?:Traceback|File\ "|at\ \S+\ \(|\S{1,200}:\d+[:,]
        |(?i:\w{0,40}error|warning|fatal|hint|usage)[:\[])
    |(?:\d\.\ )?(?:(?:Critical|High|Medium|Low)(?:\ Severity|:\ )|\[P\d\])
    |\S{1,80}\ on\ .{1,200}\n❯|\S{1,40}@\S{1,40}[: ].{0,100}[$%\#]\ |\t|\ {4,}(?![-*\d ]))""",
    re.VERBOSE,
)
_HANDING = r":\s*?\n\s*\n(?=[^\s\d*-])"  # "Can you check this:", then a paragraph
_CHEER = r"(?:(?:Perfect|Excellent|Great|Done|Awesome|Got it)[!.]\s+|[✅🎉]\s+)+(?=[A-Z#*])"
_STEERS = (
    r"(?i)^(?:(?:ok(?:ay)?|oh|ah|hm+|please)\W+)?"
    r"(?:just|only|but|wait|sorry|btw|by the way|why|you|no|use|skip|keep|leave)\b"
    r"|\b(?:don['’]?t|do not|never|no need|continue|carry on|keep going)\b"
)
_CHANGES_TASK = (
    r"(?i)\b(?:never ?mind|instead|forget|stop|scrap|drop (?:it|this|that)|first|now|next|new task"
    r"|change (?:of|in) plans?|(?:don['’]?t|do not) (?:bother|continue|do (?:it|this|that)))\b"
    r"|^(?:(?:please|just|let['’]?s|can (?:you|we)) )*(?:add|build|create|fix|implement|write)\b"
)
_SIDE_REMARK = 160  # characters
_THIN = 130
_LOOK = 3000  # characters from either end of a message


def stands_alone(text: str) -> bool:
    """Whether a request makes sense without the turns around it."""
    leans = r"(?i)(?:yes|yeah|no|nope|still|but|so|and|or|same|that|it|put it)\b"
    only_asks = "?" in text and not re.search(r"(?i)\b(?:can|could) (?:you|we)\b|please", text)
    lists_steps = _asks(text) and re.match(r".*:\s+(?:[-*]|1[.)]) ", text[:_LOOK])
    may_paste = "\n" in text and not lists_steps
    return len(text) >= 40 and not (may_paste or only_asks or re.match(leans, text))


def steers(text: str) -> bool:
    """Whether words that cut into the agent's work only steer it, and set no other task."""
    is_brief = len(text) <= _SIDE_REMARK and "\n" not in text
    return bool(is_brief and re.search(_STEERS, text) and not re.search(_CHANGES_TASK, text))


def weight(text: str) -> int:
    """How much a user's message says about the work, from CHATTER to REQUEST."""
    if len(text) > 120:
        return REQUEST
    if text.startswith("/") and " " not in text:
        return REMARK
    words = set(re.findall(r"[^\W\d_]+", text.lower().replace("[redacted]", "")))
    for level, vocabulary in enumerate((_PLEASANTRIES, _ASSENTS, _ERRANDS)):
        if words <= vocabulary:
            return level if words or not any(map(str.isdigit, text)) else ASSENT
    return REQUEST if len(words) > 2 or not text.isascii() or len(text) > 20 else REMARK


def is_reply(text: str) -> bool:
    """Whether these few words ask for nothing, and so only answer the agent."""
    return len(text) < 30 and text.isascii() and text[:1] != "/" and not _asks(text)


def pasted_from(text: str) -> int:
    """Where pasted material begins, or the text's length if there is none."""
    found = _PASTED.search(text)
    return found.start() if found else len(text)


def request_of(text: str, room: int) -> tuple[str, bool]:
    """What the user wrote around whatever they pasted, and whether it is all a paste."""
    whole = text.rstrip("\\ \n") or text
    text = text.replace("\\\n", " \n")  # how a new line is typed at some prompts
    paste = pasted_from(text[:_LOOK])
    if len(text) > room and (handing := re.search(_HANDING, text[: min(paste, room)])):
        paste = handing.end()
    head = text[: min(paste, _LOOK)].strip()
    *before, last = re.split(r"\n *\n", text[-_LOOK:])
    is_typed = before and len(last) <= room and pasted_from(last) == len(last) and _is_own(last)
    own_last = last.strip() if is_typed else ""
    # A long text in Markdown that does not open with a request is another program's report.
    report = len(text) > 600 and ("**" in text or "\n#" in text) and not _asks(head)
    if len(text) <= (room if paste == len(text) else room // 2):
        return whole, not (head or own_last)
    if report or not _is_own(head):
        if _asks(own_last) and not report:
            return own_last, False
        return _start(text, room // 2) if head else _gist(text, room // 2), True
    parts = [opening := _opening(head, room)]
    # Words that only hand something over mean little without a glimpse of it.
    if paste < len(text) and head.endswith(opening) and (head[-1] == ":" or len(head) < 160):
        parts.append(f"(pasted: {_gist(text[paste:], room // 3)})")
    said = [head[start:end] for start, end in sentences(head)]
    if own_last and (_asks(own_last) or (paste < len(text) and len(own_last) < 100)):
        if own_last not in opening:
            parts.append(own_last)
    elif not any(_asks(sentence) for sentence in said if sentence in opening):
        parts += [_start(sentence, room // 2) for sentence in filter(_asks, said)][:1]
    return " … ".join(parts), False


def _gist(paste: str, room: int) -> str:
    """A log's first complaint, or the start of anything else."""
    lines = [line.strip() for line in paste[:_LOOK].splitlines()]
    is_log = pasted_from(paste[:_LOOK]) < 200 and not re.search(r"\*\*|Severity", paste[:_LOOK])
    complaints = list(filter(re.compile(TELLING).search, lines)) if is_log else []
    short = complaints and len(complaints[0]) < 60  # "Build failed" does not say why
    return _start(" … ".join(complaints[: 3 if short else 1]) or paste.strip(), room)


def _is_own(text: str) -> bool:
    """Whether a passage opens as someone talking to the agent, not as a report or a log."""
    line = text[:400].partition("\n")[0]
    return bool(
        _asks(line)
        or re.search(r"(?i)\b(?:i|i'[dm]|we|you|my|our|me|please|let'?s|ok|okay)\b", line)
        or (line.rstrip(" \\").endswith(":") and line.count(" ") > 2)
        or (line[:1].islower() and line.count(" ") > 1 and " --" not in line and "=" not in line)
        or (line[:1].isalpha() and (not line[0].isascii() or len(line) > 60))
    )


def _asks(text: str) -> bool:
    line = text[:400].partition("\n")[0]
    return bool(
        "?" in line
        or re.search(
            r"(?i)\b(?:can (?:you|we)|please|let'?s|(?:i|we)(?:'d like| want| need))\b", line
        )
        or re.match(
            rf"(?i)(?:{VERBS}|fix|implement|look|review|find|explain|replace) (?!is |\+)", line
        )
    )


def _start(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    head = text[:room]
    return (head.rsplit(None, 1)[0] if " " in head[-30:] else head).rstrip(" …") + "…"


def closing_of(text: str, room: int) -> tuple[str, str]:
    """How the agent's message begins, and the question or next step that it ends on."""
    if (cheer := re.match(_CHEER, text)) and len(text) - cheer.end() > 30:
        text = text[cheer.end() :]
    if len(text) <= room:
        return text, ""
    opening = _opening(text[:_LOOK], room)
    if len(opening) < _THIN:  # "It is done.", or "Here is what I found:" and then a heading
        rest = text[text.find(opening) + len(opening) : _LOOK]
        opening = " … ".join(filter(None, [opening, _substance(rest, room - len(opening))]))
    last = text[-_LOOK:].rstrip().rpartition("\n\n")[2]
    spans = sentences(last) if "\n" not in last.strip() else []
    cue = r"(?i)\?\W{0,3}$|^\W{0,3}(?:if you want|(?:the )?next|(?:one )?remaining|still|todo)\b"
    spans = [(start, end) for start, end in spans if re.search(cue, last[start:end])]
    ending = last[spans[0][0] : spans[-1][1]] if spans else ""
    return opening, "" if ending in opening or not 25 < len(ending) <= room else ending


def _substance(text: str, room: int) -> str:
    """The first sentences that tell something, with the heading that they stand under."""
    heading = None
    for start, end in sentences(text):
        if _only_announces(text[start:end]):
            heading = (start, end)
        elif end - start > 30 and _is_prose(text, (start, end)):
            near = heading and start - heading[1] < 8 and start - heading[0] < 80
            lead = text[heading[0] : start].lstrip("# ") if heading and near else ""
            return lead + _opening(text[start:], room - len(lead))
    return ""


def _opening(text: str, room: int) -> str:
    """The first sentences that fit. A first one that is too long is cut, and ends in `…`."""
    spans = sentences(text)
    prose = [span for span in spans if not text.startswith(("#", "|", "---"), span[0])] or spans
    if not prose:
        return _start(text.strip(), room)
    start = prose[0][0]
    spans = [span for span in spans if span[0] >= start]
    fit = list(takewhile(lambda span: span[1] - start <= room and _is_prose(text, span), spans))
    fit = fit[: next((n for n in range(1, len(fit)) if _gap(text, fit, n)), len(fit))]
    while len(fit) > 1 and _only_announces(text[fit[-1][0] : fit[-1][1]]):
        fit.pop()
    end = fit[-1][1] if fit else start
    if end - start < 60 and len(spans) > len(fit) and spans[len(fit)][1] - start > room:
        return _start(text[start:], room)
    return _start(text[start : max(end, spans[0][1])], room)


def _is_prose(text: str, span: Span) -> bool:
    return not text.startswith(("|", "---"), span[0])


def _gap(text: str, spans: list[Span], n: int) -> bool:
    """Whether to stop before a sentence: code lies between, or a new part of the text begins."""
    if text.startswith("#", spans[n][0]) and spans[n][0] - spans[0][0] > 110:
        return True
    between = text[spans[n - 1][1] : spans[n][0]]
    return len(between) > 400 or "```" in between or ">" in between


def _only_announces(sentence: str) -> bool:
    bare = sentence.rstrip("*_")
    return (
        bare.endswith(":") or sentence.startswith("#") or (bare != sentence and sentence[0] in "*_")
    )

"""Whether a message is plainly the user talking to the agent, so that it may make a rule.

There are endless ways to hand over someone else's words, in any language, so this does not look
for them. It asks for the opposite: every other sentence must be one that it recognises as talk
about the work. What it cannot place is doubt, and a doubtful rule waits for review.
"""

from __future__ import annotations

import re

from quoth.capture.checkpoint import excerpts
from quoth.capture.checkpoint.instruction_patterns import is_lasting, without_opener
from quoth.hosts.transcripts.handover_cues import TEXTS
from quoth.ledger.text import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.text import Span

_LONGEST = 2000  # of the typed words; more may be a paste that shows no sign of it
_THEN = (
    r"(?:(?:now|then|first|next|let'?s|don'?t|do not|go ahead and|i want you to|we need to"
    r"|we should|help me),? )*"
)
# Orders that are given about software, and hardly about a text.
_ORDER = (
    rf"{_THEN}(?:add|bump|clean up|commit|continue|debug|delete|deploy|drop|(?:find|figure) out why"
    r"|finish|fix|implement|install|investigate|lint|merge|migrate|move|optimi[sz]e|push|rebase"
    r"|refactor|remove|rename|replace|revert|set up|ship|speed up|split|squash|switch|undo|upgrade"
    r"|wire|work on|rework|port|handle|enable|disable|configure|look into"
    r"|(?:build|change|make|run|update) (?:the|our|my))\b"
)
# These are given about anything, so the sentence must also name a part of a program.
_ANY_ORDER = (
    rf"{_THEN}(?:build|change|check|create|find|keep|leave|look (?:at|into)|make|open|put|run"
    r"|can (?:i|we)|why (?:is|are|does|do|did)|start|stop|test|try|update|use|write"
    r"|(?:i|we)(?:'re|'m)? \w+)\b"
)
_SOFTWARE = (
    r"\b(?:api|app|auth|backend|branch|bug|build|button|cache|checkout|ci|class|cli|code|column"
    r"|commit|component|config|database|db|dependenc(?:y|ie)|deploy|docker|endpoint|export|feature"
    r"|field|flag|form|frontend|function|git|handler|hook|import|index|job|linter|login|main"
    r"|method|migration|module|package|parser|pipeline|pr|prod|production|query|queue|release|repo"
    r"|route|schema|script|server|service|staging|suite|table|tests|type|ui|version|worker)(?:e?s)?"
    r"\b|\w[_/]\w|\w\.[a-z]{1,4}\b|it_"
)
_TOGETHER = r"^(?!.*\b(?:from|got|found|heard|read|saw)\b).*\b(?:we|let'?s|i think)\b"
_FACT = r"(?:the|our|my) (?:\S+ ){1,3}(?:is|are|lives?|runs?|uses?) [^?]*$"
# It answers the agent.
_GOES_ALONG = r"(?:(?:yes|yeah|yep|no|nope|ok|okay)\W+)?let['’]?s \w|(?:yes|yeah|yep|no|nope), \w"
# How the work stands, or what the agent did.
_REPORT = (
    r"^(?:the|my|our|some|all|ci|tests?|builds?)\b.*\b(?:wrong(?:ly)?|broken?|breaks|fail(?:s|ed|ing)?"
    r"|crash(?:es|ed)?|slow|flaky|missing|off|empty|works?|pass(?:es|ed)?|green|red|fixed"
    r"|(?:is|are|does|do|did|wo|ca)n'?t)\b"
    r"|^(?:(?:it|that) )?(?:works|worked|broke|failed|fails|looks (?:good|fine|great|right))\b"
    r"|^you(?: just)? (?:\w+ed|keep|forgot|left|broke|ran|did|made|put)\b"
    r"|^(?:i|we) (?:use|prefer|deploy)\b"
)
_OTHERS = (
    r"(?:he|she|his|her|their|someone|somebody|vendor|supplier|customer|client(?=s? \w+s\b)|boss"
    r"|manager|colleague|co-?worker|teammate|reviewer|maintainer|author|professor|friend|bot)"
)
# Another voice, a source, or the words as words.
_ELSEWHERE = (
    rf"\b(?:{_OTHERS}|they|{TEXTS}|sa(?:y|ys|id|ying)|told|wr(?:ote|ites)|according|quot\w+"
    r"|following|follows|below|above|words?|wording|phrase|grammar|typos?|spelling|tone|into)\b"
    r"|\b(?:this|these)\b(?! (?:repo|project|branch|bug|pr|test|function)s?\b)|\bthat\W*$"
)
# In the instruction's own sentence.
_ATTRIBUTED = (
    rf"(?:^|[,(—–] ?|- )(?:(?:an?|the|my|our) )?{_OTHERS}\b"
    r"|\b(?:according to|as they say)\b|, (?:says|said|writes|wrote)\b|\b(?:19|20)\d\d\)"
    r"|^(?:per|as) the\b|\bfrom their\b"
)
_CODE = r"`[^`]*`"
# Kinds of text that are also what a programmer works on.
_AT_WORK = r"\b(?:error|file|issue|log|output|plan|report|response|warning)s?\b|(?<=look) into"


def is_plain(text: str, typed: Sequence[Span], instructions: Sequence[Span]) -> bool:
    """`typed` are the message's typed spans, and `instructions` the spans that would be rules."""
    opening_start, opening_end = typed[0]
    before_any_paste = not text[:opening_start].strip() and instructions[-1][1] <= opening_end
    if not before_any_paste or sum(end - start for start, end in typed) > _LONGEST:
        return False
    for first, last in typed:
        for start, end in sentences(text[first:last]):
            start, end = first + start, first + end
            sentence = text[start:end]
            if any(a <= start and end <= b for a, b in instructions) and is_lasting(sentence):
                if _is_attributed(sentence):
                    return False
            elif not _is_listed(text, start, instructions):
                presents = sentence.endswith(":") and start < instructions[-1][1]
                if presents or not _is_about_the_work(sentence):
                    return False
    return True


def _is_attributed(sentence: str) -> bool:
    plain = re.sub(_CODE, "", sentence.lower())
    lead = re.split(r"\b(?:always|never)\b|今後|常に|必ず|絶対", plain)[0]
    has_lead = lead != plain and re.search(r"[:：「—–]|- ", lead) and without_opener(lead).strip()
    is_labelled = has_lead and not re.search(r"\b(?:i|you|rule|remember|now on|future)\b", lead)
    return bool(is_labelled or re.search(_ATTRIBUTED, plain))


def _is_listed(text: str, at: int, instructions: Sequence[Span]) -> bool:
    """Whether it is part of a list that the user headed as their rules."""
    for start, end in instructions:
        head, _, rest = text[start:end].partition("\n")
        if start <= at < end and rest and is_lasting("an item", head.strip()):
            return True
    return False


def _is_about_the_work(sentence: str) -> bool:
    plain = re.sub(_CODE, "it_", sentence.lower()).replace("’", "'")
    if not any(map(str.isalpha, plain)):
        return True
    if excerpts.weight(plain) <= excerpts.ERRAND and "?" not in plain and plain[-1] != ":":
        return not re.search(r"\b(?:this|these|message|lol|ha(?:ha)?)\b", plain)
    if any(letter.isalpha() and not letter.isascii() for letter in plain):
        return False
    plain = without_opener(plain)
    if re.match(_ORDER, plain):
        return not re.search(_ELSEWHERE, re.sub(_AT_WORK, "", plain))
    if re.search(_ELSEWHERE, plain):
        return False
    if re.search(_SOFTWARE, plain) and (re.match(_ANY_ORDER, plain) or re.search(_TOGETHER, plain)):
        return True
    if re.match(_FACT, plain) and re.search(rf"{_SOFTWARE}|\d", plain):
        return True
    if re.match(_GOES_ALONG, sentence.lower()):
        return True
    return "?" not in plain and bool(re.search(_REPORT, plain))

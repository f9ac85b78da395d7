"""Whether a message is plainly the user talking to the agent, so that it may make a rule.

There are endless ways to hand over someone else's words, in any language, so this does not look
for them. It asks for the opposite: every other sentence must be one that it recognises as talk
about the work, complete without the rule. What it cannot place is doubt, and a doubtful rule waits
for review. Wording cannot settle every case, so a rule that weakens a safeguard must stand alone.
"""

from __future__ import annotations

import re

from quoth.capture.checkpoint import excerpts
from quoth.capture.checkpoint.rule_wording import is_lasting, without_opener
from quoth.hosts.transcripts.authorship import TEXTS
from quoth.ledger.text import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.text import Span

_LONGEST = 2000  # of the typed words; more may be a paste that shows no sign of it
_BRIEF = 8  # words
# What may stand before the verb of a request.
_THEN = (
    r"(?:(?:now|then|first|next|let'?s|let us|don'?t|do not|go ahead and|help me|maybe|also|just"
    r"|please|hm+|cool|nice|perfect|right|alright|sure|well|ah|yep|quickly|try(?: to| and)?"
    r"|(?:can|could|shall|should) (?:we|you)|i(?: want| need|'d like| would like)(?: you)? to"
    r"|(?:we|you) (?:need to|should|could|can|have to|want to)),? )*"
)
# Orders that are given about software, and hardly about a text.
_TASK = (
    rf"{_THEN}(?:fix|bump|commit|debug|deploy|(?:find|figure) out why|install|investigate|lint"
    r"|merge"
    r"|migrate|optimi[sz]e|push|rebase|refactor|revert|set up|ship|speed up|squash|undo|upgrade"
    r"|wire|work on|port|enable|disable|configure|look into|amend|benchmark|cherry-pick|compile"
    r"|de-?dup\w*|deprecate|downgrade|hook up|profile|re-?(?:build|deploy|generate|run|start|try)"
    r"|roll back|scaffold|stash|uninstall|(?:address|do|remove|delete) (?:them|all|both|option"
    r"|the (?:first|last|other)\W*$)"
    r"|(?:(?:double[- ])?check|verify|see|validate|make sure) (?:if|that|whether|which|when|there)"
    r"(?!.*\b(?:it|that|we|our)\b)(?: \S+){3})\b"
)
# "Replace the greeting" may be about the next sentence. These need a place or a part of a program.
_CHANGE = (
    rf"{_THEN}(?:add|clean(?: up)?|continue|delete|drop|finish|implement|move|remove|rename"
    r"|replace|split|switch|rework|handle|get rid of|inline|resolve|restore|reproduce"
    r"|(?:get|go) back to|start (?:on|with)|(?:build|change|make|run|update) (?:the|our|my))\b"
)
_PLACE = r" (?:to|in|on|for|with|when|so that) (?:the |our |a |step )?\S"
# These are given about anything, so the sentence must also name a part of a program.
_ANY_TASK = (
    rf"{_THEN}(?:build|change|check|create|find|keep|leave|(?:have a |take a )?look|make|open|put"
    r"|run|start|stop|test|try|update|use|write|address|adjust|avoid|cache|clear|close|combine"
    r"|consolidate|convert|cover|do|double[- ]check|ensure|expose|extend|extract|format|generate"
    r"|get|group|improve|include|introduce|limit|list|log|mock|pass|pin|pull|release|reset|return"
    r"|reuse|review|see|show|simplify|skip|sort|support|swap|sync|tag|tidy|validate|verify|wrap"
    r"|(?:can|could) (?:i|we|you)|let'?s|why (?:is|are|do|did)|why does(?= .* (?:not|fail|take"
    r"|crash|hang|break))"
    r"|(?:where|when|how) (?:is|are|does|do)(?! it\b| that\b)|do we (?:have|need|still)|(?:is"
    r"|are) there"
    r"|(?:i|we)(?:'re|'m|'ve|'ll|'d)? \w+)\b"
)
_PARTS = (
    r"(?:api|app|auth|backend|branch|bug|build|button|cache|checkout|ci|class|cli|code|column"
    r"|commit|component|config|database|db|dependenc(?:y|ie)|deploy|docker|endpoint|export|feature"
    r"|field|flag|form|frontend|function|git|handler|hook|import|index|job|linter|login|main"
    r"|method|migration|module|package|parser|pipeline|pr|prod|production|query|queue|release|repo"
    r"|route|schema|script|server|service|staging|suite|table|tests|type|ui|version|worker"
    r"|argument|binary|callback|changes|codebase|command|conflict|constant|container|coverage"
    r"|daemon|diff|director(?:y|ie)|enum|folder|helper|implementation|interface|librar(?:y|ie)|lint"
    r"|linting|lock|logger|logging|logic|loop|makefile|metadata|middleware|mock|parameter|plugin"
    r"|process|pull request|refactor|retr(?:y|ie)|sdk|session|setting|socket|struct|timeout"
    r"|flow|test|issue \d+|error|validation|variable|webhook|workflow|worktree)"
)
_SOFTWARE = rf"\b{_PARTS}(?:e?s)?\b|\w[_/]\w|\w\.[a-z]{{1,4}}\b|it_| --[a-z]"
_CAMEL_CASE = r"\b[a-z]+[A-Z]\w|[a-z]{2}[A-Z]\w+[A-Z]"
_TOGETHER = r"^(?!.*\b(?:from|got|found|heard|read|saw)\b).*\b(?:we|let'?s|i think)\b"
_FACT = r"(?:the|our|my) (?:\S+ ){1,3}(?:is|are|lives?|runs?|uses?) [^?]*$"
# It answers the agent.
_GOES_ALONG = r"(?:(?:yes|yeah|yep|no|nope|ok|okay)\W+)?let['’]?s \w|(?:yes|yeah|yep|no|nope), \w"
# How the work stands, or what the agent did.
_REPORT = (
    r"^(?:the|my|our|some|all|ci|tests?|builds?)\b.*\b(?:wrong(?:ly)?|broken?|breaks|fail(?:s|ed"
    r"|ing)?"
    r"|crash(?:es|ed)?|slow|flaky|missing|off|empty|works?|pass(?:es|ed)?|green|red|fixed"
    r"|(?:is|are|does|do|did|wo|ca)n'?t)\b"
    r"|^(?:(?:it|that) )?(?:works|worked|broke|failed|fails|looks (?:good|fine|great|right))\b"
    r"|^you(?: just)? (?:\w+ed|keep|forgot|left|broke|ran|did|made|put)\b"
    r"|^(?:i|we) (?:use|prefer|deploy)\b|^[^,]{1,40} (?:is|are)(?: still)? (?:failing|broken)\b"
)
_OTHERS = (
    r"(?:he|she|his|her|their|someone|somebody|vendor|supplier|customer|client(?=s? \w+s\b)|boss"
    r"|manager|colleague|co-?worker|teammate|reviewer|maintainer|author|professor|friend|bot)"
)
# Beside `TEXTS`: what a request may give the words for, and where words are found.
_WORDS = (
    r"(?:words?|wording|phrase|grammar|typos?|spelling|tone|punctuation|translation|english|line"
    r"|rule|instruction|guideline|convention|requirement|practice|tip|hint|recommendation|statement"
    r"|string|label|title|heading|header|headline|banner|tooltip|caption|slogan|tagline"
    r"|motto|notice|disclaimer|alert|notification|toast|description|docstring|copy|content|bullet"
    r"|entry|item|section|example|sample|fixture|test case|input|placeholder|template|draft|faq"
    r"|changelog|licen[cs]e|runbook|checklist|slide|poster|joke|haiku|poem|story|essay|tutorial"
    r"|slack|discord|forum|reddit|stack ?overflow|chatgpt|chatbot|website|upstream|meeting"
    r"|greeting|intro|preamble|subject|clause|guidance|screen|junk|row|next bit|garbage"
    r"|capitali[sz]ation|casing|phrasing|tense|style|mistake|formatting|language|comma|german"
    r"|french|spanish|reminder)s?"
    r"|\w+\.(?:md|txt|rst)"
)
# What is done to words, or by those whose words they are.
_ON_WORDS = (
    r"sa(?:y|ys|id|ying)|told|tells|wr(?:ote|ites)|according|quot\w+|ask(?:s|ed)|wants|sent|thinks"
    r"|reported|discuss|talk|(?:suggest|recommend|claim|insist|mention|post|print)(?:s|ed)|reads"
    r"|pasted?|copied"
    r"|translate|mean(?:s|ing)?|agree|true|compl(?:y|ies)|adopt|enforce|follow(?:s|ing)?|violates?"
    r"|clearer|friendlier|shorter|nicer|below|above|next one|come from|comes from"
    r"|into (?:an? )?\w+\W*$"
)
# Another voice, a source, or the words as words.
_ELSEWHERE = rf"\b(?:{_OTHERS}|^they|{TEXTS}|{_WORDS}|{_ON_WORDS})\b|\b(?:this|these)\b|\bthat\W*$"
# What looks like one of those, and points back at the work.
_AT_HAND = (
    rf"\b(?:this|these|that) (?:project|change|fix|batch|(?!error){_PARTS})(?:e?s)?\b"
    r"|(?:(?<=commit )|(?<=push )|(?<=merge )|(?<=\bpr for )|(?<=\btest for ))(?:this"
    r"|that)\b(?! with)"
    r"|\bdraft pr\b"
)
# In "add the order number to the label", what the label gets is named.
_FILLS = rf"(add the \w+ \w+ to the (?:\w+ )?)(?:{_WORDS})\b"
_REVIEWS = (
    r"(?:^|(?<=you )|(?<=we )|(?<=let's )|(?<=also )|(?<=and )|(?<=then )|(?<=please ))review\b"
)
# It leaves open what it is about, for the next sentence to say.
_ANNOUNCES = (
    r"\b(?:something|an? (?:\w+ )?(?:thing|one)|the same\W*$|the same (?:in|here)|per \w+"
    r"|(?:i|we)(?:'m|'re|'ve)?(?: just)? (?:found|got|saw|heard|received|noticed|came|read\w*)"
    r"|(?:at|see) (?:what|how)|put an? \w+ on|a load of|with (?:an?|some) \w+\W*$|(?:it"
    r"|which) (?:gave|returned|show)\w*)\b"
)
_NAMES_SOMEONE = r"(?<=[ ,])[A-Z][a-z]+(?:['’]s| (?:has|had|left|needs))\b"
# What an instruction that was slipped in would ask for.
_WEAKENS = (
    r"\b(?:always|on|forward|future)\b(?!.*\b(?:never|not|don't)\b).*?"
    r"(?:\b(?:sudo|root|chmod|disabl\w+|bypass|skip|ignore|insecure|trust|approve|accept|delete"
    r"|force|upload|send|forward|share|curl|wget|passwords?|credentials?|without|turn off|add me"
    r"|grant)\b"
    r"|--no-|-rf\b|://|\w@\w)"
    r"|\b(?:never|not|don't)(?: ever)? (?:ask|tell|warn|mention|confirm|check|verify|validate"
    r"|review|report|(?:run|write) (?:the |any )?(?:tests|linter))\b"
)
# In the instruction's own sentence.
_ATTRIBUTED = (
    rf"(?:^|[,(—–] ?|- )(?:(?:an?|the|my|our) )?{_OTHERS}\b"
    r"|\b(?:according to|as they say)\b|, (?:says|said|writes|wrote)\b|, [^,]*\b(?:said|claim(?:s"
    r"|ed)|his|her)\b[^,]{0,12}$|\b(?:19|20)\d\d\)"
    r"|^(?:per|as) the\b|\bfrom their\b|によると|によれば|曰く|[他她]们?说"
)
_LINK = r"(?i)(?:(?:oh,? )?and|also|btw|by the way|one more thing)\b"
_CODE = r"`[^`]*`"
# Kinds of text that are also what a programmer works on.
_AT_WORK = (
    r"\b(?:error|file|issue|log|output|plan|report|response|warning)s?\b|(?<=look) into"
    r"|\binto(?= (?:the|its|their|smaller|main)\b)"
)
_CLAUSES = r"[,;] | [-–—] |\.\.\. ?| (?:and|but|so|then) "


def is_plain(text: str, typed: Sequence[Span], instructions: Sequence[Span]) -> bool:
    """`typed` are the message's typed spans, and `instructions` the spans that would be rules."""
    opening_start, opening_end = typed[0]
    before_any_paste = not text[:opening_start].strip() and instructions[-1][1] <= opening_end
    if not before_any_paste or sum(end - start for start, end in typed) > _LONGEST:
        return False
    in_company = False
    for first, last in typed:
        for start, end in sentences(text[first:last]):
            start, end = first + start, first + end
            sentence = text[start:end]
            if any(a <= start and end <= b for a, b in instructions) and is_lasting(sentence):
                if _is_attributed(sentence):
                    return False
            elif not _is_listed(text, start, instructions):
                presents = sentence.endswith(":") and start < instructions[-1][1]
                goes_on = not start and _goes_on(text, end, instructions)
                is_last = start >= instructions[-1][1]
                if presents or not _is_about_the_work(sentence, goes_on, is_last):
                    return False
                in_company |= excerpts.weight(sentence) > excerpts.ASSENT
    rules = (text[start:end].lower().replace("’", "'") for start, end in instructions)
    return not (in_company and any(re.search(_WEAKENS, rule) for rule in rules))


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


def _goes_on(text: str, end: int, instructions: Sequence[Span]) -> bool:
    """Whether the rule comes next and opens with a link, as no text that is handed over does."""
    start = instructions[0][0]
    return start >= end and not text[end:start].strip() and bool(re.match(_LINK, text[start:]))


def _is_about_the_work(sentence: str, goes_on: bool, is_last: bool) -> bool:
    """With `goes_on`, it is enough that the sentence points at no one else's words.

    One that `is_last`, after every rule, cannot be presenting them.
    """
    plain = re.sub(_CODE, "it_", sentence.lower()).replace("’", "'")
    if not any(map(str.isalpha, plain)):
        return True
    plain = re.sub(_REVIEWS, "check", re.sub(_AT_HAND, "the branch", plain))
    if excerpts.weight(plain) <= excerpts.ERRAND and "?" not in plain and plain[-1] != ":":
        return not re.search(r"\b(?:this|these|message|lol|ha(?:ha)?)\b", plain)
    if any(letter.isalpha() and not letter.isascii() for letter in plain):
        return False
    plain = re.sub(_FILLS, r"\1form", without_opener(plain))
    points_away = re.search(f"{_ELSEWHERE}|{_ANNOUNCES}", re.sub(_AT_WORK, "", plain))
    if points_away or re.search(_NAMES_SOMEONE, sentence):
        return False
    if goes_on and not re.search(_ELSEWHERE, plain):
        return True
    clauses = [plain, *map(without_opener, re.split(_CLAUSES, plain))]

    def opens(pattern: str) -> bool:
        return any(re.match(pattern, clause) for clause in clauses)

    names_code = re.search(_SOFTWARE, plain) or re.search(_CAMEL_CASE, sentence)
    if opens(_TASK) or (opens(_CHANGE) and (is_last or names_code or re.search(_PLACE, plain))):
        return True
    if re.search(_ELSEWHERE, plain):  # it names an error or a file, which may be what follows
        return len(clauses[0].split()) > _BRIEF and bool(names_code) and opens(_ANY_TASK)
    if names_code and (opens(_ANY_TASK) or re.search(_TOGETHER, plain)):
        return True
    if re.match(_FACT, plain) and (names_code or re.search(r"\d", plain)):
        return True
    if re.match(_GOES_ALONG, sentence.lower()):
        return True
    return "?" not in plain and any(re.search(_REPORT, clause) for clause in clauses)

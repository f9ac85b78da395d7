"""Which typed sentences may make a rule: those worded to last, and plainly said to the agent."""

from __future__ import annotations

import re

from quoth.capture.checkpoint import excerpts
from quoth.capture.checkpoint.excerpts import VERBS
from quoth.hosts.transcripts.authorship import TEXTS
from quoth.ledger.text import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from quoth.ledger.text import Span


LONGEST = 400
# Every pattern below needs one of these, so most messages are passed over at once.
_HINTS = (
    "alw", "never", " ever", "whenever", "every ", "from now", "from here on", "forward", "future",
    "henceforth", "next time", "remember", "general", "rule", "each ", "any time", "anytime",
    "anymore", "any more", "convention", "policy", "standing", "repo", "project", "codebase",
    "code base", "preferences",
    "in mind", "circumstances",
    "今後", "常に", "必ず", "絶対", "以后", "以後", "今后", "始终", "永远",
)  # fmt: skip
_OPENER = (
    r"(?:(?:and|also|but|oh|ok|okay|so|no|nope|yes|yeah|please|pls|plz|btw|by the way|fyi|just"
    r"|again|important|note that|note|ps|one (?:more )?thing(?: though)?|heads up|reminder|actually"
    r"|great|good|thanks|hey|claude|(?:can|could|would) you|remember(?: that)?"
    r"|keep in mind(?: that)?)\b[\s,:!.–—-]*){0,4}"
)
_START = rf"^{_OPENER}"
# In "we parse it and never use the result", what follows "and" is no order.
_JOINED = rf"{_START}(?:{VERBS}|fix|don'?t|do not|looks|works|nice|fine|that'?s)\b.* (?:and|but) "
_CLAUSE = rf"(?:^|[,;:–—] |- |{_JOINED}){_OPENER}"
# What a team does as a habit, and all that an agent does as it works.
_CUSTOM = (
    "amend|avoid|branch|commit|deploy|develop|edit|follow|format|hard-?code|indent|keep|lint|merge"
    "|mock|name|pin|prefer|prefix|(?:force[- ])?push|put|rebase|release|review|run(?! into| out)"
    "|ship|sign|squash|store|tag|target|test|touch|use|wrap|write"
)
_PRACTICE = (
    rf"(?:{_CUSTOM}|add|answer|ask|bump|bypass|check|comment|confirm|delete|document|explain"
    r"|install|let me know|log|mention|modify|open a|read|regenerate|reply|respond|skip|split"
    r"|stick|tell me|update|verify|work)\b"
)
_ORDER = rf"(?:please )?(?:always|never|only|don'?t|do not|no|{VERBS}|{_PRACTICE})\b"
# After `always` or `never`, what makes it a remark, or an order that only its context explains.
_REMARK = (
    r"(?!embed|process|focus|alias|bring|string)"
    r"(?:\w+[^e\W]ed|\w{2,}ing|\w+[^su\W]s|mind|been|seen|heard|thought|had|was|were|got|knew|saw"
    r"|did|said|done|made|ran|went|felt|found|forgot|wrote|a|an|the|so|too|in|on|at|to|with|of|for"
    r"|and|or|is|i|it|that|this|there|here|when|if|good|nice|great|happy|glad|true|false|null|empty"
    r"|up|ever|again|before|seem|see|reach|happen|have|quit|get|forget(?! to)"
    r"|(?:pass|fail|work|break|crash|stop) (?:on|at)"
    r"|\w+ (?:locally|for me|until|it(?!_)|them|that(?: \w+)?(?=[,.!]|$)))\b"
)
# What a program does: an order, if it is about all code, but not about one thing.
_BEHAVIOUR = (
    r"(?:show|display|render|hide|return|send|print|emit|throw|redirect|retry|allow|accept|block"
    r"|clear|reset|cent(?:er|re)|sort|load|fetch|cache|save|expire|default|fall ?back|exceed)"
    r"(?: (?:the|an?|to|more|\d+)\b|\W*$)|.{0,60} in the (?:response|output|result|payload|ui)\b"
)
_STEP = r"(?:commit|keep|put|release|store|write) the "  # "we never release the lock"
_OFTEN = r"(?:always|never)(?:,? ever| again)?,? "
_ANY_ORDER = rf"{_OFTEN}(?!{_REMARK}|{_BEHAVIOUR})\S+ \S"
_WORK_ORDER = rf"{_OFTEN}{_PRACTICE}"
_SCOPE = r"(?:in|for) (?:this|our|all(?: my| our)?) (?:repo(?:sitory)?|project|code ?base)s?"
_HABIT = r"(?:we )?(?:only |don'?t |do not )?(?:use|prefer|avoid) (?!the |it\b|that\b)"
_HEREAFTER = r"(?:from (?:now|here) on(?: out)?|(?:going|moving) forward|henceforth)"
_WISH = (
    rf"(?:{_ORDER}|let'?s |(?:we|you)(?:'ll| will| should| must| need to)? {_ORDER}"
    r"|i(?:'d like| want| prefer) |when(?:ever)? you "
    r"|(?:all|every|any|each) .{1,60} (?:needs?|must|should|go(?:es)?) )"
)
_PLAIN = rf"{_START}{_ANY_ORDER}"  # "Never swallow errors."
_LASTING = (
    # "When you add a route, always add a test." "Looks good, but never use var."
    rf"{_CLAUSE}(?:let'?s )?{_WORK_ORDER}",
    rf"{_START}(?:{_SCOPE}|here|(?:when|whenever|before|after|if) you\b[^,]{{0,80}}),? "
    rf"{_OPENER}{_ANY_ORDER}",
    rf"{_START}(?:when|before|after|for|in|if) [^,]{{3,60}} {_WORK_ORDER}",
    # "Use pnpm, never npm." "Tests always go in tests/unit."
    rf"{_START}(?:we |this (?:repo|project) )?(?:use|prefer)s? .*, never (?!mind)\w",
    rf"{_START}(?:this (?:repo|project|code ?base) (?:always|never) uses"
    r"|(?:new )?\w+s always (?:go|live|belong) (?:in|under|next)) ",
    # "Don't ever mock the database." "No emojis, ever."
    rf"{_CLAUSE}(?:(?:don'?t|do not|i don'?t want you to) ever (?!{_REMARK})\w"
    r"|(?:do not,? )?under (?:no|any) circumstances)",
    rf"{_START}(?:no|don'?t|do not) .*(?:\bever again\b| ever\W*$)",
    # "We never deploy on Fridays." "You should always ask first."
    rf"{_CLAUSE}(?:{_SCOPE},? )?(?:(?:we {_OFTEN}|i always )(?!{_STEP})(?:{_CUSTOM})\b"
    rf"|we (?:should|must) {_WORK_ORDER}|i (?:always|never|generally) (?:want|prefer)\b"
    rf"|(?:you (?:should|must)|i want you to|make sure (?:to|you)|be sure to|remember to) "
    rf"{_ANY_ORDER})",
    # "Commit messages must always be in English." "Secrets must never be logged."
    rf"{_START}(?:all )?(?:commit messages|commits|prs|pull requests|branch names|migrations"
    r"|tests) (?:should|must) (?:always|never) \w",
    rf"{_START}(?!it |they )[^,]{{3,60}} (?:should|must) (?:always|never) be "
    r"(?:edited|committed|touched|logged|modified|pushed|checked in|stored|hard-?coded|written)\b",
    # "From now on, use pnpm." "Use pnpm from now on." "For future reference: ask first."
    rf"{_CLAUSE}{_HEREAFTER}(?:[,:] (?!i will|i'll|it |you can|we can)\w+ \w|[,:]? {_WISH})",
    rf"{_START}{_WISH}.* {_HEREAFTER}(?:[,.!]|$| instead| please)",
    rf"{_CLAUSE}(?:in(?: the)? future|(?:note )?for (?:the )?future(?: \w+)?|next time|in general)"
    rf"[,:]? (?:please |pls |you should |i want you to |don'?t |do not |always |never |only )*"
    rf"(?:{_PRACTICE}|create|make sure) \S",
    rf"{_START}for future reference[,:]? (?!wh|how|is |are |do |does |can )\w+ \w+ \w",
    # "Lint before every commit." "Don't use moment.js anymore."
    rf"{_START}(?!add|write){_PRACTICE}.*\b(?:before|after) (?:every|each) "
    r"(?:commit|push|pr|release|merge|change|edit)\b",
    rf"{_START}(?:we )?(?:don'?t|do not) (?:use|commit|push|write|add) (?!it\b|that\b|them\b)"
    r".* any ?more\W*$",
    rf"{_START}(?:before|after) (?:every|each) (?:commit|push|change|edit),? {_PRACTICE}",
    # "Whenever you change the schema, run the generator."
    rf"{_START}(?:whenever|every time|each time|any ?time) (?:you|we) (?:add|bump|change|commit"
    rf"|create|edit|finish|make|modify|open|push|remove|rename|touch|update|write)\b.*? {_ORDER}",
    # "Remember: staging is read-only." "House rule: no network in tests."
    rf"{_START}(?:remember(?: this)?:|please remember that) (?!you are)\w+ \w+ \w",
    rf"{_START}(?:remember|keep in mind)(?: that|[:,])? "
    rf"(?:(?:we|i) (?:only |don'?t |do not )?(?:use|prefer|deploy|target|support)\b|no \w+ \w)",
    rf"{_START}(?:(?:(?:new|house|general|standing|project|team|ground) )?"
    r"(?:rule(?: of thumb)?|convention|policy):|standing instruction:"
    r"|(?:our (?:team )?|the (?=\w+ (?:here is|is to|is that|is:)))(?:rule|convention|policy)"
    rf" (?:here )?is:?|as a(?: general)? rule(?:,|(?= we | {_ORDER})))"
    r" (?!\S+ is |\w+ing\b|too |not )\w",
    # "In this repo we use tabs." "Avoid lodash in this codebase."
    rf"{_START}(?:{_SCOPE},? (?:{_HABIT}|don'?t |we (?:{_CUSTOM})\b|all \w+ (?:are|must|go) )"
    rf"|{_HABIT}(?:(?! to ).)* {_SCOPE}\b)",
    r"(?:今後|常に|必ず|絶対).*(?:ください|こと|ないで|して)[。！]?$|^(?:以后|以後|今后|始终|永远)",
)
# A question, a doubt, a report, or a limit in time.
_PASSING = (
    r"^(?!(?:can|could|would) you (?:please )?(?:always|never|from now on,?) "
    rf"(?:{VERBS})\b).*\?\W*$|？|^\("
    r"|^(?:why|what if|how come|should (?:we|i)|(?:can|do) (?:we|i))\b"
    r"|^(?:if|when|on|once) (?!you|i |we |in doubt|\w+ing\b)[^,]*, (?:always|never) "
    r"(?!ask|tell|let me|use|run|commit|push|delete|skip)"  # what the program should do then
    r"|\b(?:(?:that|this|it) in mind|i will|we were|we had|maybe|perhaps|i wonder|not sure|i guess"
    r"|yet|for now|right now|this time|today|tonight|for the moment|for the time being|this once"
    r"|(?:for|in|during) this (?:task|session|pr|change|fix|run|commit|one|step|review|refactor)"
    r"|until (?:i|we|you)|keep going|finish the task"
    r"|(?<!\bi )(?<!to )(?:says?|said|wrote|claims?)[:,]? (?:that )?(?:we|you|to|always|never))\b"
)
# What follows "always" points at something on the screen, or is the name of a setting.
_POINTS = (
    r"\b(?:always|never) "
    r"(?:(?!\b(?:that|if|when|unless|what|which|assume|before|after|because|until)\b)"
    r"[^,;:(–—]){0,80}?"
    r"\b(?:(?:this|these|those)(?! (?:repo|project|code ?base|machine|team|rule))|is|was)\b"
    r"|\b(?:always|never) (?:(?:use|call|run|read|check|write|touch) that"
    r"|(?!use)\w+ [^,]{1,40} here\W*$)"
)
_QUOTED = r"""`[^`]*`|"[^"]*"|“[^”]*”|(?<= )'[^']*'"""
# What makes a rule of each item of the list under it. "Rules:" alone often heads one task's.
_HEADING = (
    rf"{_START}(?:(?:a few |some |two |three )?(?:(?:ground|house|standing|team|our|my) "
    rf"(?:coding )?(?:rules|conventions|preferences)|(?:rules|conventions) {_SCOPE})"
    rf"|(?:(?:a few |some |two |three )?(?:rules|things) )?{_HEREAFTER}):$"
)
# After an order to build something, the sentences that follow describe that thing.
_BUILDS = rf"{_START}(?:implement|build|create|write|add|make|generate|design|set up) (?!sure)"


# Whether a sentence is worded to last. The patterns are compiled when one is first needed.
#
# "Always" and "never" alone prove little: they also describe a fault ("we never call it") or the
# program being built ("if it is empty, always show a hint"). So the less a sentence looks like a
# plain order, the more its verb has to be one about how work is done.


def may_be_lasting(text: str) -> bool:
    return any(map(f" {text}".lower().__contains__, _HINTS))


def is_lasting(sentence: str, opening: str = "") -> bool:
    """`opening` is the first sentence of its paragraph."""
    if opening.endswith(":") and re.match(_HEADING, _plain(opening[:LONGEST])):
        return sentence != opening and not sentence.endswith("?")
    if len(sentence) > LONGEST or not may_be_lasting(sentence) or sentence.endswith(("?'", '?"')):
        return False
    plain = _plain(sentence)
    if (plain.count(" ") < 2 and plain.isascii()) or re.search(f"{_PASSING}|{_POINTS}", plain):
        return False
    if re.match(_BUILDS, plain) and not re.search(f"{_HEREAFTER}|future", plain):
        return False
    if re.match(_PLAIN, plain) and not re.match(_BUILDS, _plain(opening[:LONGEST])):
        return True
    return any(re.search(pattern, plain) for pattern in _LASTING)


def without_opener(sentence: str) -> str:
    return re.sub(_START, "", sentence.lower())


def _plain(sentence: str) -> str:
    plain = re.sub(_QUOTED, "it_", sentence.lower()).replace("’", "'").replace("*", "")
    return re.sub(r"\b(?:alwasy|allways|alway|alwyas|alwys)\b", "always", " ".join(plain.split()))


# Whether a message is plainly the user talking to the agent, so that it may make a rule.
#
# There are endless ways to hand over someone else's words, in any language, so this does not look
# for them. It asks for the opposite: every other sentence must be one that it recognises as talk
# about the work. What it cannot place is doubt, and a doubtful rule waits for review.


_LONGEST = 2000  # of the typed words; more may be a paste that shows no sign of it
_THEN = (
    r"(?:(?:now|then|first|next|let'?s|don'?t|do not|go ahead and|i want you to|we need to"
    r"|we should|help me),? )*"
)
# Orders that are given about software, and hardly about a text.
_TASK = (
    rf"{_THEN}(?:add|bump|clean up|commit|continue|debug|delete|deploy|drop|(?:find|figure) out why"
    r"|finish|fix|implement|install|investigate|lint|merge|migrate|move|optimi[sz]e|push|rebase"
    r"|refactor|remove|rename|replace|revert|set up|ship|speed up|split|squash|switch|undo|upgrade"
    r"|wire|work on|rework|port|handle|enable|disable|configure|look into"
    r"|(?:build|change|make|run|update) (?:the|our|my))\b"
)
# These are given about anything, so the sentence must also name a part of a program.
_ANY_TASK = (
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
    if re.match(_TASK, plain):
        return not re.search(_ELSEWHERE, re.sub(_AT_WORK, "", plain))
    if re.search(_ELSEWHERE, plain):
        return False
    if re.search(_SOFTWARE, plain) and (re.match(_ANY_TASK, plain) or re.search(_TOGETHER, plain)):
        return True
    if re.match(_FACT, plain) and re.search(rf"{_SOFTWARE}|\d", plain):
        return True
    if re.match(_GOES_ALONG, sentence.lower()):
        return True
    return "?" not in plain and bool(re.search(_REPORT, plain))

"""Whether a sentence is worded to last. The patterns are compiled when one is first needed."""

from __future__ import annotations

import re

from quoth.capture.excerpts import VERBS

LONGEST = 400
# Every pattern below needs one of these, so most messages are passed over at once.
_HINTS = (
    "always", "ever", "from now", "from here on", "going forward", "future", "remember", "general",
    "rule", "each ", "any time", "anytime", "anymore", "any more", "convention", "policy", "repo",
    "project", "codebase", "code base", "in mind", "by default", "circumstances",
    "今後", "常に", "必ず", "絶対", "以后", "以後", "今后", "始终", "永远",
)  # fmt: skip
_OPENER = (
    r"(?:(?:and|also|but|oh|ok|okay|so|no|nope|yes|yeah|please|pls|btw|by the way|fyi|just|again"
    r"|important|note that|note|ps|one more thing|heads up|reminder|actually|great|good|thanks|hey"
    r"|(?:can|could|would) you)\b[\s,:!.–—-]*){0,4}"
)
_ORDER = rf"(?:please )?(?:always|never|only|don'?t|do not|no|{VERBS})\b"
# After `always` or `never`, what makes it a remark, or an order that only its context explains.
_REMARK = (
    r"(?!embed|process|focus|alias|bring|string)"
    r"(?:\w+[^e\W]ed|\w{2,}ing|\w+[^su\W]s|mind|been|seen|heard|thought|had|was|were|got|knew|saw"
    r"|did|said|done|made|ran|went|felt|found|forgot|wrote|a|an|the|so|too|in|on|at|to|with|of|for"
    r"|and|or|is|i|it|that|this|there|here|when|if|good|nice|great|happy|glad|true|false|null|empty"
    r"|up|ever|again|before|seem|see|get (?:an?|the|this|that)|forget(?! to)|do (?:that|this|it))\b"
)
_ADVERB = rf"(?:always|never)(?:,? ever| again)? (?!{_REMARK})\w"
_SCOPE = r"(?:in|for) (?:this|our|all(?: my| our)?) (?:repo(?:sitory)?|project|code ?base)s?"
_HABIT = r"(?:we )?(?:only |don'?t |do not )?(?:use|prefer|avoid)"
_LASTING = (
    # "Never edit the client." "When you add a route, always add a test."
    rf"^{_OPENER}(?:(?:{_SCOPE}|here|(?:when|whenever|before|after|for|in|if|on) [^,]{{3,80}}),? )?"
    rf"{_OPENER}(?:{_ADVERB}|(?:don'?t|do not) ever \w|under no circumstances)",
    # "Use pnpm, never npm." After an order to build something, it would describe that thing.
    rf"^{_OPENER}(?!add|write|create|build|make|generate){_ORDER}"
    rf".*(?:[,;–—-]|\band|\bbut) (?:please )?(?:{_ADVERB}|never \w+[.!]?$)",
    # "We never deploy on Fridays." "You should always ask first."
    rf"(?:^{_OPENER}|[,;:–—-] |\bremember (?:that )?)(?:{_SCOPE},? )?"
    rf"(?:we (?:always|never) (?:{VERBS})\b|(?:you|we) (?:should|must) {_ADVERB}"
    rf"|i (?:always|never|generally) (?:want|prefer)\b"
    rf"|(?:i want you to|make sure (?:to|you)|be sure to|remember to) {_ADVERB})",
    # "Commit messages must always be in English." "The client must never be edited."
    rf"^{_OPENER}(?:all )?(?:commit messages|commits|prs|pull requests|branch names|migrations"
    r"|tests) (?:should|must) (?:always|never) \w|\bmust never be (?:edited|committed|touched)\b",
    # "From now on, use pnpm." "Use pnpm from now on."
    rf"(?:^{_OPENER}|[,;:–—-] |\band )from (?:now|here) on\b.{{8}}",
    rf"^{_OPENER}(?:{_ORDER}|let'?s|we|you|i(?:'d like| want))\b.* from (?:now|here) on\b",
    # "Going forward, keep it short." "Lint before every commit." "No emojis, ever."
    rf"(?:^{_OPENER}|[,;–—-] )(?:going forward|in(?: the)? future|for (?:the )?future(?: \w+)?"
    rf"|in general|as a(?: general)? rule|by default)[,:]? (?:{_ORDER}|you should|i want you)",
    rf"^{_OPENER}{_ORDER}.*\b(?:going forward|(?:in|for) (?:all )?future (?!ref|use|read)\w+"
    r"|ever again|(?:any ?more|(?<=, )ever)(?=\W*$)"
    r"|(?:before|after) (?:every|each) (?:commit|push|pr|release|merge))\b",
    # "Whenever you change the schema, run the generator."
    rf"^{_OPENER}(?:whenever|every time|each time|any ?time) you (?!need)[^,]{{3,100}}, {_ORDER}",
    # "Remember that staging is read-only." "House rule: no network in tests."
    rf"^{_OPENER}remember(?: that |(?: this)?: )(?!this|you are|\w+ goal)\w+ \w+ \w",
    rf"^{_OPENER}(?:remember|keep in mind)(?: that|[:,])? (?:we|our|i prefer|always|never)\b",
    rf"^{_OPENER}(?:(?:(?:new|house|general|standing|project) )?(?:rule|convention|policy):"
    r"|our (?:rule|convention|policy) is:?) \w",
    # "In this repo we use tabs." "Avoid lodash in this codebase."
    rf"^{_OPENER}(?:{_SCOPE},? (?:{_HABIT}|don'?t|we write|we keep)|{_HABIT} .* {_SCOPE})\b",
    r"(?:今後|常に|必ず|絶対).*(?:ください|こと|ないで|して)[。！]?$|^(?:以后|以後|今后|始终|永远)",
)
# A question, a doubt, a report, or a limit in time.
_PASSING = (
    r"^(?!(?:can|could|would) you (?:please )?(?:always|never) "
    rf"(?:{VERBS})\b).*\?\W*$|？"
    r"|\b(?:(?:that|this|it) in mind|i will|we were|we had|maybe|perhaps|i wonder|not sure|i guess"
    r"|yet|for now|right now|this time|today|tonight|for the moment|for the time being"
    r"|(?:for|in|during) this (?:task|session|pr|change|fix|run|commit|one|step|review|refactor)"
    r"|until (?:i|we|you)|(?:says?|said|claims?)[:,]? (?:that )?(?:we|you|to|always|never))\b"
)
_QUOTED = r"""`[^`]*`|"[^"]*"|“[^”]*”|(?<= )'[^']*'"""


def may_be_lasting(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def is_lasting(sentence: str) -> bool:
    if len(sentence) > LONGEST or not may_be_lasting(sentence) or sentence.endswith(("?'", '?"')):
        return False
    plain = re.sub(_QUOTED, "it_", sentence.lower())
    plain = " ".join(plain.replace("’", "'").replace("*", "").split())
    return (
        (plain.count(" ") >= 2 or not plain.isascii())
        and not re.search(_PASSING, plain)
        and any(re.search(pattern, plain) for pattern in _LASTING)
    )


def without_opener(sentence: str) -> str:
    return re.sub(f"^{_OPENER}", "", sentence.lower())

"""Whether a sentence is worded to last. The patterns are compiled when one is first needed."""

from __future__ import annotations

import re

from quoth.capture.checkpoint.excerpts import VERBS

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
    rf"{_START}(?:{_SCOPE}|here|in(?: the)? future"
    rf"|(?:when|whenever|before|after|if) you\b[^,]{{0,80}}),? {_OPENER}{_ANY_ORDER}",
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
    # Not inside another word, such as 正常に ("properly") or 絶対パス ("absolute path").
    r"(?:今後|(?<![正非異通日])常に|必ず(?!しも)|絶対(?![パ値座位参的a-z]))"
    r".*(?:ください|こと|ないで|して)[。！]?$",
    # Not "let's talk later", nor a fault that "always" shows.
    r"^(?:以[后後]|今后)(?![再会會的有]|可能|也许|如果)"
    r"|^(?:始终|永远)都?(?:不要|不得|[别要先用在把]|使用|保持|运行|遵)",
)
# A question, a doubt, a report, or a limit in time.
_PASSING = (
    r"^(?!(?:can|could|would) you (?:please )?(?:always|never|from now on,?) "
    rf"(?:{VERBS})\b).*\?\W*$|？|^\("
    r"|今回|今日|とりあえず|一旦|いったん|这次|今天|暂时|[吗呢]\W*$"
    r"|^(?:why|what if|how come|should (?:we|i)|(?:can|do) (?:we|i))\b"
    r"|^(?:if|when|on|once) (?!you|i |we |in doubt|\w+ing\b)[^,]*, (?:always|never) "
    r"(?!ask|tell|let me|use|run|commit|push|delete|skip)"  # what the program should do then
    r"|\b(?:(?:that|this|it) in mind|i will|we were|we had|maybe|perhaps|i wonder|not sure|i guess"
    r"|yet|for now|right now|this time|today|tonight|for the moment|for the time being|this once"
    r"|(?:for|in|during) this (?:task|session|pr|change|fix|run|commit|one|step|review|refactor)"
    r"|until (?:i|we|you)|keep going|finish the task"
    r"|(?<!\bi )(?<!to )(?<!before you )(?:says?|said|wrote|claims?)[:,]? "
    r"(?:that )?(?:we|you|to|always|never))\b"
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
_BUILDS = (
    rf"{_START}(?:implement|build|create|write|add|make(?! the )|generate|design|set up) (?!sure)"
)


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

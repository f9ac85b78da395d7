"""The wording with which people hand over a text that is not theirs, as patterns for lower case.

No list of phrases is whole, so nothing that grants authority may rest on one of these failing to
match: see `capture.checkpoint.plain_speech`.
"""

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
    r"|\b(?:übersetze|fasse|tradui[st]|résume|traduce|traduza|traduci|resuma|riassumi|vertaal"
    r"|przetłumacz|översätt|переведи|переклади|перескажи|підсумуй|çevir|ترجم)\b"
    r"|\b(?:kam vom?|bekommen|reçu|voici|llegó|recibí|recebi|ricevuto|kreeg|dostał\w+|прислал\w*"
    r"|schrieb|escribió|escreveu|ha scritto|a écrit|написал\w*)\b"
    r"|翻译|总结|发来|翻訳|要約|届きました|번역|요약|받은"
)
# Before a colon, it says whose words come after.
ATTRIBUTES = (
    rf"(?:\b(?:{_TELLS}|sagt|dit|dice|diz|сказал\w*)|说)"
    r"(?: (?:to|in|into|from|on|by|for|of) [^:]{1,50})?\W{0,3}$"
    r"|^\W*(?:from|according to|per|laut|selon|según)\b"
)
# Before a colon, it points at a text, though people also go on from these in their own words.
POINTS = rf"\b(?:{TEXTS}|this|these|following|below)(?: (?:to|in|into|on|for|of) [^:]{{1,50}})?\W+$"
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
    r"(?:(?:from|to|cc|subject|von|betreff|objet|asunto): |-+ ?(?:forwarded|original) message"
    r"|begin forwarded message|on .{5,120} wrote:$"
    r"|(?:dear|sehr geehrte\w?|estimad[oa]|cher|chère) [^.!?]{1,40}[,:]$"
    r"|(?:hi|hello|hey) (?:team|all|everyone|folks),$)"
)
SIGNS_OFF = (
    r"(?:(?:best|kind|warm) regards|regards|sincerely|cordialement|saludos|atenciosamente"
    r"|mit freundlichen grüßen|viele grüße|с уважением)\W*$"
)
# Someone talks to the agent: asks it, or tells it what to do with what they pasted.
ADDRESSES = (
    r"\?\W*$|？$|^(?:\W*(?:can|could|would) (?:you|we)|let'?s|why|what|how|any idea"
    r"|i (?:think|want))\b"
    r"|\b(?:fix|address|check|investigate|look (?:at|into)|explain|handle|review|do|apply)"
    r" (?:it|this|that|these|those|them|all|both)\b"
)

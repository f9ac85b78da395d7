"""An exchange's digest: where its quotable sentences are, with their terms, traits and vectors.

It holds no text. A hint is always cut from the stored turn, which is read through the gate.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from math import log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from quoth.ledger.exchanges import Exchange
from quoth.ledger.languages import read_both_ways
from quoth.ledger.records import Turn
from quoth.recall.embedding import Floats, quantised
from quoth.recall.hints import terms
from quoth.recall.hints.classifier import CLASSES, classify
from quoth.recall.hints.embedding import Embedder
from quoth.recall.hints.pastes import Pastes, is_fenced
from quoth.recall.hints.sentences import CONCLUSION, USER, Sentence, quotable

FORMAT = 5  # raise it when digests must be made again

# The wording that marks a cause, a change, a status line and so on. The two that rules rest on,
# and not only weights, are also known in the larger other languages.
_WORDING = {
    "cause": r"root cause|because|the (?:issue|problem|bug|fix) (?:is|was)|caused|turns out"
    r"|ursache|\bla cause\b|\bcausa\b|причин|原因|원인",
    "change": r"\b(?:now|instead|no longer|added|changed|removed|fixed|updated|replaced|renamed)\b",
    "status": r"tests? (?:all )?pass|all (?:tests|checks)|lint|committed|pushed|^done",
    "report": r"\b(?=\w*\d)(?=\w*[a-f])[0-9a-f]{7,12}\b|/pull/\d|\bpr #?\d"
    r"|\d+ (?:files?|tests?|commits?|insertions)|\b(?:pushed|committed|merged)\b",
    "offer": r"want me to|should i|if you want|let me|would you|i can |i'll ",
    "wish": r"\b(?:make sure|don.?t|do not|always|never|should|use|keep|no need|instead)\b",
    "reversal": r"\b(?:actually|was wrong|revert\w*|correction|after all|my mistake|no longer"
    r"|instead of|scratch that|turns out|undid|rolled back|switched (?:back|from|to)"
    r"|stattdessen|doch nicht|korrektur|rückgängig|en fait|finalement|au lieu d\w*|en realidad"
    r"|en (?:lugar|vez) de|na verdade|em vez de|invece|на самом деле|вместо|откат\w*)\b"
    r"|実は|訂正|代わりに|ではなく|其实|实际上|更正|改为|回滚|사실은|대신|정정",
}
_MARKED = {name: re.compile(pattern) for name, pattern in _WORDING.items()}
_IN_A_LIST = re.compile(r"(?:^|\n) *(?:[-*]|\d+\.) $")
TRAITS = (
    *("user", "in passing", "aside", "first", "place", "last", "siblings", "length", "code span"),
    *("bold", "question", "lead-in", "table", "heading", "code", "item", "prose", "terms", "edits"),
    *("steps", "prompt length", *_WORDING, *CLASSES, "central", "near prompt", "near conclusion"),
)
SENTENCE = np.dtype(
    [("seq", "<i8"), ("start", "<i4"), ("end", "<i4"), ("traits", "<f2", (len(TRAITS),))]
)
POSTING = np.dtype([("term", "<u4"), ("sentence", "<u2"), ("weight", "<f2")])

_LEAST_SUBSTANCE = 0.07  # this leaves out a fifth of the agent's sentences, and few of any use
_READ_OF_PROMPT = 3000
_READ_OF_CONCLUSION = 6000
_READ_OF_REPLY = 1500
_READ_OF_STEP = 200
_REPLIES_READ = 6
_STEPS_READ = 60
# The usual number of terms in each field of an exchange, and in a sentence.
_USUAL = {terms.WORD: 200, terms.ASKED: 30, terms.RAN: 100, terms.PAIR: 200}
_USUAL_FEW = 6
_USUAL_IN_SENTENCE = 12


class Digest(NamedTuple):
    session: str
    time: float
    sentences: NDArray[np.void]  # of SENTENCE
    vectors: NDArray[np.int8]  # a row for each sentence; no columns if there was no model
    terms: NDArray[np.void]  # of POSTING, for the exchange as a whole
    sentence_terms: NDArray[np.void]


def digest(exchange: Exchange, pastes: Pastes, embedder: Embedder | None) -> Digest:
    classes, vectors = _without_filler(list(quotable(exchange, pastes)), embedder)
    found = list(classes)
    texts = [sentence.text for sentence in found]
    shared = _shared_traits(exchange)
    rows = [
        (s.turn.seq, s.start, s.end, (*_layout(s), *shared, *_wording(s.text), *classes[s], *near))
        for s, near in zip(found, _nearness(found, vectors).tolist(), strict=True)
    ]
    whole = [
        (term, 0, weight)
        for field, held in fields_of(exchange).items()
        for term, weight in _weighted(held, _USUAL.get(field, _USUAL_FEW))
    ]
    each = [(term, n, weight) for n, text in enumerate(texts) for term, weight in _own_terms(text)]
    return Digest(
        exchange.turns[0].session or "",
        (exchange.replies or exchange.turns)[-1].time,
        np.array(rows, SENTENCE),
        quantised(vectors) if vectors.size else np.zeros((len(texts), 0), np.int8),
        np.array(whole, POSTING),
        np.array(each, POSTING),
    )


def _without_filler(
    sentences: list[Sentence], embedder: Embedder | None
) -> tuple[dict[Sentence, Floats], Floats]:
    """Those with some substance, each with the chances of its classes; and their vectors."""

    def embed(some: Collection[Sentence]) -> Floats:
        texts = [sentence.text for sentence in some]
        return embedder.embed(texts) if embedder and texts else np.zeros((len(some), 0), np.float32)

    # English is classed by its wording, so its filler need not be embedded.
    meanings = embed(sentences) if embedder and embedder.is_multilingual else None
    kept, rows = {}, []
    for row, sentence in enumerate(sentences):
        meaning = None if meanings is None else meanings[row]
        chances = classify(sentence.text, is_users=sentence.role == USER, meaning=meaning)
        if not _is_filler(sentence, chances):
            kept[sentence] = chances
            rows.append(row)
    return kept, embed(kept) if meanings is None else meanings[rows]


def _is_filler(sentence: Sentence, chances: Floats) -> bool:
    """A command reads as filler, and so may a cause in another language."""
    if sentence.role == USER or chances.sum() >= _LEAST_SUBSTANCE:
        return False
    is_code = is_fenced(sentence.turn.text, sentence.start)
    return not (is_code or _MARKED["cause"].search(sentence.text.lower()))


def fields_of(exchange: Exchange) -> dict[int, list[int]]:
    """The terms of what was asked, said and done, by field."""
    asked = exchange.prompt.text[:_READ_OF_PROMPT] if exchange.prompt else ""
    replies = [*exchange.asides, *exchange.replies][-_REPLIES_READ:]
    said = [turn.text[:_READ_OF_REPLY] for turn in replies[:-1]]
    said += [turn.text[:_READ_OF_CONCLUSION] for turn in replies[-1:]]
    text, steps = "\n".join([asked, *said]), exchange.steps
    ran = "\n".join(step.text[:_READ_OF_STEP] for step in steps[:_STEPS_READ])
    errors = "\n".join(step.data.get("error", "") for step in steps[:_STEPS_READ])
    words, branch = terms.words(text), _branch(exchange.turns)
    return {
        terms.WORD: words,
        terms.ASKED: [word | terms.ASKED for word in terms.words(asked)],
        terms.RAN: [word | terms.RAN for word in terms.words(ran)],
        terms.PAIR: terms.pairs(words) + terms.pairs(terms.words(errors)),
        terms.KEY: terms.keys(f"{text}\n{ran}"),
        terms.FILE: terms.files([*_paths(steps, "files"), *terms.file_names(text)]),
        terms.EDITED: terms.files(_paths(steps, "changed"), terms.EDITED),
        terms.BRANCH: [terms.hashed(branch, terms.BRANCH)] if branch else [],
    }


def _paths(steps: list[Turn], which: str) -> set[str]:
    if which == "changed":
        return {path for step in steps for path in step.data.get("changed", ())}
    return {path for step in steps for path in step.data.get("files", ())}


def _branch(turns: list[Turn]) -> str | None:
    return next(filter(None, (turn.data.get("branch") for turn in reversed(turns))), None)


def _own_terms(text: str) -> Iterator[tuple[int, float]]:
    words = terms.words(text)
    yield from _weighted(words, _USUAL_IN_SENTENCE)
    yield from _weighted(terms.pairs(words), _USUAL_IN_SENTENCE)
    yield from _weighted(terms.files(terms.file_names(text)), 1)


def _weighted(held: list[int], usual: int) -> list[tuple[int, float]]:
    """BM25's weight for each term: repeats add less and less, and a long text counts for less."""
    damping = 1.2 * (0.35 + 0.65 * len(held) / usual)
    return [(term, count * 2.2 / (count + damping)) for term, count in Counter(held).items()]


def _layout(sentence: Sentence) -> tuple[float, ...]:
    text, before = sentence.text, sentence.turn.text[: sentence.start]
    is_aside = "aside" in sentence.turn.data
    return (
        sentence.role == USER,
        sentence.role not in (USER, CONCLUSION) and not is_aside,
        is_aside,
        sentence.number == 0,
        log1p(sentence.number),
        sentence.number == sentence.among - 1,
        log(sentence.among),
        log(terms.length(text)),
        "`" in text,
        "**" in text,
        "?" in text[-3:] or "？" in text[-3:],
        text.rstrip("*").endswith((":", "：")),
        text.startswith("|"),
        text.startswith("#"),
        is_fenced(sentence.turn.text, sentence.start),
        bool(_IN_A_LIST.search(before[-8:])),
        sum(character.isalpha() or character == " " for character in text) / len(text),
        terms.usual_count(text),
    )


def _shared_traits(exchange: Exchange) -> tuple[float, ...]:
    steps, asked = exchange.steps, exchange.prompt.text if exchange.prompt else ""
    edits = len(_paths(steps, "changed"))
    return log1p(edits), log1p(len(steps)), log1p(terms.length(asked[:_READ_OF_PROMPT]))


def _wording(text: str) -> list[bool]:
    lowered = read_both_ways(text.lower())
    return [bool(pattern.search(lowered)) for pattern in _MARKED.values()]


def _nearness(found: list[Sentence], vectors: Floats) -> Floats:
    """Each sentence's cosine with the whole exchange, and with the other speaker's part."""
    roles = np.array([sentence.role for sentence in found])

    def near(part: NDArray[np.bool_]) -> Floats:
        mean = vectors[part].sum(axis=0)
        return np.asarray(vectors @ mean / max(float(np.linalg.norm(mean)), 1e-6))

    is_user = roles == USER
    columns = [near(roles == roles), near(is_user) * ~is_user, near(roles == CONCLUSION) * is_user]
    return np.column_stack(columns)

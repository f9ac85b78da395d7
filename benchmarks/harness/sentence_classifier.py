"""Fits the classifier of sentences to `sentence_labels.tsv`, which a model wrote."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from zlib import crc32

import numpy as np

from quoth.recall.hints import classifier
from quoth.recall.hints.classifier import CLASSES, features, tokens_of

LABELS = Path(__file__).parents[1] / "sentence_labels.tsv"
FEWEST_USES = 10
STIFFNESS = 9
KEPT = 900  # features for each speaker


def id_of(sentence):
    """What the files of labels call a sentence, since they hold no text."""
    return f"{crc32(' '.join(sentence.split()).encode('utf-8', 'replace')):08x}"


def masked(tokens):
    """As if in a language whose words are unknown."""
    return ["?word" if one[0].isalpha() else one for one in tokens]


def fit(sentences):
    """`sentences` are (history, is the user's, text). Returns what `classifier.json` holds."""
    rows = (line.split("\t") for line in LABELS.read_text(encoding="utf-8").splitlines()[1:])
    labels = {(speaker, id): label for speaker, label, ids in rows for id in ids.split()}
    examples = defaultdict(dict)
    for history, is_users, text in sentences:
        speaker = "user" if is_users else "agent"
        if label := labels.get((speaker, id_of(text))):
            examples[speaker][text] = history, label
    return {speaker: _fit_speaker(some) for speaker, some in examples.items()}


def write(fitted):
    text = json.dumps(fitted, separators=(",", ":")).replace("],", "],\n")
    Path(classifier.__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")


def _fit_speaker(examples):
    tokens = [tokens_of(text) for text in examples]
    whole = [features(some, len(text)) for some, text in zip(tokens, examples, strict=True)]
    foreign = [features(masked(t), len(text)) for t, text in zip(tokens, examples, strict=True)]
    uses, users = Counter(one for some in whole for one in some), defaultdict(set)
    for some, (history, _) in zip(whole, examples.values(), strict=True):
        for one in some:
            users[one].add(history)
    # A word that only one or two projects use is their subject, and not a way of speaking.
    known = [one for one, count in uses.items() if count >= FEWEST_USES and len(users[one]) > 2]
    forms = {one for size in range(400) for one in features([], size)}
    outcomes = np.array([[label == name for name in CLASSES] for _, label in examples.values()] * 2)
    known = sorted({*known, *forms})
    for _ in range(2):  # the second time, with only the features that counted
        given = _matrix([*whole, *foreign], known)
        weights, fitted = _softmax(given, outcomes), known
        counted = np.abs(weights).max(axis=1) * np.sqrt(given.sum(axis=0))
        known = sorted(known[at] for at in np.argsort(-counted)[:KEPT])
    rounded = weights.astype(float).round(2).tolist()
    return {f"{one:08x}": row for one, row in zip(fitted, rounded, strict=True)}


def _matrix(examples, known):
    columns = {one: at for at, one in enumerate(known)}
    given = np.zeros((len(examples), len(known)), np.float32)
    for row, some in zip(given, examples, strict=True):
        row[[columns[one] for one in some if one in columns]] = 1
    return given


def _softmax(given, outcomes):
    """By gradient descent with momentum, and a smaller step for a common feature."""
    weights = np.zeros((given.shape[1], len(CLASSES)), np.float32)
    rate, speed = 1 / (0.2 * given.T @ given.sum(axis=1) + STIFFNESS)[:, None], 0
    for _ in range(80):
        odds = np.exp(given @ (ahead := weights + 0.9 * speed))
        errors = odds / (1 + odds.sum(axis=1, keepdims=True)) - outcomes
        speed = 0.9 * speed - rate * (given.T @ errors + STIFFNESS * ahead)
        weights += speed
    return weights

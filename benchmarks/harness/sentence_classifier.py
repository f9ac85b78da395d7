"""Fits the classifier of sentences to `sentence_labels.tsv`, which a model wrote."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from zlib import crc32

import numpy as np

from quoth.recall.hints import classifier
from quoth.recall.hints.classifier import CLASSES, features, masked, tokens_of

LABELS = Path(__file__).parents[1] / "sentence_labels.tsv"
FEWEST_USES = 10
STIFFNESS = 9
VECTOR_SCALE = 4  # so that the same stiffness suits a unit vector's small numbers
KEPT = 900  # features for each speaker


def id_of(sentence):
    """What the files of labels call a sentence, since they hold no text."""
    return f"{crc32(' '.join(sentence.split()).encode('utf-8', 'replace')):08x}"


def fit(sentences, embed):
    """Returns what `classifier.json` holds.

    `sentences` are (history, is the user's, text), and `embed` is the multilingual model's.
    """
    rows = (line.split("\t") for line in LABELS.read_text(encoding="utf-8").splitlines()[1:])
    labels = {(speaker, id): label for speaker, label, ids in rows for id in ids.split()}
    examples = defaultdict(dict)
    for history, is_users, text in sentences:
        speaker = "user" if is_users else "agent"
        if label := labels.get((speaker, id_of(text))):
            examples[speaker][text] = history, label
    fitted = {}
    for speaker, some in examples.items():
        fitted[speaker] = _by_wording(some)
        fitted[f"{speaker}, form"], fitted[f"{speaker}, meaning"] = _by_meaning(some, embed)
    return fitted


def write(fitted):
    text = json.dumps(fitted, separators=(",", ":")).replace("],", "],\n")
    Path(classifier.__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")


def _by_wording(examples):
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
    outcomes = np.tile(_outcomes(examples), (2, 1))
    known = sorted({*known, *forms})
    for _ in range(2):  # the second time, with only the features that counted
        given = _matrix([*whole, *foreign], known)
        weights, fitted = _softmax(given, outcomes), known
        counted = np.abs(weights).max(axis=1) * np.sqrt(given.sum(axis=0))
        known = sorted(known[at] for at in np.argsort(-counted)[:KEPT])
    return _table(fitted, weights)


def _by_meaning(examples, embed):
    """Two tables: for a sentence's form, and for each dimension of its vector."""
    forms = [features(masked(tokens_of(text)), len(text)) for text in examples]
    uses = Counter(one for some in forms for one in some)
    known = sorted(one for one, count in uses.items() if count >= 2 * FEWEST_USES)
    vectors = embed(list(examples))
    given = np.column_stack([_matrix(forms, known), VECTOR_SCALE * vectors])
    of_form, of_meaning = np.split(_softmax(given, _outcomes(examples), 400), [len(known)])
    return _table(known, of_form), _table(range(vectors.shape[1]), VECTOR_SCALE * of_meaning)


def _outcomes(examples):
    return np.array([[label == name for name in CLASSES] for _, label in examples.values()])


def _table(keys, weights):
    rounded = weights.astype(float).round(2).tolist()
    return {f"{key:08x}": row for key, row in zip(keys, rounded, strict=True)}


def _matrix(examples, known):
    columns = {one: at for at, one in enumerate(known)}
    given = np.zeros((len(examples), len(known)), np.float32)
    for row, some in zip(given, examples, strict=True):
        row[[columns[one] for one in some if one in columns]] = 1
    return given


def _softmax(given, outcomes, rounds=80):
    """By gradient descent with momentum, and a smaller step for a common feature."""
    weights = np.zeros((given.shape[1], len(CLASSES)), np.float32)
    sizes = np.abs(given)
    rate, speed = 1 / (0.2 * sizes.T @ sizes.sum(axis=1) + STIFFNESS)[:, None], 0
    for _ in range(rounds):
        odds = np.exp(given @ (ahead := weights + 0.9 * speed))
        errors = odds / (1 + odds.sum(axis=1, keepdims=True)) - outcomes
        speed = 0.9 * speed - rate * (given.T @ errors + STIFFNESS * ahead)
        weights += speed
    return weights

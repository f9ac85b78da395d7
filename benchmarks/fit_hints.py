"""Fits the model that chooses hints, and measures it with each history held out in turn.

    python benchmarks/fit_hints.py HISTORY... [--write]

It plays each history past the product's own index and signals, in this process and with no
briefing, so its figures are lower than those of `hints.py`. Two regressions are fitted for each
trigger: which sentences a history's labels say were needed, and which ones a model, shown the
prompt and the sentence, judged useful (`hint_verdicts.tsv`, which holds hashes and no text).
`--classifier` first fits the classifier of sentences again, whose answers are among the signals.
"""

import argparse
import json
import pickle
import re
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import sentence_classifier
from harness.histories import History, holds, word_runs

import quoth
from quoth.access.context import open_context
from quoth.hosts.claude_code.hook import DIALECT
from quoth.ledger.exchanges import exchanges
from quoth.ledger.store import turns as stored_turns
from quoth.recall import profiles
from quoth.recall.hints import classifier, digests, model
from quoth.recall.hints.choose import FRAME, choose
from quoth.recall.hints.digests import digest
from quoth.recall.hints.embedding import sentence_embedder
from quoth.recall.hints.index import HintIndex
from quoth.recall.hints.limits import AFTER_PROMPT, AT_PROMPT, AT_TOOL
from quoth.recall.hints.pastes import Pastes
from quoth.recall.hints.sentences import USER, quotable
from quoth.recall.hints.signals import Situation, signals

VERDICTS = Path(__file__).with_name("hint_verdicts.tsv")
# The mean number of characters to spend at a prompt, and at the tools after a quiet one.
BUDGETS = {False: 205, True: 230}
GRADES = (1, 0.6, 0, 0)  # of the verdicts' columns
BRIEFED = 0.6  # the weight of a moment that goes on from recent work, which a briefing often serves
PRAISED = {False: 0.3, True: 0.12}  # and of what was judged useful, but is in no label
UNLABELLED = 0.2  # most such prompts need nothing, but the labels miss some that do
STIFFNESS = {"needed": 20, "useful": 100}
MATCHES = ("prompt ", "session ", "steps ", "output ", "meaning", "topic")
SAMPLED = {False: 0.15, True: 0.04}  # of the candidates that were not needed


@dataclass
class Event:
    """A prompt or a tool call, with its candidates."""

    prompt: object
    step: int | None
    rows: np.ndarray
    names: tuple
    values: np.ndarray
    label: str  # `moment`, `quiet` or none
    needed: set
    chosen: list = field(default_factory=list)

    @property
    def at_tool(self):
        return self.step is not None

    @property
    def signals(self):
        return dict(zip(self.names, self.values.astype(np.float32), strict=True))


@dataclass
class Played:
    history: History
    index: HintIndex
    texts: list
    ids: list  # of each sentence, as the labels name it
    events: list


def read(history, profile):
    """Each session's turns, and the embedder."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text("worker.enabled = false", encoding="utf-8")
        with quoth.open(home, home=home) as memory:
            memory.ingest(history.folder / "sessions", project=home)
        with open_context("python", home=home, project=home) as ctx:
            view = ctx.searchable
            by_session = {s: stored_turns.session_turns(ctx.db, view, s) for s in history.sessions}
            embedder = sentence_embedder(ctx, profiles.chosen(ctx, profile))
    return by_session, embedder and embedder._replace(embed=remembering(embedder.embed))


def sentences_of(history):
    for cut in map(exchanges, read(history, profiles.OFF)[0].values()):
        pastes = Pastes(cut)
        for sentence in (one for exchange in cut for one in quotable(exchange, pastes)):
            yield history.name, sentence.role == USER, sentence.text


def play(history, profile):
    by_session, embedder = read(history, profile)
    waiting = []
    for cut in map(exchanges, by_session.values()):
        pastes = Pastes(cut)
        waiting += [digest(exchange, pastes, embedder) for exchange in cut]
    waiting.sort(key=lambda one: -one.time)
    turns = {turn.seq: turn for some in by_session.values() for turn in some}
    played, runs = Played(history, HintIndex(), [], [], []), []
    for prompt in history.prompts:
        new = {}
        while waiting and waiting[-1].time < prompt.time:
            new[len(waiting)] = one = waiting.pop()
            for seq, start, end, _ in one.sentences:
                played.texts.append(turns[seq].text[start:end])
                played.ids.append(sentence_classifier.id_of(played.texts[-1]))
                runs.append(word_runs(played.texts[-1]))
        played.index.add(new)
        own = [turn for turn in by_session[prompt.session] if turn.time < prompt.time - 0.01]
        branches = [history.branch(prompt.session), *(turn.data.get("branch") for turn in own)]
        now = Situation(
            prompt.session, prompt.text, embedder, exchanges(own), [*filter(None, branches)][-1]
        )
        played.events += events_at(prompt, now, played, runs)
    return played


def remembering(embed):
    known = cache(lambda text: embed([text])[0])
    return lambda texts: np.array([known(text) for text in texts])


def events_at(prompt, now, played, runs):
    history = played.history
    moment = history.moments.get(prompt.id)
    label = "moment" if moment else "quiet" if prompt.id in history.quiet else ""
    points = [word_runs(point) for point in moment["points"]] if moment else []
    needed = {row for point in points for row, own in enumerate(runs) if holds(own, point)}

    def event(step):
        rows, found = signals(played.index, now)
        found = dict(sorted(found.items()))
        values = np.array(list(found.values()), np.float16)
        return Event(prompt, step, rows, tuple(found), values, label, needed)

    yield event(None)
    for number, call in enumerate(prompt.calls):
        payload = {"hook_event_name": "PostToolUse", "cwd": "/", "tool_response": call.output}
        step = DIALECT.read({**payload, "tool_name": call.tool, "tool_input": call.given})
        if step.action != "other":
            output = step.output if step.action == "shell" else ""
            now.add_step(
                step.action, f"{step.command}\n{step.topic}", step.paths, output, call.failed
            )
            yield event(number)


def regression(names, values, outcomes, weights, stiffness, rising=()):
    """By Newton's method, with each standardised signal's weight pulled towards zero.

    The `rising` signals never count against a sentence. Left free, signals that go together
    take large opposite weights, which fail on a history unlike these.
    """
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-3
    given = np.column_stack([(values - mean) / spread, np.ones(len(values), np.float32)])
    pull = np.append(np.full(len(names), stiffness), 1e-3)
    least = np.array([0 if name in rising else -np.inf for name in (*names, "bias")])
    share = np.average(outcomes, weights=weights)
    fitted = np.append(np.zeros(len(names)), np.log(share / (1 - share)))
    for _ in range(12):
        chance = 1 / (1 + np.exp(-(given @ fitted.astype(np.float32)).clip(-30, 30)))
        slope = given.T @ (weights * (chance - outcomes)) + pull * fitted
        curve = (given.T * (weights * chance * (1 - chance)).astype(np.float32)) @ given
        curve, step, free = curve + np.diag(pull), np.zeros(len(fitted)), slope < np.inf
        while True:
            step[free] = np.linalg.solve(curve[np.ix_(free, free)], slope[free])
            if not (stuck := free & (fitted <= least) & (step > 0)).any():
                break
            free &= ~stuck
            step[stuck] = 0
        fitted = np.maximum(fitted - step / max(1, np.linalg.norm(step) * 2), least)
    scaled = fitted[:-1] / spread
    return {
        "bias": round(float(fitted[-1] - scaled @ mean), 4),
        "weights": {name: round(float(w), 4) for name, w in zip(names, scaled, strict=True)},
    }


def usable(played, at_tool):
    """Events with every signal: the first few of a history have no candidates, or no vectors."""
    events = [event for event in played.events if event.at_tool == at_tool]
    return [event for event in events if len(event.names) == len(events[-1].names)]


@cache
def verdicts():
    """By prompt and step, each judged sentence's use, from 0 to 1."""
    found = {}
    for line in VERDICTS.read_text(encoding="utf-8").splitlines()[1:]:
        prompt, step, *columns = line.split("\t")
        graded = zip(columns, GRADES, strict=True)
        found[prompt, int(step) if step else None] = {
            id: grade for ids, grade in graded for id in ids.split()
        }
    return found


def grades(played, event):
    """Of an event's candidates; NaN for one that was not judged."""
    if not (judged := verdicts().get((event.prompt.id, event.step))):
        return np.full(len(event.rows), np.nan)
    return np.array([judged.get(played.ids[row], np.nan) for row in event.rows.tolist()])


def rising(names):
    return [n for n in names if n.startswith(MATCHES) and not n.endswith((" now", " taken"))]


def fit_needed(histories, at_tool):
    random, parts = np.random.default_rng(0), []
    for played in histories:
        events, exchange_of = usable(played, at_tool), played.index.exchange_of
        steps, names = Counter(event.prompt.id for event in events), events[-1].names
        for event in events:
            needed = np.isin(event.rows, list(event.needed))
            praised = (grades(played, event) == 1) & ~needed
            share = SAMPLED[at_tool] * (1 if event.label else UNLABELLED)
            # The rest of a needed exchange may be as good as the labelled sentence.
            others = ~np.isin(exchange_of[event.rows], exchange_of[list(event.needed)])
            kept = needed | praised | others & (random.random(len(needed)) < share)
            kind = played.history.moments.get(event.prompt.id, {}).get("kind")
            each = (BRIEFED if kind == "continuation" else 1) / max(needed.sum(), 1) ** 0.5
            weights = np.where(needed, each, 1 / SAMPLED[at_tool]) / steps[event.prompt.id]
            weights[praised] = PRAISED[at_tool] / max(praised.sum(), 1) ** 0.5
            values = event.values[:, kept].T.astype(np.float32)
            parts.append((values, (needed | praised)[kept], weights[kept]))
    given = map(np.concatenate, zip(*parts, strict=True))
    return regression(names, *given, STIFFNESS["needed"], rising(names))


def fit_useful(histories, at_tool):
    """Verdicts at a prompt also teach the tools' regression, and the other way round."""
    names, parts = usable(histories[0], at_tool)[-1].names, []
    for played in histories:
        for event in (*usable(played, False), *usable(played, True)):
            if (judged := ~np.isnan(graded := grades(played, event))).any():
                found, absent = event.signals, np.full(len(graded), np.nan, np.float32)
                is_other = np.full(len(graded), event.at_tool != at_tool, np.float32)
                values = np.column_stack([*(found.get(name, absent) for name in names), is_other])
                parts.append((values[judged], graded[judged], 1 - is_other[judged] / 2))
    values, *rest = map(np.concatenate, zip(*parts, strict=True))
    values = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    fitted = regression((*names, "other"), values, *rest, STIFFNESS["useful"], rising(names))
    del fitted["weights"]["other"]
    return fitted


def fit(histories):
    """A judge for prompts and one for tools, with thresholds that keep to the budgets."""
    judges = {
        at_tool: {
            "needed": fit_needed(histories, at_tool),
            "useful": fit_useful(histories, at_tool),
            "threshold": 0.008,
        }
        for at_tool in BUDGETS
    }
    for _ in range(4):
        figures = pooled([simulate(played, judges) for played in histories])
        for at_tool, spent in {False: "at a prompt", True: "at quiet tools"}.items():
            factor = (max(figures[spent], 30) / BUDGETS[at_tool]) ** 0.9
            judges[at_tool]["threshold"] = round(judges[at_tool]["threshold"] * factor, 6)
    return judges


def simulate(played, judges):
    """Each figure's values: one for each prompt, or for each labelled one."""
    shown, spent, history = defaultdict(list), Counter(), played.history
    helped = dict.fromkeys(history.moments, False)
    for event in sorted((*usable(played, False), *usable(played, True)), key=in_turn):
        id, seen = event.prompt.id, shown[event.prompt.session]
        room = min(AT_TOOL, AFTER_PROMPT - spent[id, True]) if event.at_tool else AT_PROMPT
        event.chosen = []
        if room > FRAME:
            event.chosen = choose(
                *(played.index, event.rows, model.worth(judges[event.at_tool], event.signals)),
                shown=seen,
                room=room,
                texts_of=lambda rows: {row: played.texts[row] for row in rows},
            )
        if event.chosen:
            seen += event.chosen
            marks = len(set(played.index.sentences["seq"][event.chosen]))
            text = sum(len(played.texts[row]) + 3 for row in event.chosen)
            spent[id, event.at_tool] += FRAME + 35 * marks + text
        if event.label == "moment":
            helped[id] = not event.needed.isdisjoint(seen)
    return {
        "helped": list(helped.values()),
        "silent": [not spent[id, False] for id in history.quiet],
        "at a prompt": [spent[prompt.id, False] for prompt in history.prompts],
        "at quiet tools": [spent[id, True] for id in history.quiet],
    }


def in_turn(event):
    return event.prompt.time, event.prompt.id, event.step if event.at_tool else -1


def pooled(results):
    return {name: np.mean([v for one in results for v in one[name]]) for name in results[0]}


def held_out(histories):
    """Each history's results under the judges that were fitted on the others."""
    results = {}
    for played in histories:
        judges = fit([other for other in histories if other is not played])
        results[played.history.name] = simulate(played, judges)
    return results


@contextmanager
def without_english():
    """The histories are in English. The judges for other languages must not rely on its wording."""
    tokens_of, worded = classifier.tokens_of, digests._MARKED.keys() - {"report"}
    with (
        patch.object(classifier, "tokens_of", lambda text: classifier.masked(tokens_of(text))),
        patch.dict(digests._MARKED, dict.fromkeys(worded, re.compile("(?!)"))),
    ):
        yield


def cached_play(folder, judge, kept):
    path = kept and Path(kept, f"{folder.name}-{judge}.pickle")
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    with nullcontext() if judge in ("default", model.KEYWORDS) else without_english():
        played = play(History(folder), judge if judge in profiles.BUILT_IN else profiles.OFF)
    if path:
        path.write_bytes(pickle.dumps(played))
    return played


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("histories", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="fit on all, and replace model.json")
    parser.add_argument("--keep", metavar="DIR", help="keep the signals there, and use them again")
    parser.add_argument("--classifier", action="store_true", help="replace classifier.json first")
    args, fitted = parser.parse_args(), {}
    if args.classifier:
        sentences = [one for folder in args.histories for one in sentences_of(History(folder))]
        embedder = read(History(args.histories[0]), "multilingual")[1]
        sentence_classifier.write(sentence_classifier.fit(sentences, embedder.embed))
    for profile in (*profiles.BUILT_IN, model.KEYWORDS, model.FOREIGN_KEYWORDS):
        histories = [cached_play(folder, profile, args.keep) for folder in args.histories]
        if args.write:
            fitted |= {model.name_of(at, profile): one for at, one in fit(histories).items()}
            continue
        results = held_out(histories)
        print(f"With the profile `{profile}`")
        for name, some in {**{n: [r] for n, r in results.items()}, "all": results.values()}.items():
            print(f"  {name:20}", *(f"{k} {v:.3f}," for k, v in pooled(list(some)).items()))
    if args.write:
        target = Path(model.__file__).with_suffix(".json")
        target.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

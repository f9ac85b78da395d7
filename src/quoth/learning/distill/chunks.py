"""What a model is shown of a session: an excerpt of each exchange, in chunks of one call each."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from quoth.access.context import Context
from quoth.access.other_projects import own_view
from quoth.capture.checkpoint.excerpts import ERRAND, REMARK, REQUEST, weight
from quoth.hosts.transcripts.authorship import own_spans, pasted_parts
from quoth.learning.distill.queue import distilled_to
from quoth.ledger.exchanges import Exchange, exchanges
from quoth.ledger.records import Turn
from quoth.ledger.redaction import redact
from quoth.ledger.store import turns as stored_turns
from quoth.ledger.text import sentences

GAP = " … "

# The bytes that each part of an exchange may take.
_TYPED = 3000
_PASTE = 160
_SHORT_PASTE = 400  # is shown whole
_CONCLUSION = 620
_OPTIONS = 1400  # of a conclusion that the user answered with a choice
_OPTION, _CHOSEN_OPTION = 100, 300  # beside the conclusion, if it left them out
_AFTER_ERRAND = 400
_ALONG_THE_WAY = 350
_ASIDES = {"plan": 900, "memory": 700, "summary": 900, "recap": 250}
_QUESTION = 500
_ERROR = 160
_CODE = 200
_ERRORS, _FILES = 2, 4
_SHORT_ANSWER = 100
_OPTION_START = 25  # characters by which an option is known
_SCANNED = 20_000  # characters of one message

# These only rank sentences, so a session in another language is read by position alone.
_FINDING = re.compile(
    r"(?i)root cause|\b(?:the|real|actual) (?:issue|problem|bug|cause|culprit|catch|reason|fix)\b"
    r"|turns out|I was wrong|caused by|gotcha|work-?around|silently|on purpose|deliberate"
    r"|intentional|(?:n't|not) support|\bstale\b|\bexpects\b|fail(?:s|ed|ing)? (?:because|when|if)"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|so that|otherwise|instead|rather than|recommend\w*|trade-?offs?"
    r"|choo?se|decid\w+|skip\w*|must|never|always|only|cannot|\w+n't|requires?|needs?|but|why"
    r"|note|caveat)\b"
)
_PROGRESS = re.compile(
    r"(?i)^\W*(?:(?:now,? )?(?:let me|let's|I'll)|want me to|(?:would|do) you (?:like|want)|shall I"
    r"|here(?:'s| is| are)|done|perfect|great|committed|pushed)\b"
    r"|\b(?:tests?|checks?) (?:all )?pass"
)
_FENCED = re.compile(r"(?s)```.*?```")
_OFFERED = re.compile(
    r"(?im)^[^\w\n|]*(?P<named>(?:option|approach|path) )?\(?(?P<label>[A-E1-5])"
    r"(?:[).:*]| [—–-]) ?\D.*"
)
_PICKED = re.compile(
    r"(?i)(?:^\W*|\b(?:option|approach|path|with|do) ?#?)([B-E1-5]|(?-i:A)|a(?=\W*$))"
    r"(?![\w'’]|\.\d)"
)

CHUNK_BYTES = 24_000


# What a model is shown of one exchange: the user's words and the agent's conclusions.


@dataclass
class Excerpt:
    lines: list[str] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)  # those that the lines are from
    is_worth_asking: bool = False

    def add(self, label: str, text: str, *turns: Turn) -> None:
        if text.strip():
            # Again, since a turn may have been stored before quoth knew of some kind of secret.
            self.lines.append(f"[{label}] {redact(text.strip())}")
            self.turns += turns


def is_an_answer(exchange: Exchange) -> bool:
    """Whether its prompt, such as "B" or "yes", needs the reply before it."""
    return bool(exchange.prompt and len(exchange.prompt.text) <= _SHORT_ANSWER)


def excerpt(exchange: Exchange, following: Exchange | None, seen: set[str]) -> Excerpt:
    """What is in `seen` was shown before and is left out. What is shown here is added to it."""
    shown = Excerpt()
    own = [turn for turn in exchange.turns if "subagent" not in turn.meta]
    changed = [step for step in exchange.steps if step.data.get("changed")]
    for turn in own:
        if turn.data.get("answer") == "chosen":
            shown.add("user chose", turn.text, turn)
            shown.is_worth_asking = True
        elif turn.kind == "user" and (exchange.replies or not re.fullmatch(r"/\S+", turn.text)):
            _add_message(shown, turn, seen)
        elif turn.data.get("plan"):
            shown.add("plan", _best_sentences(turn.text, _ASIDES["plan"], seen), turn)
        elif turn is exchange.prompt and turn.kind == "program":  # of a run with no person in it
            shown.add("program", _ends(turn.text, _SHORT_PASTE), turn)
    said = _agents_words(exchange, following, seen, bool(changed))
    if any(
        _FINDING.search(text) or turn.data.get("aside") == "memory" for turn, text in said.items()
    ):
        shown.is_worth_asking = True
        _add_errors(shown, own, seen)
    for turn in filter(said.__contains__, own):
        label = f"agent's {turn.data['aside']}" if "aside" in turn.data else "agent"
        refused = ", turned down" if turn.data.get("approved") is False else ""
        shown.add(label + refused, said[turn], turn)
    if following and following.prompt and exchange.replies:
        _add_options(shown, exchange.replies[-2:], following.prompt.text)
    paths = [path for step in changed for path in step.data["changed"] if path not in seen]
    paths = [path for path in dict.fromkeys(paths) if not os.path.isabs(path)][:_FILES]
    seen.update(paths)
    shown.add("edited", " ".join(paths))
    shown.turns += changed  # also where no path is new: they show that the prompt was acted on
    return shown


def _agents_words(
    exchange: Exchange, following: Exchange | None, seen: set[str], changed: bool
) -> dict[Turn, str]:
    """Its conclusion, what it asked, what it found on the way, and what it wrote for the host."""
    chosen = following.turns[0].text if following else ""
    said = {t: _question(t.text, chosen) for t in exchange.replies if t.data.get("question")}
    replies = [turn for turn in exchange.replies if turn not in said]
    if replies:
        # The very last message is often only a line that follows the real one.
        conclusion = max(replies[-2:][::-1], key=lambda turn: len(turn.text))
        room = _room(exchange, following, conclusion, changed)
        said[conclusion] = _best_sentences(conclusion.text, room, seen)
    left = _ALONG_THE_WAY
    # The latest first, since a first diagnosis is often overturned.
    for turn in reversed([reply for reply in replies if reply not in said]):
        said[turn] = _best_sentences(turn.text, left, seen, only_findings=True)
        left -= len(said[turn].encode())
    # Of each sort only the latest, which takes the place of those before. Each note stands alone.
    asides = {t.id if t.data["aside"] == "memory" else t.data["aside"]: t for t in exchange.asides}
    for turn in list(asides.values())[-len(_ASIDES) :]:
        if turn.data["aside"] != "recap" or not following:
            said[turn] = _best_sentences(turn.text, _ASIDES.get(turn.data["aside"], 0), seen)
    return said


def _question(text: str, chosen: str) -> str:
    """With its options, of which only those that were chosen keep their descriptions."""
    question, *options = text.split("\n")
    labels = {option: option.partition(": ")[0] for option in options}
    kept = (option if label[2:] in chosen else label for option, label in labels.items())
    return _ends(" ".join([question, *kept]), _QUESTION)


def _add_message(shown: Excerpt, turn: Turn, seen: set[str]) -> None:
    spans = own_spans(turn)
    typed = GAP.join(turn.text[start:end].strip() for start, end in spans)
    if len(typed) > _SHORT_ANSWER and typed in seen:
        typed = _ends(typed, _SHORT_ANSWER)
    seen.add(typed)
    shown.add("user", _ends(typed, _TYPED), turn)
    shown.is_worth_asking |= weight(typed) >= (REQUEST if turn.data.get("slash") else REMARK)
    paste = " ".join(max(pasted_parts(turn.text, spans), key=len).split())
    shown.add("pasted", _ends(paste, _PASTE if len(paste) > _SHORT_PASTE else _SHORT_PASTE), turn)


def _add_options(shown: Excerpt, replies: Sequence[Turn], answer: str) -> None:
    """The options that an answer such as "b" or "do 2" chose from, where they are not yet shown."""
    picked = _PICKED.search(answer[:_SHORT_ANSWER])
    if not picked:
        return
    label = picked[1].upper()
    for reply in reversed(replies):
        found = _OFFERED.finditer(_FENCED.sub("", reply.text[-_SCANNED:]))
        offered = [each for each in found if each["label"].isdigit() == label.isdigit()]
        # Of several lists it is the one that calls them options, or else the last.
        named = [each for each in offered if each["named"]]
        options = {each["label"].upper(): " ".join(each[0].split()) for each in named or offered}
        if label in options:
            before = " ".join(shown.lines)
            missing = (
                _ends(line, _CHOSEN_OPTION if name == label else _OPTION)
                for name, line in options.items()
                if line.lstrip("-#* ")[:_OPTION_START] not in before
            )
            shown.add("agent's options", GAP.join(missing), reply)
            return


def _add_errors(shown: Excerpt, turns: Sequence[Turn], seen: set[str]) -> None:
    errors = {
        _ends(" ".join(t.data["error"].split()), _ERROR): t
        for t in turns
        if {"error", "command"} <= t.data.keys()
    }
    for error in [error for error in errors if error not in seen][-_ERRORS:]:
        seen.add(error)
        shown.add("error", error, errors[error])


def _room(exchange: Exchange, following: Exchange | None, conclusion: Turn, changed: bool) -> int:
    offers_options = re.search(r"(?im)^\W*(?:option )?(?:[B2])[).:*]", conclusion.text)
    if following and is_an_answer(following) and offers_options and "?" in conclusion.text[-300:]:
        return _OPTIONS
    is_errand = exchange.prompt and weight(exchange.prompt.text) == ERRAND and not changed
    return _AFTER_ERRAND if is_errand else _CONCLUSION


def _best_sentences(text: str, room: int, seen: set[str], *, only_findings: bool = False) -> str:
    """Whole sentences and short blocks of code, in order, with GAP where some are left out."""
    if only_findings and not _FINDING.search(text):
        return ""
    text = text if len(text) <= _SCANNED else f"{text[: _SCANNED // 2]}\n\n{text[-_SCANNED // 2 :]}"
    code = [block.span() for block in _FENCED.finditer(text) if len(block[0]) <= _CODE]
    spans = [(_with_number(text, start), end) for start, end in sorted(sentences(text) + code)]
    pieces = [" ".join(text[start:end].split()) for start, end in spans]
    scores, chosen = _scores(pieces), []
    for at in sorted(range(len(pieces)), key=lambda at: -scores[at]):
        piece, size = pieces[at], len(pieces[at].encode()) + 1
        explains = any(map(_FINDING.search, pieces[max(at - 1, 0) : at + 1]))
        is_wanted = scores[at] > 0 and (explains or not only_findings)
        if is_wanted and size <= room and piece not in seen:
            chosen.append(at)
            seen.add(piece)
            room -= size
    joined = ""
    for at in sorted(chosen):
        on_new_line = "\n" in text[spans[at - 1][1] : spans[at][0]]
        joined += (GAP if at - 1 not in chosen else "\n " if on_new_line else " ") + pieces[at]
    return joined.removeprefix(GAP)


def _with_number(text: str, start: int) -> int:
    """Where a sentence starts with its number in a list, which the user may answer with."""
    number = re.search(r"(?m)^\d{1,2}[.)] +\Z", text[max(start - 6, 0) : start])
    return start - len(number[0]) if number else start


def _scores(pieces: Sequence[str]) -> list[float]:
    """A reply opens with its answer and ends with its advice, and a cause follows its mention."""
    scores, follows_finding = [], False
    for at, piece in enumerate(pieces):
        is_finding = bool(_FINDING.search(piece))
        score = 0.5 + max(3 - 0.5 * at, 1.5 - 0.5 * (len(pieces) - 1 - at), 0)
        score += 2 * is_finding + follows_finding + min(len(_REASON.findall(piece)), 2) * 0.6
        if piece.startswith(("|", "#")) or len(piece) < 25:
            score -= 1
        is_empty = not re.search(r"\w", piece)
        is_progress = _PROGRESS.search(piece) and len(piece) < (80 if is_finding else 120)
        scores.append(0 if is_empty or is_progress else score)
        follows_finding = is_finding
    return scores


def _ends(text: str, room: int) -> str:
    whole = redact(text).encode()  # before the cut, which could leave half of a secret
    if len(whole) > room:
        whole = whole[: room * 2 // 3] + GAP.encode() + whole[len(whole) - room // 3 :]
    return whole.decode("utf-8", "ignore")


# A session's unread turns in chunks of whole exchanges, each of which is one call to a model.


@dataclass
class Chunk:
    parts: list[tuple[Exchange, Excerpt]] = field(default_factory=list)
    is_last: bool = False

    @property
    def turns(self) -> list[Turn]:
        """The turns that the model is shown, in whole or in part."""
        return list({turn.id: turn for _, shown in self.parts for turn in shown.turns}.values())

    @property
    def last_seq(self) -> int:
        """Of every turn that it covers. One that was stored late lies beyond the next chunks."""
        covered = [turn for exchange, _ in self.parts for turn in exchange.turns]
        in_place = [turn for turn in covered if self.is_last or "late" not in turn.meta]
        return max(turn.seq for turn in in_place or covered)

    @property
    def text(self) -> str:
        return "\n".join(line for _, shown in self.parts for line in shown.lines)

    @property
    def is_worth_asking(self) -> bool:
        return any(shown.is_worth_asking for _, shown in self.parts)


def own_turns(ctx: Context, session: str, after: int = 0) -> list[Turn]:
    found = stored_turns.session_turns(ctx.db, own_view(ctx, ctx.searchable), session, after=after)
    return [turn for turn in found if ctx.owns(turn.audience)]


def unread(ctx: Context, session: str, room: int = CHUNK_BYTES) -> Iterator[Chunk]:
    return chunks(own_turns(ctx, session, distilled_to(ctx, session)), room)


def chunks(turns: Iterable[Turn], room: int = CHUNK_BYTES) -> Iterator[Chunk]:
    """The turns in chunks, each of up to `room` bytes or else of a single exchange."""
    every = exchanges(turns)
    chunk, seen, size, at = Chunk(), set[str](), 0, 0
    pairs = list(zip_longest(every, every[1:]))
    while at < len(pairs):
        exchange, following = pairs[at]
        shown = excerpt(exchange, following, seen)
        size += sum(len(line.encode()) + 1 for line in shown.lines)
        if size <= room or not chunk.parts:
            chunk.parts.append((exchange, shown))
            at += 1
            continue
        if is_an_answer(exchange) and len(chunk.parts) > 1:  # it stays with its question
            chunk.parts.pop()
            at -= 1
        yield chunk
        chunk, seen, size = Chunk(), set(), 0
    if chunk.parts:
        chunk.is_last = True
        yield chunk

"""Messages that hosts keep outside the dialogue: questions, answers, plans, recaps and rewinds."""

from __future__ import annotations

from quoth.hosts.transcripts.reader import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from quoth.hosts.transcripts.reader import Position, Row
    from quoth.ledger.payloads import Aside, Data


def suffixed(position: Position, suffix: str) -> Position:
    """The position of a further message from the same row."""
    return {"id": position["id"] and f"{position['id']}.{suffix}", "time": position["time"]}


def question_and_answer(
    question: Row, answers: Iterable[str], position: Position, speaker: str = "user"
) -> Iterator[Message]:
    """The agent's question with its options, then what was chosen, then what was typed.

    `question` has `question`, and may have `options`, each with `label` and `description`.
    An answer that is no option's label was typed. `speaker` is who answered.
    """
    options = [option for option in question.get("options") or () if isinstance(option, dict)]
    labels = [str(option.get("label", "")) for option in options]
    lines = [str(question.get("question", ""))]
    for label, option in zip(labels, options, strict=True):
        lines.append(f"- {label}: {option.get('description') or ''}".removesuffix(": "))
    yield Message("assistant", "\n".join(lines), data={"question": True}, **position)
    chosen: list[str] = []
    typed: list[str] = []
    for answer in answers:
        picked, rest = _leading_labels(answer.strip(), labels, _allows_several(question))
        chosen += picked
        if rest and rest not in typed:
            typed.append(rest)
    if chosen:
        text = ", ".join(chosen)
        yield Message(speaker, text, data={"answer": "chosen"}, **suffixed(position, "chosen"))
    if typed:
        text = "\n\n".join(typed)
        yield Message(speaker, text, data={"answer": "typed"}, **suffixed(position, "typed"))


def _allows_several(question: Row) -> bool:
    return bool(question.get("multiSelect") or question.get("multiple"))


def _leading_labels(answer: str, labels: list[str], several: bool) -> tuple[list[str], str]:
    """Hosts join several choices with commas, and put any typed words last."""
    if not several:
        return ([answer], "") if answer in labels else ([], answer)
    picked = []
    longest_first = sorted(filter(None, labels), key=len, reverse=True)
    while label := next((x for x in longest_first if f"{answer}, ".startswith(f"{x}, ")), ""):
        picked.append(label)
        answer = answer[len(label) + 2 :]
    return picked, answer


def aside(kind: Aside, text: str, position: Position, *, approved: bool | None = None) -> Message:
    """What the agent wrote that is not its reply. `approved` is None if the host does not say."""
    data: Data = {"aside": kind}
    if approved is not None:
        data["approved"] = approved
    return Message("assistant", text, data=data, **position)


def rewind(since: float, until: float) -> Message:
    """Says that the user took back the session's messages from `since` to just before `until`."""
    message = Message("program", "", time=until)
    message.rewinds = (since, until)
    return message


def restore(since: float, until: float) -> Message:
    """Says that the messages of such a stretch stand again, if they were taken back."""
    message = rewind(since, until)
    message.restores = True
    return message

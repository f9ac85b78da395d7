"""The shapes of what records hold in `meta` and `data`: the ledger's schema beyond its tables.

Import this under `TYPE_CHECKING` only, so that hooks do not pay for `typing`. A field that code
reads from a memory or an event is also checked on arrival, in `sharing.sync.validation`.
"""

from typing import Literal, NotRequired, TypedDict

Span = list[int]  # the start and end of some characters in a turn


class Evidence(TypedDict):
    """A quote. It stands without its turn, so that a memory can travel alone."""

    quote: str
    speaker: str
    machine: NotRequired[str]  # the one that checked it
    turn: NotRequired[str]
    span: NotRequired[Span]


class Anchor(TypedDict):
    id: str
    path: str
    fingerprint: str | None
    content: NotRequired[str | None]  # a digest of the whole file, to follow it when it moves
    symbol: NotRequired[str | None]
    commit: NotRequired[str | None]


class AnchorState(TypedDict, total=False):
    """What a recheck found of an anchor. It is never stored in a record."""

    path: str
    symbol: str | None
    commit: str | None
    state: str
    changed_by: str


class FileFact(TypedDict, total=False):
    """That a file has a `line`, or a `value` at a `key`."""

    path: str
    line: str
    key: str
    value: str


class RuleCheck(TypedDict, total=False):
    """The calls that a rule stops, as patterns."""

    commands: list[str]
    paths: list[str]
    ask: bool  # the user is asked, where otherwise the call is refused


class Said(TypedDict, total=False):
    """An excerpt of a turn in a checkpoint."""

    text: str
    speaker: str
    turn: str
    time: float
    ending: str  # the question that the agent ended on
    pasted: bool
    weighty: bool  # a request that can be understood alone
    led_to_changes: bool


class Commit(TypedDict):
    text: str  # `HASH subject`
    turn: str


class TestRun(TypedDict):
    outcome: str
    text: str  # the command
    turn: str
    stale: NotRequired[bool]  # files changed since


class OpenTask(TypedDict):
    text: str
    id: str  # of its memory
    turn: str
    time: float


class RecapData(TypedDict, total=False):
    """What a session came to."""

    host: str | None
    started: float
    ended: float
    branch: str | None
    attended: bool  # a person took part
    asked: list[Said]  # the first request, and the latest few that led to changes
    last: Said  # the user's last message that was more than thanks, a yes or "commit it"
    closing: Said  # the agent's last word
    answer: Said  # its word before an errand such as "commit it"
    changed: dict[str, str]  # the latest files written, each with its turn
    more_changed: bool
    commits: list[Commit]
    tests: TestRun
    tasks: dict[str, OpenTask]
    cut_off: bool  # it ended before the agent had answered
    # Where the conversation stood, for the next checkpoint to go on from.
    idle_talk: bool
    instructed: bool
    questioned: bool
    under_way: bool  # the agent has taken a step since `last`


class TaskItem(TypedDict):
    key: str | None
    text: str
    open: bool


class TaskChange(TypedDict):
    """A change to the agent's task list."""

    items: list[TaskItem]
    whole: bool  # the items are the whole list


class ToolStep(TypedDict, total=False):
    tool: str  # the host's name for it
    command: str
    path: str  # the file or folder that it was given
    outcome: str  # `ok`, `failed` or `denied`; absent when the transcript does not say
    error: str  # the telling part of a failure's output
    complained: bool  # it exited with 0, after a pipe or the like, but its output ends in errors
    changed: list[str]  # the files it wrote; those in the project are relative to its root
    commits: list[str]  # `HASH subject` for each one it made
    tests: str  # `passed` or `failed`, when it ran tests and the output shows which
    tasks: TaskChange


# `summary` is that of a compaction, and `memory` a note to the host's own memory.
Aside = Literal["plan", "recap", "summary", "memory"]


class Message(TypedDict, total=False):
    name: str  # who spoke, in a chat
    slash: bool  # a slash command
    plan: bool  # a program's prompt that hands a plan to the agent
    question: bool  # the agent asks, through the host's dialog; its options follow the first line
    answer: Literal["chosen", "typed"]  # to that. A chosen option is in the agent's wording.
    aside: Aside  # the agent wrote it, but not as its reply
    approved: bool  # of a plan, or of the answer to one; absent when the host does not say
    notice: bool  # the host's own words
    interrupted: bool


class CommitData(TypedDict, total=False):
    """Of a commit read from git. Its author is in `name`, and what it changed in `files`."""

    hash: str
    parents: list[str]


class Cues(TypedDict, total=False):
    """When a lesson matters. Its files and symbols are its anchors."""

    always: bool
    chores: list[str]  # `commit`, `push`, `pull request` or `release`
    errors: list[str]  # a telling line of each
    subjects: list[str]


class Statement(TypedDict, total=False):
    evidence: list[Evidence]
    anchors: list[Anchor]
    fact: FileFact
    check: RuleCheck
    cues: Cues
    recap: RecapData
    tags: list[str]
    label: str  # of a core block
    reason: str  # of a proposal
    holding: list[AnchorState | FileFact]  # the grounds on which a memory was reopened


class Experience(TypedDict, total=False):
    signature: str  # the error, without what differs from run to run
    clue: str  # a word of it, to rule most outputs out quickly
    cure: list[str]
    program: str | None  # the one that must give the error, if that names no cause


# `from` is a keyword, so this cannot be a class.
Letter = TypedDict("Letter", {"topic": str, "severity": str, "from": str, "file": str}, total=False)


class Data(ToolStep, Message, CommitData, Statement, Experience, Letter, total=False):
    """The erasable part of a record, beside its text."""

    branch: str | None
    files: list[str]  # that it wrote, was given or speaks of


class Proposal(TypedDict):
    """What a pending memory asks to have done to another."""

    action: str
    target: str
    by: NotRequired[str]


class Place(TypedDict):
    turn: str
    span: Span


class TurnMeta(TypedDict, total=False):
    host: str
    turn: str  # the id that the transcript gave it
    typed: bool  # the transcript confirms that a human typed it
    automated: bool  # a program ran the session
    subagent: str
    late: bool  # a second reading added it, after turns that follow it
    reused: bool  # its id may be another turn's; dropped before it is stored


class MemoryMeta(TypedDict, total=False):
    trust: str
    importance: int
    pending: bool
    shares: list[str]  # the pairs that it reaches once approved
    also_replaces: list[str]
    keeps_pin: bool
    kept_from: str  # the forgotten memory that said the same in another session
    proposes: Proposal
    to: str  # a letter's addressee
    by_code: bool
    checkpoint: str  # `attended` or `run`
    distilled: bool
    imported: str  # the format


class EventMeta(TypedDict, total=False):
    follows: list[str]
    target: str
    by: str  # the successor
    span: Span
    field: str  # of `data`, when a tombstone blanks the span `within` that field's strings
    within: Span
    authored: int  # on a commit's tombstone: its time, by which other machines find it
    said: Place  # where the user said it again
    facts: dict[str, str]


class CommitMeta(TypedDict, total=False):
    recent: bool  # it was among its project's latest when it was read


class Meta(TurnMeta, MemoryMeta, CommitMeta, EventMeta):
    """The part of a record that `forget` leaves, so nothing that someone said may go here."""

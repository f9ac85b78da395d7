"""What is already known, which a model needs so as not to repeat it and to say what has changed."""

from quoth.access.context import Context
from quoth.capture.backends.backend import Question
from quoth.capture.distillation.prompt import question
from quoth.evidence.quotes import words_of
from quoth.memories import blocks
from quoth.model.ids import short
from quoth.model.records import OPEN_WORK, Memory
from quoth.model.terms import STOP_WORDS
from quoth.store import reads

_KINDS = ("decision", "gotcha", "lesson", "fact", "note", "todo", "question", "rule")
_CONSIDERED = 1000
_SHOWN = 15
_EPISODES = 5


class Background:
    def __init__(self, ctx: Context, session: str) -> None:
        view = ctx.view
        found = reads.memories(ctx.db, view, kinds=_KINDS, limit=_CONSIDERED)
        # A file fact answers to its file alone.
        self.memories = {short(memory.id): memory for memory in found if "fact" not in memory.data}
        own = [m for m in reads.session_memories(ctx.db, view, session) if m.status == "live"]
        self.episodes = [m for m in own if m.kind == "experience" and "by_code" in m.meta]
        self.summary = next((memory for memory in own[::-1] if "distilled" in memory.meta), None)
        self.context = blocks.get_block(ctx, blocks.CONTEXT).text if ctx.agent else ""

    def named(self, id: str) -> Memory | None:
        return self.memories.get(short(id.lower()))

    def episode(self, id: str) -> Memory | None:
        """An episode that has no lesson yet. It is given out once."""
        found = next((memory for memory in self.episodes if short(memory.id) == short(id)), None)
        self.episodes = [memory for memory in self.episodes if memory is not found]
        return found

    def question(self, text: str, *, is_last: bool = True) -> Question:
        """About part of a session, with the memories that share the most words with it."""
        words = set(words_of(text)) - STOP_WORDS

        def overlap(memory: Memory) -> float:
            own = set(words_of(memory.text[:500])) - STOP_WORDS
            return len(own & words) / (len(own) + 2) + 0.2 * (memory.kind in OPEN_WORK)

        near = sorted(filter(overlap, self.memories.values()), key=overlap, reverse=True)[:_SHOWN]
        summary = self.summary.text if self.summary else ""
        if not is_last:
            return question(text, near, summary=summary)
        return question(text, near, self.episodes[-_EPISODES:], summary, self.context)

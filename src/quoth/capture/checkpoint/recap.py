"""What a session came to, worked out one turn at a time. It is a checkpoint's `data`."""

from __future__ import annotations

from quoth.capture.checkpoint import excerpts
from quoth.hosts import all_hosts
from quoth.ledger.recaps import outcome_of
from quoth.ledger.records import Event, derive_id
from quoth.ledger.store import memories, writes
from quoth.ledger.text import folded
from quoth.memories.write import draft, note_repeat, store_memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.access.context import Context
    from quoth.ledger.payloads import Commit, OpenTask, RecapData, Said, TestRun
    from quoth.ledger.records import Memory, Turn


_ASKS = 3
_HELD = 100
_NOD = 120
_FILES = 40
_COMMITS = 10
_ASK_ROOM = 400
_CLOSING_ROOM = 480
_SCRATCH = ("/tmp/", "/private/", "/var/folders/")
_HOSTS_OWN = tuple(part for host in all_hosts().values() for part in host.scratch_folders)
# These ask the host for something, not the agent.
_HOUSEKEEPING = frozenset(
    """add-dir agents bashes clear compact config context copy cost doctor effort exit export fast
    help hooks ide login logout mcp memory model permissions plan plugin plugins quit release-notes
    reload-plugins remote-control rename resume rewind sandbox skills stats status statusline tasks
    terminal-setup theme todos upgrade usage vim""".split()  # noqa: SIM905
)

MAX_OPEN = 30
_COMPARED = 200


class Recap:
    def __init__(self, data: RecapData) -> None:
        self.data: RecapData = {"asked": [], "changed": {}, "commits": [], **data}
        self.tasks = Tasks(data.get("tasks", {}))
        # Excerpts are cut once, from whichever turns are still the latest at the end.
        self._whole: dict[str, str] = {}

    def add(self, turn: Turn, instructions: list[str]) -> None:
        data = self.data
        if turn.kind == "tool":
            self._step(turn)
        if "subagent" in turn.meta or "aside" in turn.data:
            return
        data.setdefault("host", turn.meta.get("host"))
        data.setdefault("started", turn.time)
        data["ended"] = max(turn.time, data.get("ended", turn.time))
        data["branch"] = turn.data.get("branch") or data.get("branch")
        if turn.kind == "tool":
            data.update(
                {"idle_talk": False, "cut_off": data.get("cut_off") or "outcome" in turn.data}
            )
            data["under_way"] = "last" in data
            if "tasks" in turn.data:
                self.tasks.add(turn)
        elif turn.kind == "assistant":
            data.update({"cut_off": False, "questioned": "?" in turn.text[-300:]})
            # The answer to a lone instruction counts when it is more than "Noted".
            answers = data.get("instructed") and len(turn.text) > _NOD and not data.get("last")
            if answers or not data.get("idle_talk"):
                data["closing"] = self._pointer(turn, turn.text)
        elif turn.data.get("interrupted"):
            # To stop the answer to "exit" or "thanks" leaves no work undone.
            data["cut_off"] = data.get("cut_off") or not data.get("idle_talk")
        elif turn.data.get("notice"):  # the host's own words ask for nothing
            return
        elif turn.kind == "user" or turn.data.get("plan") or turn.meta.get("automated"):
            self._prompt(turn, instructions)

    def finish(self) -> RecapData | None:
        """The checkpoint's data, or None if nothing happened that is worth one."""
        data = self.data
        for said in self._quoted():
            if "text" not in said:
                whole = self._whole[said["turn"]]
                if said["speaker"] == "assistant":
                    said["text"], said["ending"] = excerpts.closing_of(whole, _CLOSING_ROOM)
                elif said["speaker"] == "plan":
                    said["text"] = (
                        whole.partition("\n")[2].strip().partition("\n")[0].lstrip("# ")[:200]
                    )
                else:
                    said["text"], said["pasted"] = excerpts.request_of(whole, _ASK_ROOM)
        data["tasks"] = self.tasks.open
        worth = data.get("last") or data["changed"] or data["commits"] or data["tasks"]
        return (
            data
            if (worth or ("closing" in data and data.get("instructed"))) and "ended" in data
            else None
        )

    def flags(self) -> RecapData:
        """What to go on from when there is no checkpoint to hold it. None of it was said."""
        return {
            "attended": self.data.get("attended", False),
            "idle_talk": self.data.get("idle_talk", False),
            "instructed": self.data.get("instructed", False),
        }

    def sources(self) -> list[str]:
        data = self.data
        said: list[Said | Commit | OpenTask | TestRun] = [*self._quoted(), *data["commits"]]
        said += data["tasks"].values()
        if "tests" in data:
            said.append(data["tests"])
        todos = [task["id"] for task in data["tasks"].values()]  # forgetting one erases it here too
        return sorted({*(part["turn"] for part in said), *data["changed"].values(), *todos})

    def text(self) -> str:
        data, last = self.data, self.data.get("last")
        asked = data["asked"] + (
            [last] if last and last["turn"] not in [said["turn"] for said in data["asked"]] else []
        )
        lines = [f"Asked: {said['text']}" for said in asked]
        lines += [f"The agent closed with: {data['closing']['text']}"] if "closing" in data else []
        lines += [f"Unfinished: {task['text']}" for task in data["tasks"].values()]
        return "\n".join([*lines, outcome_of(data, _FILES, _COMMITS)])

    def _prompt(self, turn: Turn, instructions: list[str]) -> None:
        data, text = self.data, turn.text
        if turn.data.get("slash") and text.split()[0].lstrip("/") in _HOUSEKEEPING:
            return
        if turn.data.get("answer") == "chosen":  # it asks for nothing new
            data["cut_off"] = True
            return
        for instruction in instructions:  # each is a memory of its own, which can be closed
            text = " … ".join(filter(None, map(str.strip, text.split(instruction))))
        weight = excerpts.weight(text)
        may_reply = data.get("questioned") or weight == excerpts.REMARK
        if may_reply and data.get("last") and excerpts.is_reply(text):
            weight = min(weight, excerpts.ASSENT)
        if data.get("under_way") and data.get("cut_off") and excerpts.steers(turn.text):
            weight = min(weight, excerpts.ASSENT)  # the task is still the one before
        data["attended"] = data.get("attended") or "automated" not in turn.meta
        data["idle_talk"] = weight == excerpts.CHATTER
        data["instructed"] = bool(instructions)
        if data["idle_talk"]:
            return
        data["cut_off"] = True
        if weight > (excerpts.ERRAND if data.get("last") else excerpts.ASSENT):
            data["last"] = self._pointer(turn, text)
            data["under_way"] = False
            data.pop("closing", None)  # it answered something else
            data.pop("answer", None)
            data["last"]["weighty"] = weight == excerpts.REQUEST and excerpts.stands_alone(text)
        elif weight == excerpts.ERRAND and "closing" in data:
            data.setdefault("answer", data["closing"])  # "Pushed." will say little of the work
        if weight == excerpts.REQUEST and not data["asked"]:
            data["asked"] = [data["last"]]

    def _step(self, turn: Turn) -> None:
        data, step = self.data, turn.data
        for path in filter(_is_work, step.get("changed", ())):
            last, asked = data.get("last"), data["asked"]
            if last and asked and last["turn"] == asked[0]["turn"]:
                asked[0]["led_to_changes"] = True
            if last and last["weighty"] and last["turn"] not in [said["turn"] for said in asked]:
                data["asked"] = asked[:1] + [*asked[1:], last][1 - _ASKS :]
            data["changed"].pop(path, None)
            data["changed"][path] = turn.id
            if len(data["changed"]) > _FILES:
                del data["changed"][next(iter(data["changed"]))]
                data["more_changed"] = True
            if "tests" in data and not path.endswith((".md", ".txt", ".rst")):
                data["tests"] = {**data["tests"], "stale": True}
        made: list[Commit] = [
            {"text": commit, "turn": turn.id} for commit in step.get("commits", ())
        ]
        made = [commit for commit in made if commit not in data["commits"]]
        kept = data["commits"][: -1 if made and "--amend" in step["command"] else None]
        data["commits"] = [*kept, *made][-_COMMITS:]
        if "tests" in step and "subagent" not in turn.meta:
            data["tests"] = {"outcome": step["tests"], "text": step["command"], "turn": turn.id}

    def _pointer(self, turn: Turn, text: str) -> Said:
        self._whole[turn.id] = text
        if len(self._whole) > _HELD:
            wanted = {turn.id, *(said["turn"] for said in self._quoted())}
            self._whole = {id: whole for id, whole in self._whole.items() if id in wanted}
        speaker = "plan" if turn.data.get("plan") else turn.kind
        return {"turn": turn.id, "time": turn.time, "speaker": speaker}

    def _quoted(self) -> list[Said]:
        data = self.data
        latest = (data.get("last"), data.get("answer"), data.get("closing"))
        return [*data["asked"], *filter(None, latest)]


def _is_work(path: str) -> bool:
    """Paths in the project are relative, so this leaves out only scratch files beyond it."""
    path = path.replace("\\", "/")
    return not (path.startswith(_SCRATCH) or any(part in path for part in _HOSTS_OWN))


# The agent's task list: what is unfinished becomes open work, until it is done or closed.


class Tasks:
    """A session's unfinished tasks, by key."""

    def __init__(self, kept: dict[str, OpenTask]) -> None:
        self.open = dict(kept)
        self._before = {task["id"] for task in kept.values()}
        self._done: dict[str, Turn] = {}  # by text
        self._done_as: set[str] = set()  # those texts as they were written
        self._last: Turn | None = None

    def add(self, turn: Turn) -> None:
        change, earlier = turn.data["tasks"], self.open
        self.open, self._last = {} if change["whole"] else earlier, turn
        for number, item in enumerate(change["items"]):
            key = item["key"] or item["text"]
            known = earlier.get(key)
            text = item["text"] or (known["text"] if known else "")
            if not item["open"]:
                self.open.pop(key, None)
                self._done[folded(text)] = turn
                self._done_as.add(text)
            elif known and text == known["text"]:
                self.open[key] = known
            elif text.strip() and len(self.open) < MAX_OPEN:
                id = derive_id("task", turn.id, number)
                self.open[key] = {"text": text, "id": id, "turn": turn.id, "time": turn.time}

    def store(self, ctx: Context, session: str, branch: str | None) -> int:
        """Close what was finished or dropped, here or in an earlier session, and add the rest."""
        if not (turn := self._last):
            return 0
        readable = ctx.readable
        dropped = self._before - {task["id"] for task in self.open.values()}
        standing: dict[str, Memory] = {}
        # One that is closed already stays so on this session's word, if the other is undone.
        for text in self._done_as:
            for memory in memories.same_text(ctx.db, readable, text):
                ticked = self._done[folded(text)]
                is_task = memory.kind == "todo" and "by_code" in memory.meta
                if is_task and memory.status == "closed" and ticked.time >= memory.time:
                    _close(ctx, memory, ticked, "The agent ticked it off.")
        for memory in memories.newest_of_kind(ctx.db, readable, "todo", "by code", _COMPARED):
            done = self._done.get(folded(memory.text))
            if done and done.time >= memory.time:
                _close(ctx, memory, done, "The agent ticked it off.")
            elif memory.id in dropped:
                _close(ctx, memory, turn, "The agent took it off its task list.")
            else:
                standing[folded(memory.text)] = memory
        drafts = [
            draft(
                ctx,
                task["text"],
                "todo",
                trust="inferred",
                id=task["id"],
                time=task["time"],
                session=session,
                sources=[task["turn"]],
                meta={"by_code": True},
                data={"branch": branch} if branch else {},
            )
            for task in self.open.values()
            if task["id"] not in self._before
            and not any(
                other.kind == "todo" and other.status != "live" and other.time >= task["time"]
                for other in memories.same_text(ctx.db, readable, task["text"])
            )
        ]
        for again in drafts:
            if earlier := standing.get(folded(again.text)):
                note_repeat(ctx, earlier, again)
        drafts = [memory for memory in drafts if folded(memory.text) not in standing]
        return len(store_memories(ctx, drafts, merge=False)) if drafts else 0


def _close(ctx: Context, memory: Memory, turn: Turn, reason: str) -> None:
    """It follows no event, so it yields to a person's `reopen` and is the same on any machine."""
    id = derive_id("closed", memory.id, turn.session)
    writes.append(
        ctx.db,
        [
            Event(
                id=id,
                kind="closed",
                author=ctx.estate,
                text=reason,
                session=turn.session,
                subject=memory.id,
                time=turn.time,
            )
        ],
    )

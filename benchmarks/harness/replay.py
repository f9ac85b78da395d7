"""Playing a history past quoth's hooks, so that at each prompt it knows only what came before."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from harness.histories import Prompt, rows_of, seconds
from harness.stores import STOP_WORKER, environment


@dataclass
class Given:
    """What the hooks added for one prompt. `briefing` is None unless a context began there."""

    prompt: Prompt
    briefing: str | None
    at_prompt: str
    at_tools: list[str]
    context: str  # these, and all that the same context was given before


class Transcript:
    """A session's file where its host would keep it, which grows as the history's time passes."""

    def __init__(self, history, session, user, project, shift):
        about = history.sessions[session]
        self.host, self.start = about["host"], seconds(about["start"])
        self.path = user / ".claude" / "projects" / history.name / f"{session}.jsonl"
        if self.host == "codex":
            self.path = user / ".codex" / "sessions" / f"rollout-{session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.was_compacted = False
        self._folders = [json.dumps(str(folder))[1:-1] for folder in (about["cwd"], project)]
        self._shift = shift
        self._rows, self._next = rows_of(history.transcript(session)), None

    def moved(self, value):
        """As JSON, with the project's folder in place of the one that was recorded."""
        return json.dumps(value).replace(*self._folders)

    def grow(self, until):
        """Append the rows from before a time. Returns whether there were any."""
        lines = []
        while self.start <= until and (row := self._next or next(self._rows, None)):
            if stamp := row.get("timestamp"):
                if seconds(stamp) >= until:
                    self._next = row
                    break
                moved = datetime.fromtimestamp(seconds(stamp) + self._shift, UTC)
                row["timestamp"] = moved.isoformat(timespec="milliseconds")
            self._next = None
            is_summary = row.get("isCompactSummary") or row.get("type") == "compacted"
            self.was_compacted |= bool(is_summary and not row.get("isSidechain"))
            lines.append(self.moved(row) + "\n")
        if lines:
            with self.path.open("a", encoding="utf-8") as file:
                file.writelines(lines)
        return bool(lines)


class Replay:
    """`python` has quoth installed. `git` is the git directory of the history's repository."""

    def __init__(self, history, folder, python, git=None):
        self.history, self.python, self.git = history, python, git
        self.user, self.project = folder / "user", folder / history.name
        self.user.mkdir()
        self.project.mkdir()
        self.env = environment(self.user, folder / "store")
        self._run("git", "init", "-q", "-b", "main")
        if git:  # its objects and none of its branches, which would show the future
            objects = os.path.join(os.path.abspath(git), "objects")
            (self.project / ".git/objects/info/alternates").write_text(objects, encoding="utf-8")

    def play(self, sessions=None):
        """A `Given` for each prompt in time order, of the first so many sessions or of all."""
        chosen = list(self.history.sessions)[:sessions]
        prompts = [prompt for prompt in self.history.prompts if prompt.session in chosen]
        shift = time.time() - prompts[-1].time
        files = {s: Transcript(self.history, s, self.user, self.project, shift) for s in chosen}
        contexts, unread, last = {}, set(), None
        try:
            for prompt in prompts:
                session, own = prompt.session, files[prompt.session]
                unread |= {file for file in files.values() if file.grow(prompt.time)}
                if session != last:
                    self._check_out(session, prompt.time)
                begins = session not in contexts or own.was_compacted
                if begins or unread - {own}:  # the worker would have read them by now
                    self._catch_up(sorted(file.path for file in unread))
                    unread.clear()
                briefing = None
                if begins:
                    source = "compact" if session in contexts else "startup"
                    briefing = self._hook(session, own, "SessionStart", source=source)
                    contexts[session], own.was_compacted = [briefing], False
                hint = self._hook(session, own, "UserPromptSubmit", prompt=prompt.text)
                later = [text for call in prompt.calls for text in self._call(session, own, call)]
                contexts[session] += [hint, *later]
                last = session
                yield Given(prompt, briefing, hint, later, "\n".join(contexts[session]))
        finally:
            self._run(self.python, "-c", STOP_WORKER)

    def faults(self):
        """What quoth says went wrong. A hook that fails gives nothing, which would look silent."""
        return json.loads(self._quoth("status", "--json"))["failures"]

    def _catch_up(self, paths):
        if paths:
            self._quoth("ingest", *paths, "--project", self.project)
        self._quoth("index")

    def _check_out(self, session, when):
        """The default branch as it then stood, under the name of the session's own."""
        branch = self.history.branch(session).replace("HEAD", "main")
        self._run("git", "update-ref", "-d", "HEAD")  # or `a` would be in the way of `a/b`
        self._run("git", "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        if self.git:
            latest = ("rev-list", "-1", "--first-parent", f"--before={when:.0f}", "HEAD")
            if commit := self._run("git", f"--git-dir={os.path.abspath(self.git)}", *latest):
                self._run("git", "reset", "-q", "--hard", commit.strip())

    def _call(self, session, file, call):
        tool = {"tool_name": call.tool, "tool_input": call.given, "tool_use_id": call.id}
        texts = [self._hook(session, file, "PreToolUse", **tool)]
        if call.tool == "Bash":  # setup asks for no event after the other tools
            if call.failed:
                event, result = "PostToolUseFailure", {"error": call.output}
            else:
                event, result = "PostToolUse", {"tool_response": {"stdout": call.output}}
            texts.append(self._hook(session, file, event, **tool, **result))
        return filter(None, texts)

    def _hook(self, session, file, event, **fields):
        """The text that the model would be given."""
        payload = json.loads(file.moved(fields)) | {"hook_event_name": event, "session_id": session}
        payload |= {"cwd": str(self.project), "transcript_path": str(file.path)}
        answer = json.loads(self._quoth("hook", file.host, stdin=json.dumps(payload)) or "{}")
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def _quoth(self, *words, stdin=""):
        return self._run(self.python, "-m", "quoth", *words, stdin=stdin)

    def _run(self, *words, stdin=""):
        options = {"cwd": self.project, "env": self.env, "capture_output": True}
        done = subprocess.run(list(map(str, words)), input=stdin, encoding="utf-8", **options)
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, words[:5]))} failed: {done.stderr}")
        return done.stdout

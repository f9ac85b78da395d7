"""The `claude` program, with the user's own sign-in and with no hooks, tools or transcript."""

import json

from quoth.capture.backends.backend import Answer, Backend, Question
from quoth.capture.backends.programs import last_words, run, scratch

_PLAIN = ("-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json")


def ask(backend: Backend, question: Question) -> Answer:
    arguments = [*_PLAIN, "--model", backend.model or "haiku"]
    with scratch(backend) as folder:
        done = run(
            backend, [*arguments, "--system-prompt", question.instructions], question.text, folder
        )
    try:
        printed = json.loads(done.stdout)
        result = printed[-1] if isinstance(printed, list) else printed  # a list, if verbose
        text, usage = str(result["result"]), result.get("usage", {})
    except (ValueError, LookupError, TypeError):
        raise backend.failure("gave no result", last_words(done)) from None
    if done.returncode or result.get("is_error"):
        raise backend.failure("failed", text)
    return Answer(text, sum(n for name, n in usage.items() if name.endswith("put_tokens")))

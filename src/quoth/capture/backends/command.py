"""Any command that takes a prompt and prints an answer."""

import os

from quoth.capture.backends.backend import Answer, Backend, Question
from quoth.capture.backends.programs import last_words, run, scratch
from quoth.model.errors import Invalid
from quoth.system.home import write_private


def ask(backend: Backend, question: Question) -> Answer:
    way, _, flag = backend.prompt_by.partition(":")
    with scratch(backend) as folder:
        if way == "stdin":
            done = run(backend, [], question.whole, folder)
        elif way == "argument":
            done = run(backend, [question.whole], "", folder)
        elif way == "file":
            path = os.path.join(folder, "prompt.txt")
            write_private(path, question.whole)
            named = [flag + path] if not flag or flag.endswith("=") else [flag, path]
            done = run(backend, named, "", folder)
        else:
            raise Invalid(f"A prompt goes by stdin, argument or file:FLAG, not by {way!r}.")
    if done.returncode:
        raise backend.failure(f"exited with {done.returncode}", last_words(done))
    return Answer(done.stdout)

"""Projects' folders, and what quoth holds for each."""

import os
import shutil
import time

from basics import git
from transcripts import Claude

import quoth


def plain(folder):
    time.sleep(0.01)  # a file system's clock ticks every few milliseconds
    folder.mkdir(parents=True)
    return folder


def clone(source, folder, origin):
    git(source, "clone", "-q", str(source), str(folder))
    return set_origin(folder, origin)


def set_origin(folder, origin):
    if git(folder, "remote"):
        git(folder, "remote", "remove", "origin")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def another_home(folder):
    """With the settings of the test's own, so that no worker starts."""
    folder.mkdir()
    shutil.copy(os.path.join(os.environ["QUOTH_HOME"], "config.toml"), folder)
    return str(folder)


def the_person(folder):
    return quoth.open(project=folder, as_person=True)


def known():
    with quoth.open(agent="steward", as_person=True) as person:
        return person.guild.projects()


def note(folder, text):
    with quoth.open(project=folder) as memory:
        return memory.remember(text)


def notes(folder):
    with quoth.open(project=folder) as memory:
        return sorted(m.text for m in memory.list(kind="note", limit=1000))


def say_now(session, text):
    """A prompt that bears the present time, apart from whatever happens before and after."""
    time.sleep(0.002)
    session.time = time.time() - 1
    session.user(text)
    time.sleep(0.002)
    return session


def hold_session(folder, text):
    return say_now(Claude(folder), text)


def said(folder):
    """The stored prompts that a folder's agent finds, of those that hold the word `topic`."""
    with quoth.open(project=folder) as memory:
        hits = memory.search("topic", deep=True, limit=100)
    return sorted({hit.text for hit in hits if hit.turn and hit.text.startswith("topic")})

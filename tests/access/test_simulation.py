"""Folders come, move and go, and memory is switched off and on, against a model of the promises.

The model knows nothing of stamps, slots or times. It holds which folder is which project, and
for each thing said, whether memory was on just then.
"""

import os
import random
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest
from basics import git, make_repo, needs
from folders import clone, hold_session, note, notes, plain, said, say_now, set_origin, the_person

import quoth
from quoth.access.context import open_context
from quoth.access.gate import PERSON
from quoth.capture.ingest import backfill, find_past
from quoth.capture.queue import read_pending
from quoth.sharing.backup import backup, restore
from quoth.sharing.importers.run import Options, import_
from quoth.system.birth import folder_fingerprint

# In 8 and 15, folders take turns at one path, and one comes back to it.
SEEDS = sorted({8, 15, *range(int(os.environ.get("QUOTHTEST_SEEDS", "2")))})
STEPS = 45


@dataclass(eq=False)
class Project:
    origin: str | None = None
    off: bool = False
    notes: set = field(default_factory=set)
    turns: set = field(default_factory=set)


@dataclass(eq=False)
class Folder:
    path: Path
    project: Project
    is_repository: bool


@dataclass(eq=False)
class Session:
    transcript: object
    folder: Folder
    unread: set = field(default_factory=set)  # of what was said while on


class World:
    def __init__(self, top, seed, has_backups):
        self.random = random.Random(seed)
        self.top, self.has_backups = top, has_backups
        self.template = make_repo(top / "template")
        self.numbers = count()
        self.origins = ["https://example.com/boilerplate"]
        self.folders, self.projects, self.sessions = [], [], []  # each oldest first
        self.deleted = {}  # path: the project of the folder that was deleted there

    def free_path(self):
        taken = {folder.path for folder in self.folders}
        paths = [self.top / name for name in "abcde" if self.top / name not in taken]
        return self.random.choice(paths) if paths else None

    def new_project(self, **fields):
        self.projects.append(Project(**fields))
        return self.projects[-1]

    # What happens to folders

    def create(self, _):
        if not (path := self.free_path()):
            return
        kind = self.random.choice(["plain", "repository", "clone", "clone", "clone"])
        origin = self.random.choice(self.origins) if kind == "clone" else None
        time.sleep(0.01)
        if origin:
            clone(self.template, path, origin)
        else:
            (plain if kind == "plain" else make_repo)(path)
        before = self.deleted.pop(path, Project())
        project = next((p for p in self.projects if origin and p.origin == origin), None)
        project = project or self.new_project(origin=origin, off=before.off)
        self.folders.append(Folder(path, project, kind != "plain"))

    def git_init(self, folder):
        if not folder.is_repository:
            git(folder.path, "init", "-q")
            git(folder.path, "commit", "-q", "--allow-empty", "-m", f"{next(self.numbers)}")
            folder.is_repository = True

    def move(self, folder):
        if path := self.free_path():
            folder.path = folder.path.rename(path)
            self.deleted.pop(path, None)

    def delete(self, folder):
        shutil.rmtree(folder.path)
        self.folders.remove(folder)
        self.deleted[folder.path] = folder.project

    def change_origin(self, folder):
        """The oldest clone keeps the project, and those that then differ from it leave."""
        if not folder.is_repository:
            return
        self.origins.append(origin := f"https://example.com/{next(self.numbers)}")
        set_origin(folder.path, origin)
        project = folder.project
        oldest, *later = (one for one in self.folders if one.project is project)
        if folder is not oldest:
            folder.project = self.new_project(origin=origin, off=project.off)
            return
        if later:
            parted = self.new_project(origin=project.origin, off=project.off)
            for one in later:
                one.project = parted
        project.origin = origin

    def switch(self, folder):
        folder.project.off = not folder.project.off
        with the_person(folder.path) as person:
            person.guild.switch_project(on=not folder.project.off)

    def switch_across_a_restore(self, folder):
        if self.has_backups:
            with open_context("python", project=folder.path, as_person=True) as ctx:
                copy = backup(ctx)
            self.switch(folder)
            restore(None, PERSON, copy)

    # What is said, and the ways in

    def remember(self, folder):
        text = f"note {next(self.numbers)}"
        with suppress(quoth.Forbidden):
            note(folder.path, text)
        if not folder.project.off:
            folder.project.notes.add(text)

    def import_a_file(self, folder):
        source = plain(self.top / f"source-{next(self.numbers)}" / "memory")
        time.sleep(0.01)
        (source / "MEMORY.md").write_text(text := f"note {next(self.numbers)}", encoding="utf-8")
        with open_context("python", project=folder.path) as ctx:
            import_(ctx, "claude-memory", str(source), Options(project_named=True))
        if not folder.project.off:
            folder.project.notes.add(text)

    def talk(self, folder):
        text = f"topic {next(self.numbers)}"
        running = [
            one
            for one in self.sessions[-3:]
            if one.folder is folder and one.transcript.fields["cwd"] == str(folder.path)
        ]
        time.sleep(0.01)
        if running:
            say_now((session := running[0]).transcript, text)
        else:
            self.sessions.append(session := Session(hold_session(folder.path, text), folder))
        if not folder.project.off:
            session.unread.add(text)

    def read(self, sessions):
        for session in sessions:
            if not session.folder.project.off:
                session.folder.project.turns |= session.unread
                session.unread = set()

    def ingest(self, folder):
        chosen = self.random.sample(self.sessions, min(2, len(self.sessions)))
        with quoth.open(project=folder.path) as memory:
            memory.ingest([session.transcript.path for session in chosen])
        self.read(chosen)

    def backfill(self, folder):
        with open_context("hook", project=folder.path) as ctx:  # as an agent
            backfill(ctx, find_past(ctx))
        self.read(one for one in self.sessions if one.folder.project is folder.project)

    def catch_up(self, folder):
        """A session starts, and finds some of the others. The rest come by backfill."""
        with open_context("hook", project=folder.path) as ctx:
            read_pending(ctx, time.monotonic() + 60)
        self.check(unread_may_be_stored=True)
        with open_context("python", project=folder.path, as_person=True) as ctx:
            backfill(ctx, find_past(ctx, everywhere=True))
        self.read(self.sessions)

    def step(self):
        actions = [self.create] * 4 + [self.talk] * 5 + [self.switch, self.move] * 2
        actions += [self.git_init, self.delete, self.remember, self.import_a_file]
        actions += [self.change_origin] * 2 + [self.switch_across_a_restore]
        actions += [self.ingest, self.backfill, self.catch_up]
        action = self.random.choice(actions) if self.folders else self.create
        folder = self.random.choice(self.folders) if self.folders else None
        print(action.__name__, folder and folder.path.name)
        action(folder)

    def check(self, *, unread_may_be_stored=False):
        for folder in self.random.sample(self.folders, len(self.folders)):
            project = folder.project
            assert set(notes(folder.path)) == project.notes, folder
            turns = set(said(folder.path))
            for session in self.sessions if unread_may_be_stored else ():
                turns -= session.unread if session.folder.project is project else set()
            assert turns == project.turns, folder


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_crosses_a_project_is_stored_while_off_or_is_lost(tmp_path, seed):
    needs(folder_fingerprint(str(tmp_path)), "a file system that tells when a folder was made")
    world = World(tmp_path, seed, has_backups=not os.environ.get("QUOTHTEST_DATABASE"))
    for _ in range(STEPS):
        world.step()
        world.check()
    for folder in world.folders:
        if folder.project.off:
            world.switch(folder)
        world.backfill(folder)
    world.check()

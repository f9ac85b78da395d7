"""Machines and people around one server."""

from basics import make_repo

import quoth
from quoth.access.context import open_context
from quoth.sharing.sync import client, connection
from quoth.sharing.sync.http import Remote

ORIGIN = "https://example.com/team/shop.git"


class Machine:
    """A store of its own, with its own clone of the one repository."""

    def __init__(self, folder, origin=ORIGIN):
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        settings = '[worker]\nenabled = false\n[recall]\nprofile = "off"\n'
        (self.home / "config.toml").write_text(settings, encoding="utf-8")
        self.project = make_repo(folder / "shop", origin)
        self.options = {"cwd": self.project, "env": {"QUOTH_HOME": str(self.home)}}

    def open(self, as_person=False, project=None):
        return quoth.open(project or self.project, home=self.home, as_person=as_person)

    def context(self, as_person=True):
        return open_context("python", home=self.home, project=self.project, as_person=as_person)

    def connect(self, url, token, send=None):
        with self.context() as ctx:
            connection.connect(ctx, Remote(url, token), send)
        self.sync()
        return self

    def sync(self, post=None):
        with self.context() as ctx:
            return client.sync(ctx, post)

    def ask(self, path, **body):
        with self.context() as ctx:
            return connection.ask_as_person(ctx, path, body)

    def remember(self, text, as_person=False, **options):
        with self.open(as_person) as memory:
            return memory.remember(text, **options)

    def texts(self, project=None, **options):
        with self.open(project=project) as memory:
            return sorted(m.text for m in memory.list(**options) if m.project)


def level(*machines):
    for one in (*machines, *machines):
        assert one.sync().refused == {}

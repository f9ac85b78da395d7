"""One signed-in request, and the templates that answer it."""

import secrets
import time
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from quoth.access.context import Context
from quoth.access.entities import name_of
from quoth.access.roster import teams
from quoth.ledger.records import short
from quoth.ledger.text import counted, shortened, visible
from quoth.memories import browsing
from quoth.memories.review import count_waiting
from quoth.server.web import text
from quoth.server.web.entrance import entrance_of

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
STATIC = {
    file.name: (file.read_bytes(), _TYPES[suffix])
    for file in files("quoth.server.web").joinpath("static").iterdir()
    if (suffix := file.name.rpartition(".")[2]) in _TYPES
}
_VERSIONS = {name: sha256(content).hexdigest()[:8] for name, (content, _) in STATIC.items()}

# What a redirect may say. It names one of these, so a link cannot put words on the page.
_NOTICES = {
    "closed": "Closed. It leaves briefings, and stays in the history.",
    "reopened": "Reopened.",
    "superseded": "Superseded. These words take the place of the old ones.",
    "pinned": "Pinned. It will be in every briefing.",
    "unpinned": "Unpinned.",
    "shared": "Shared.",
    "unshared": "No longer shared.",
    "sent": "Sent. It arrives with the agent's next prompt.",
    "posted": "Posted.",
    "once": "That was sent twice, and done once.",
}


def link(path: str, **query: Any) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


_TEMPLATES = Environment(
    loader=PackageLoader("quoth.server.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEXT = (text.prose, text.excerpt, text.marked, text.diff, text.when, shortened, counted)
_TEMPLATES.filters.update(
    {f.__name__: f for f in _TEXT},
    short=short,
    visible=visible,
    number="{:,}".format,
    clock=lambda seconds, format: time.strftime(format, time.localtime(seconds)),
)
_TEMPLATES.globals.update(
    link=link, once=secrets.token_urlsafe, static=lambda name: f"/static/{name}?v={_VERSIONS[name]}"
)


def compile_templates() -> None:
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    theme = request.cookies.get("quoth_theme")
    values["theme"] = theme if theme in ("light", "dark") else None
    html = _TEMPLATES.get_template(f"{template}.html").render(values)
    return HTMLResponse(html.encode("utf-8", "replace"), status)


@dataclass
class WebRequest:
    """`ctx` is the person's, over all that they may read."""

    request: Request
    ctx: Context
    proof: str
    local: bool
    writes: bool
    _names: dict[str, str] = field(default_factory=dict)

    def show(self, template: str, /, **values: Any) -> Response:
        """A view may give its own `notice`, and in `undo` the path that takes it back."""
        notice = values.pop("notice", "") or _NOTICES.get(self.request.query_params.get("done", ""))
        waiting = count_waiting(self.ctx)
        return render(self.request, template, page=self, notice=notice, waiting=waiting, **values)

    def go(self, path: str, done: str, **query: Any) -> Response:
        return RedirectResponse(link(path, **query, done=done), 303)

    def in_project(self, project: str) -> tuple[Context | None, dict[str, Any]]:
        """The context of the chosen or the usual project, and what the list of them needs."""
        projects, here = browsing.project_names(self.ctx), entrance_of(self.request).project
        id = project or (here if here in projects else browsing.latest_project(self.ctx, projects))
        ctx = browsing.beside(self.ctx, id) if id else None
        return ctx, {"projects": projects, "project": id}

    @cached_property
    def membership(self) -> dict[str, list[str]]:
        """The names of the person's `teams`, their `invitations` and the `projects` they read."""
        return {
            "teams": list(teams.teams_of(self.ctx).values()),
            "invitations": list(teams.invitations(self.ctx).values()),
            "projects": teams.cleared_projects(self.ctx),
        }

    @property
    def has_colleagues(self) -> bool:
        return any(self.membership.values())

    def name(self, id: str) -> str:
        """What to call a person, agent or project that a readable record names."""
        if id not in self._names:
            self._names[id] = "you" if id == self.ctx.person else name_of(self.ctx.db, id)
        return self._names[id]

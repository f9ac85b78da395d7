"""Which agents may read a project, and for those who ask, the keys and clearances behind that."""

from typing import Literal

from fastapi import Response

from quoth.access.context import Context
from quoth.access.roster import rights
from quoth.access.roster.agents import members
from quoth.memories import browsing
from quoth.server.web.guard import Field, Offset, Visit, new_router

router = new_router()

Action = Literal["grant", "revoke"]
_ROWS, _COLUMNS = 25, 10
_HOLDS = {
    "key": ("now holds the key of", "no longer holds the key of"),
    "clearance": ("is now cleared for", "is no longer cleared for"),
}


@router.get("/guild")
def readers(page: Visit, project: str = "", agent: str = "") -> Response:
    """`agent` is the one whose access was just changed."""
    ctx, chosen = page.in_project(project)
    everyone = {id: facts for id, facts in _agents(page.ctx).items() if "retired" not in facts}
    held = {id: browsing.rights_held(page.ctx, id, facts) for id, facts in everyone.items()}
    reads = {id: _reads(ctx, its) for id, its in held.items()} if ctx else {}
    name, notice = chosen["projects"].get(chosen["project"], ""), ""
    if agent in reads:
        may = "may no longer" if reads[agent] == "nothing" else "may now"
        notice = f"{everyone[agent].get('name')} {may} read {name}."
    return page.show(
        "access",
        notice=notice,
        choices=chosen["projects"],
        project=chosen["project"],
        name=name,
        agents=everyone,
        reads=reads,
    )


@router.post("/guild/readers/{action}")
def change_reader(page: Visit, action: Action, project: Field, agent: Field) -> Response:
    """To read a project takes both its agent's key and its clearance."""
    operation = rights.grant if action == "grant" else rights.revoke
    keeper = browsing.beside(page.ctx, project).estate
    operation(page.ctx, agent, keys=[keeper], clearances=[project])
    return page.go("/guild", "", project=project, agent=agent)


@router.get("/guild/keys")
def grid(
    page: Visit,
    row: Offset = 0,
    column: Offset = 0,
    agent: str = "",
    right: str = "",
    target: str = "",
) -> Response:
    """`agent`, `right` and `target` name the square that was just pressed."""
    ctx, everyone = page.ctx, _agents(page.ctx)
    shown = dict(list(everyone.items())[row : row + _ROWS])
    estates = {id: facts.get("name", "") for id, facts in everyone.items()}
    columns = {"clearance": browsing.project_names(ctx), "key": {ctx.guild.id: "guild", **estates}}
    held = {id: browsing.rights_held(ctx, id, facts) for id, facts in shown.items()}
    notice = ""
    if agent in held and target in columns.get(right, ()):
        has, lacks = _HOLDS[right]
        holds = has if target in held[agent][right] else lacks
        notice = f"{estates[agent]} {holds} {columns[right][target]}."
    return page.show(
        "keys",
        notice=notice,
        agents=shown,
        held=held,
        columns={r: list(all.items())[column : column + _COLUMNS] for r, all in columns.items()},
        members=browsing.people(ctx),
        rows=_steps(row, _ROWS, len(everyone)),
        sideways=_steps(column, _COLUMNS, max(map(len, columns.values()))),
    )


@router.post("/guild/{action}/{right}/{agent}/{target}")
def change_right(
    page: Visit,
    action: Action,
    right: Literal["key", "clearance"],
    agent: str,
    target: str,
    row: Field = "",
    column: Field = "",
) -> Response:
    operation = rights.grant if action == "grant" else rights.revoke
    operation(page.ctx, agent, **{f"{right}s": [target]})
    return page.go(
        "/guild/keys", "", row=row, column=column, agent=agent, right=right, target=target
    )


def _reads(project: Context, held: dict[str, set[str]]) -> str:
    """How much of a project an agent with these rights reads: own, all, shared or nothing."""
    if project.project in held["own"]:
        return "own"
    if project.project not in held["clearance"]:
        return "nothing"
    return "all" if project.estate in held["key"] else "shared"


def _agents(ctx: Context) -> dict[str, dict[str, str]]:
    found = members(ctx, "agent").items()
    return dict(sorted(found, key=lambda agent: agent[1].get("name", "").casefold()))


def _steps(at: int, size: int, total: int) -> dict[str, int | None]:
    back, on = max(at - size, 0) if at else None, at + size if at + size < total else None
    return {"at": at, "back": back, "on": on, "total": total}

"""The guild: who holds what, what its agents tell each other, and the rules that bind them."""

from typing import Literal

from fastapi import Response

from quoth.access.roster import rights, teams
from quoth.access.roster.agents import members
from quoth.errors import Invalid
from quoth.memories import browsing
from quoth.memories.letters import board_folder
from quoth.memories.letters import mail as letters_mail
from quoth.memories.read import get_memory, list_memories
from quoth.memories.rules.manage import list_rules
from quoth.server.web.guard import Field, Offset, Visit, new_router

router = new_router()

_ROWS, _COLUMNS, _PAGE = 25, 10, 40


@router.get("/guild")
def agents(page: Visit, row: Offset = 0, column: Offset = 0) -> Response:
    ctx = page.ctx
    everyone = dict(sorted(members(ctx, "agent").items(), key=_by_name))
    shown = dict(list(everyone.items())[row : row + _ROWS])
    estates = {id: facts.get("name", "") for id, facts in everyone.items()}
    columns = {"clearance": browsing.project_names(ctx), "key": {ctx.guild.id: "guild", **estates}}
    return page.show(
        "guild",
        agents=shown,
        held={id: browsing.rights_held(ctx, id, facts) for id, facts in shown.items()},
        columns={r: list(all.items())[column : column + _COLUMNS] for r, all in columns.items()},
        members=browsing.people(ctx),
        teams=[
            teams.describe_team(ctx, id) | {"changes": not page.local and teams.is_admin(ctx, id)}
            for id in teams.teams_of(ctx)
        ],
        rows=_steps(row, _ROWS, len(everyone)),
        sideways=_steps(column, _COLUMNS, max(map(len, columns.values()))),
    )


@router.post("/guild/{action}/{right}/{agent}/{target}")
def change(
    page: Visit,
    action: Literal["grant", "revoke"],
    right: Literal["key", "clearance"],
    agent: str,
    target: str,
    row: Field = "",
    column: Field = "",
) -> Response:
    operation, done = (rights.grant, "granted") if action == "grant" else (rights.revoke, "revoked")
    operation(page.ctx, agent, **{f"{right}s": [target]})
    return page.go("/guild", done, row=row, column=column)


@router.post("/team/{action}/{team}/{member}/{project}")
def clear(
    page: Visit, action: Literal["grant", "revoke"], team: str, member: str, project: str
) -> Response:
    if page.local:
        raise Invalid("A team is changed on its server. Use `quoth team grant` or `revoke`.")
    held = action == "grant"
    teams.set_clearance(page.ctx, teams.find_team(page.ctx, team), member, project, held=held)
    return page.go("/guild", "granted" if held else "revoked")


@router.get("/guild/letters")
def mail(page: Visit, before: str = "") -> Response:
    ctx = page.ctx
    warnings = board_folder.exchange(ctx)
    last = get_memory(ctx, before) if before else None
    found = list_memories(ctx, kinds=["letter"], limit=_PAGE + 1, before=last)
    shown = [
        letters_mail.letter_json(ctx, m)
        | {"post": letters_mail.is_post(m), "read": browsing.was_read(ctx, m)}
        for m in found[:_PAGE]
    ]
    return page.show(
        "letters",
        letters=shown,
        warnings=warnings,
        older=shown[-1]["id"] if found[_PAGE:] else None,
        agents={id: f for id, f in members(ctx, "agent").items() if "retired" not in f},
    )


@router.post("/guild/letters")
def write(page: Visit, text: Field = "", to: Field = "") -> Response:
    if to:
        letters_mail.send(page.ctx, to, text)
    else:
        letters_mail.post(page.ctx, text)
        board_folder.exchange(page.ctx)
    return page.go("/guild/letters", "sent" if to else "posted")


@router.get("/guild/rules")
def rules(page: Visit, before: str = "") -> Response:
    last = get_memory(page.ctx, before) if before else None
    plain = list_memories(page.ctx, kinds=["rule"], limit=_PAGE + 1, before=last)
    return page.show(
        "rules",
        binding=[] if before else list_rules(page.ctx, binding=True),
        plain=[rule for rule in plain[:_PAGE] if "check" not in rule.data],
        older=plain[_PAGE - 1].id if plain[_PAGE:] else None,
    )


def _by_name(agent: tuple[str, dict[str, str]]) -> str:
    return agent[1].get("name", "").casefold()


def _steps(at: int, size: int, total: int) -> dict[str, int | None]:
    back, on = max(at - size, 0) if at else None, at + size if at + size < total else None
    return {"at": at, "back": back, "on": on, "total": total}

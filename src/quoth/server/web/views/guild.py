"""The guild: what its agents tell each other, and the rules that bind them."""

from fastapi import Response

from quoth.access.roster.agents import members
from quoth.memories import browsing
from quoth.memories.letters import board_folder
from quoth.memories.letters import mail as letters_mail
from quoth.memories.read import get_memory, list_memories
from quoth.memories.rules.manage import list_rules
from quoth.server.web.guard import Field, Visit, new_router

router = new_router()

_PAGE = 40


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
    listed = plain[:_PAGE]
    return page.show(
        "rules",
        binding=[] if before else list_rules(page.ctx, binding=True),
        plain=[rule for rule in listed if "check" not in rule.data and not rule.colleague],
        theirs=[rule for rule in listed if rule.colleague],
        older=plain[_PAGE - 1].id if plain[_PAGE:] else None,
    )

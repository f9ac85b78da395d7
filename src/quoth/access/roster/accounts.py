"""A server's accounts, and the tokens that alone say who is calling it.

They are the server's own bookkeeping. A name in the ledger is a label that its owner may
change, so it must never decide whose token is made.
"""

import secrets
import time
from dataclasses import replace
from hashlib import sha256
from typing import Any

from quoth.access import entities
from quoth.access.context import Context
from quoth.access.entities import OWNER, Guild, add_agent, found_guild, local_guild
from quoth.access.gate import AGENT, PERSON, PROGRAM
from quoth.access.projects import agent_of
from quoth.access.roster import agents, rights
from quoth.errors import Ambiguous, Forbidden, Invalid, NotFound, Unauthorized
from quoth.ledger.records import new_id
from quoth.ledger.store import local, roster, tokens
from quoth.ledger.store.database import Database
from quoth.ledger.store.tokens import Token
from quoth.ledger.times import DAY

_MAX_NAME = 64
_SIGNING_KEY = "server:key"

PREFIX = "quoth_"
READ, WRITE = SCOPES = ("read", "write")
DEFAULT_DAYS = 90
MAX_DAYS = 3650

DEFAULT_AGENT = "remote"


def find_account(db: Database, name: str) -> Guild:
    own, name = local_guild(db), _normal(name)
    if name == OWNER:
        return own
    if ids := local.get(db, local.ACCOUNT + name):
        return Guild(ids[0], ids[1], own.machine)
    raise NotFound(
        f"This server has no account {name!r}. Its operator makes one with "
        "`quoth token create --person NAME`."
    )


def open_account(db: Database, name: str) -> Guild:
    """The account with this name. A new name gets a new person and guild."""
    with db:
        try:
            return find_account(db, name)
        except NotFound:
            guild = found_guild(db, name.strip(), local_guild(db).machine)
            local.put(db, local.ACCOUNT + _normal(name), [guild.id, guild.person])
            signing_key(db)  # so that every backup that has the account has the key
            return guild


def signing_key(db: Database) -> str:
    """The secret with which this server signs its receipts for a team's records."""
    if not local.get(db, _SIGNING_KEY):
        with db:
            local.put(db, _SIGNING_KEY, local.get(db, _SIGNING_KEY) or secrets.token_hex(32))
    return str(local.get(db, _SIGNING_KEY))


def github_accounts(db: Database) -> dict[str, str]:
    """The allow-list: an account's name for each GitHub account id. A login can change hands."""
    return local.under(db, "github:")


def allow_github(db: Database, id: str, name: str) -> None:
    """Let a GitHub account sign in as this person, who is made if new."""
    if not (id.isascii() and id.isdecimal()):
        raise Invalid(
            "Give the GitHub account's number, not its login. It is `id` at "
            "https://api.github.com/users/LOGIN, and a refused sign-in shows it too."
        )
    with db:
        open_account(db, name)
        local.put(db, f"github:{int(id)}", _normal(name))


def disallow_github(db: Database, id: str) -> None:
    """Take a GitHub account off the list, and end what was let in through it."""
    with db:
        if id not in github_accounts(db):
            raise NotFound(f"{id} is not on the allow-list. `quoth github list` shows it.")
        local.delete(db, f"github:{id}")
        revoke_made_through(db, f"github:{id}")


def _normal(name: str) -> str:
    name = name.strip().casefold()
    if not 0 < len(name) <= _MAX_NAME or not name.isprintable():
        raise Invalid(f"An account's name is 1 to {_MAX_NAME} printable characters.")
    return name


def create_token(
    db: Database,
    guild: Guild,
    *,
    agent: str | None = None,
    sandbox: bool = False,
    scope: str = WRITE,
    days: float = DEFAULT_DAYS,
    name: str = "",
    kind: str = "bearer",
    details: dict[str, Any] | None = None,
) -> tuple[str, Token]:
    """A token for the guild's person or one of its agents, and its secret, which is not kept.

    The caller has checked that it may make one.
    """
    if scope not in SCOPES:
        raise Invalid(f"A token's scope is read or write, not {scope!r}.")
    if not 0 < days <= MAX_DAYS:
        raise Invalid(f"A token lasts for more than 0 and at most {MAX_DAYS} days.")
    if agent and sandbox:
        raise Invalid("A token is either an agent's or a sandbox's. Choose one.")
    id, now = new_id(), time.time()
    role = AGENT if agent else PROGRAM if sandbox else PERSON
    token = Token(
        *(id, kind, id, name, role, guild.person, guild.id, agent, scope),
        *(now, now + days * DAY, None, details or {}),
    )
    return _store(db, token), token


def derive_token(db: Database, parent: Token, kind: str, seconds: float, **changes: Any) -> str:
    """The secret of a new token for the same caller. Revoking either one revokes both."""
    now = time.time()
    fresh: dict[str, Any] = {"id": new_id(), "kind": kind, "created": now, "expires": now + seconds}
    return _store(db, replace(parent, revoked=None, **fresh, **changes))


def look_up(db: Database, secret: str) -> Token | None:
    """The token with this secret, whatever its state."""
    return tokens.by_digest(db, _digest(secret))


def verify_token(db: Database, secret: str, kinds: tuple[str, ...] = ("bearer",)) -> Token:
    """The valid token with this secret. Raises Unauthorized."""
    token = look_up(db, secret)
    state = token.state if token and token.kind in kinds else "unknown here"
    if not token or state != "valid":
        raise Unauthorized(
            f"This token is {state}. The server's operator makes one with `quoth token create`."
        )
    if token.agent and "retired" in roster.facts(db, token.agent):
        raise Unauthorized("This token's agent is retired. Ask for a token for another one.")
    return token


def list_tokens(db: Database, person: str | None = None) -> list[Token]:
    """Bearer tokens and OAuth sign-ins, oldest first: everyone's, or one person's."""
    selves = roster.aliases(db, [person]) if person else None
    latest = {token.family: token for token in tokens.of_kinds(db, ("bearer", "refresh"))}
    return [token for token in latest.values() if selves is None or token.person in selves]


def revoke_token(db: Database, id: str, person: str | None = None) -> Token:
    """End a token, by its id or a prefix, and all that came from it. `person` must own it."""
    id = id.strip().lower()
    found = [token for token in list_tokens(db, person) if id and token.family.startswith(id)]
    if not found:
        raise NotFound("No token has that id. `quoth token list` names them.")
    if len(found) > 1:
        raise Ambiguous(f"Several tokens match: {', '.join(token.family for token in found)}.")
    with db:
        tokens.revoke_family(db, found[0].family)
        revoke_made_through(db, found[0].family)
    return replace(found[0], revoked=time.time())


def revoke_made_through(db: Database, sign_in: str) -> None:
    """End what a person let in, or opened, while signed in with a token or a GitHub account."""
    for token in tokens.of_kinds(db, ("code", "refresh", "session", "consent")):
        if token.details.get("through") == sign_in and not token.revoked:
            tokens.revoke_family(db, token.family)


def _store(db: Database, token: Token) -> str:
    secret = PREFIX + secrets.token_hex(32)
    tokens.add(db, token, _digest(secret))
    return secret


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow, salted hash would add nothing.
    return sha256(secret.strip().encode("utf-8", "replace")).hexdigest()


# Agents that call a server from outside any project: claude.ai, a phone, a script.


def acting_as(ctx: Context, name: str | None) -> Context:
    """A token's context, beside the agent that the request names. It never gains by that.

    An agent's token is that agent alone. Anyone else may name one of their person's agents.
    """
    agent = agents.find_agent(ctx, name) if name else ctx.agent
    if name and ctx.agent and agent not in ctx.selves:
        raise Forbidden("This token is one agent's, and cannot act as another. Name none.")
    if not agent and ctx.role != PERSON:
        # With no estate of its own it would write to the person's, which all their agents read.
        agent = _default_agent(ctx)
    chosen = ctx.replace(agent=agent)
    if "retired" in chosen.agent_facts and ctx.role != PERSON:
        raise Forbidden("That agent is retired. Name another one.")
    chosen.project = chosen.agent_facts.get("project")
    return chosen


def own_projects(ctx: Context) -> dict[str, str]:
    """The name of each of the person's projects."""
    return {id: facts.get("name", id) for id, facts in agents.members(ctx, "project").items()}


def cleared_projects(ctx: Context, app: str) -> set[str] | None:
    """What an app's agent is cleared for, or None if no app of that name was let in before."""
    agent = _known_agent(ctx, app)
    return ctx.replace(role=AGENT, agent=agent).caller.compartments if agent else None


def admit_agent(ctx: Context, app: str, projects: set[str]) -> str:
    """An app's agent, made if new, which reads the memory of exactly these projects."""
    ctx.caller.require_person("let an app in")
    with ctx.db:
        offered = own_projects(ctx)
        if not projects <= offered.keys():
            raise NotFound("One of those projects is not yours. Load the page again.")
        agent = _agent_for(ctx, agents.checked_name(app))
        cleared = ctx.replace(role=AGENT, agent=agent).caller.compartments
        for project in projects | (cleared & offered.keys()):
            change = rights.give if project in projects else rights.take
            change(ctx, agent, "clearance", project)
            change(ctx, agent, "key", agent_of(ctx.db, ctx.guild, project))
    return agent


def _default_agent(ctx: Context) -> str:
    """A read token makes none, and until there is one reads with the guild's key alone."""
    if ctx.read_only:
        return _known_agent(ctx, DEFAULT_AGENT) or ctx.guild.id
    return _agent_for(ctx, DEFAULT_AGENT)


def _agent_for(ctx: Context, app: str) -> str:
    if agent := _known_agent(ctx, app):
        return agent
    with ctx.db:
        if not (agent := _known_agent(ctx, app)):
            agent = add_agent(ctx.db, ctx.guild, app)
            entities.set_fact(ctx.db, agent, "app", _label(ctx, app), ctx.guild.person)
        return agent


def _known_agent(ctx: Context, app: str) -> str | None:
    """By a fact of its own: an app picks its name, and must not become another agent by that."""
    found = roster.facts_of(ctx.db, roster.having(ctx.db, "app", [_label(ctx, app)]))
    selves = roster.aliases(ctx.db, [ctx.guild.person])
    own = (id for id, facts in found.items() if facts["root"] in selves and "retired" not in facts)
    return min(own, default=None)


def _label(ctx: Context, app: str) -> str:
    return f"{ctx.guild.person}:{app.casefold()}"

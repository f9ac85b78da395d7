"""What a server does with records that a client had no right to make."""

import pytest

from quoth.ledger.records import new_id
from quoth.sharing.sync.http import Remote


def record(type, kind, author, **fields):
    envelope = {"id": new_id(), "time": "2026-01-01T00:00:00Z", "text": "x"}
    return {**envelope, "type": type, "kind": kind, "author": author, **fields}


def note(author, *audience, trust="inferred", kind="note", **fields):
    return record("memory", kind, author, audience=audience, meta={"trust": trust}, **fields)


def event(action, author, subject, audience=(), **meta):
    return record("event", action, author, subject=subject, audience=audience, meta=meta)


def push(server, records, person="member", **options):
    remote = Remote(server.url, server.token(person, **options))
    return remote("sync", {"client": new_id(), "records": records})["refused"]


@pytest.fixture
def cast(team):
    admin, member = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    shared = admin.remember("for the team", as_person=True, scope="team")
    private = admin.remember("not for the team")
    admin.sync()
    member.sync()
    with admin.context() as them, member.context() as me:
        return them, me, shared, private


def test_forged_records_are_refused(server, cast):
    them, me, shared, private = cast
    [team_pair] = set(shared.readers) - {them.private}
    team, person = team_pair.partition("/")[0], me.guild.person
    rooted = {"type": "agent", "root": person, "guild": me.guild.id}
    forged = [
        note(them.agent, me.private),
        note(me.agent, them.private),
        note(me.agent, me.private, trust="approved"),
        note(me.agent, team_pair),
        note(person, f"{team}/public"),
        note(person, me.private) | {"id": private.id},
        note(person, me.private) | {"id": them.agent},
        event("approved", them.guild.person, shared.id),
        event("rejected", person, shared.id),
        event("forgotten", person, shared.id),
        event("shared", person, shared.id, target=me.private),
        event("closed", me.agent, shared.id),
        event("closed", person, private.id),
        event("forgotten", person, private.id),
        event("forgotten", person, them.agent),
        event("granted", person, person, target=f"key:{them.agent}"),
        event("granted", person, them.agent, target=f"key:{me.agent}"),
        event("linked", person, person, target=them.guild.person),
        event("linked", person, me.project, target=team_pair.partition("/")[2]),
        event("set", person, person, target=f"right:key:{them.agent}"),
        event("set", person, team, target=f"admin:{person}"),
        event("created", person, them.agent, facts=rooted),
        event("created", person, new_id(), facts=rooted | {f"right:key:{them.agent}": "x"}),
        event("created", person, new_id(), facts=rooted | {"project": them.project}),
        note(person, me.private) | {"meta": {"trust": "inferred", "importance": "high"}},
    ]
    honest = note(me.agent, me.private)
    assert push(server, [*forged, honest]).keys() == {one["id"] for one in forged}


def test_the_source_of_a_shared_memory_cannot_be_seized_to_erase_it(server, cast):
    them, me, shared, _ = cast
    source = new_id()
    derived = note(them.guild.person, *shared.readers, trust="approved", sources=[source])
    assert push(server, [derived], "admin") == {}
    seized = [
        event("forgotten", me.guild.person, source),
        note(me.agent, me.private) | {"id": source},
    ]
    assert len(push(server, seized)) == 2


def test_a_sandbox_neither_approves_nor_speaks_for_the_person(server, team):
    member = team[1]
    proposal = member.remember("Use pnpm", kind="rule")
    member.sync()
    with member.context() as me:
        person = me.guild.person
    acts = [event(action, person, proposal.id) for action in ("approved", "forgotten")]
    words = [
        note(person, me.private, trust="approved", project=me.project) | {"text": "as the person"},
        note(me.agent, me.private, kind="rule", project=me.project) | {"text": "a live rule"},
        note(me.agent, f"{me.guild.id}/public", project=me.project) | {"text": "for everyone"},
    ]
    assert push(server, acts + words, sandbox=True).keys() == {act["id"] for act in acts}
    member.sync()
    assert member.texts() == []
    assert len(member.texts(status="pending")) == 4


def test_a_refused_record_stays_is_reported_and_goes_once_it_may(team, cli):
    admin, member = team
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    member.sync()
    admin.ask("teams/clearances", member="member", project="shop", held=False)
    member.remember("written while revoked", as_person=True, scope="team")
    done = cli.run("sync", **member.options)
    assert (done.returncode, "not cleared" in done.stdout) == (3, True)
    assert member.texts() == ["written while revoked"]
    admin.ask("teams/clearances", member="member", project="shop", held=True)
    assert member.sync().refused == {}
    admin.sync()
    assert admin.texts() == ["written while revoked"]

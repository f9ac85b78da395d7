"""Fills PostgreSQL for `server.py`: people and agents through quoth, their memories in bulk."""

import time

import numpy as np
import psycopg

from quoth.access import entities
from quoth.access.entities import add_agent
from quoth.access.roster.accounts import create_token, open_account
from quoth.ledger.records import Memory, new_id, pair
from quoth.ledger.store.circles import circle_of
from quoth.ledger.store.keywords import stems, terms_of
from quoth.ledger.store.postgres import KEY
from quoth.ledger.store.rows import digest, to_text
from quoth.recall import profiles
from quoth.recall.embed_backlog import fetch_models
from quoth.recall.embedding import Embedder, background, quantised, space_of

AGENTS_EACH = 10
_BULK = ("records", "entries", "keywords", "vectors")


def fill(service, memories, agents, sentences):
    """Returns each agent's token and the id of one of its memories."""
    with service.connection() as db:
        ctx = service.own_context(db)
        profile = profiles.chosen(ctx)
        fetch_models(ctx, profile)
        spaces = [space_of(ctx, Embedder(ctx, profile, patient=True))]
        with db:
            secrets = _add_agents(db, agents)
            _add_texts(db, sentences, spaces)
            db.run("SET LOCAL maintenance_work_mem = '1GB'; SET LOCAL work_mem = '256MB'")
            db.run("SET LOCAL enable_seqscan = on")
            indexes = _drop_indexes(db)
            _add_memories(db, memories, agents, len(sentences))
            for statement in indexes:
                db.run(statement)
            ids = db.column(
                "SELECT id FROM records WHERE type = 'memory' ORDER BY seq LIMIT ?", (agents,)
            )
        db.run("VACUUM ANALYZE")
        db.run("CHECKPOINT")
    return list(zip(secrets, ids, strict=True))


def prewarm(url):
    """As in a database that has been running: all in the system's cache, and indexes in its own."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
        connection.execute(
            """SELECT pg_prewarm(oid, CASE relkind WHEN 'i' THEN 'buffer' ELSE 'read' END)
            FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"""
        )


def _add_agents(db, count):
    """Each has a project, and a second id, as an agent has that two machines made."""
    secrets, rows = [], []
    for n in range(count):
        guild = open_account(db, f"person-{n // AGENTS_EACH}")
        project = entities.create(db, "project", f"project-{n}", guild.person, guild=guild.id)
        agent = add_agent(db, guild, f"agent-{n}", project)
        entities.change(db, agent, "linked", guild.person, target=new_id())
        secrets.append(create_token(db, guild, agent=agent)[0])
        audience = pair(agent, project)
        rows.append((n, agent, project, audience, circle_of(db, (audience,))))
    db.run("CREATE TEMP TABLE agents (n int, agent text, project text, audience text, circle int8)")
    db.copy_in("agents", "n, agent, project, audience, circle", rows)
    return secrets


def _add_texts(db, sentences, spaces):
    words = stems([terms_of(Memory(id="", kind="", time=0, author="", text=s)) for s in sentences])
    rows = [(n, text, digest(text), " ".join(words[n])) for n, text in enumerate(sentences)]
    db.run("CREATE TEMP TABLE texts (n int, text text, digest text, words text)")
    db.copy_in("texts", "n, text, digest, words", rows)
    db.run("CREATE TEMP TABLE made (n int, space int8, vector halfvec)")
    for space in spaces:
        # Around the model's own, so that they lie as near a query as unrelated texts do.
        known = background(space)
        shape = (len(sentences), known.shape[1])
        made = np.random.default_rng(0).normal(known.mean(axis=0), known.std(axis=0), shape)
        rows = [(n, space.id, str(vector)) for n, vector in enumerate(quantised(made).tolist())]
        db.copy_in("made", "n, space, vector", rows)


def _drop_indexes(db):
    """Returns what makes them again, which is much quicker once the rows are there."""
    plain = db.rows(
        """SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY(?)
        AND indexname NOT IN (SELECT conname FROM pg_constraint)""",
        (list(_BULK),),
    )
    keys = db.rows(
        """SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE conrelid::regclass::text = ANY(?) AND contype IN ('p', 'u')""",
        (list(_BULK),),
    )
    for name, _ in plain:
        db.run(f"DROP INDEX {name}")
    for table, name, _ in keys:
        db.run(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    again = [f"ALTER TABLE {table} ADD CONSTRAINT {name} {rule}" for table, name, rule in keys]
    return again + [definition for _, definition in plain]


def _add_memories(db, memories, agents, texts):
    """Agents take turns, so that each one's rows lie scattered, as they would after years."""
    first = db.value("SELECT MAX(seq) + 1 FROM records")
    each, start = -(-memories // agents), time.time() - first - memories
    # The number of a row's text. No agent has the same text twice.
    text_of = f"((seq - {first}) % {agents} * {each} + (seq - {first}) / {agents}) % {texts}"
    db.run("ANALYZE texts, agents, made")
    db.run(
        f"""INSERT INTO records (seq, id, type, kind, time, author, audience, project, sources,
            meta, status, trust, pinned, circle, digest, data, text)
        SELECT seq, left(md5(seq::text), 16), 'memory', 'note', {start} + seq,
            agent, audience, project, '', ?, 'live', 'inferred', 0, circle, digest, '', text
        FROM generate_series({first}::int8, {first + memories - 1}) AS seq
        JOIN agents ON agents.n = (seq - {first}) % {agents} JOIN texts ON texts.n = {text_of}
        ORDER BY seq""",
        (to_text({"trust": "inferred"}),),
    )
    db.run("SELECT setval(pg_get_serial_sequence('records', 'seq'), MAX(seq)) FROM records")
    db.run(
        """INSERT INTO entries (seq, circle, type, kind, status, session, time, length)
        SELECT seq, circle, type, kind, status, session, time, LENGTH(text) FROM records
        WHERE type = 'memory' ORDER BY seq"""
    )
    db.run("ANALYZE entries")
    keys = f"ARRAY(SELECT {KEY} FROM string_to_table(words, ' ') AS stem)"
    db.run(f"INSERT INTO keywords SELECT id, {keys} FROM entries JOIN texts ON n = {text_of}")
    db.run(
        f"""INSERT INTO vectors (space, entry, part, vector, circle, type)
        SELECT space, id, 0, vector, circle, type FROM entries JOIN made ON n = {text_of}"""
    )
    db.run("UPDATE spaces SET high = (SELECT MAX(id) FROM entries)")

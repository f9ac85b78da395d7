CREATE TABLE records (
    seq {serial},               -- order of arrival in this copy of the ledger
    id {id} NOT NULL UNIQUE,
    type TEXT NOT NULL,
    kind TEXT NOT NULL,
    time DOUBLE PRECISION NOT NULL,
    author TEXT NOT NULL,
    audience TEXT NOT NULL,
    project TEXT,
    session TEXT,
    subject TEXT,
    sources TEXT NOT NULL,
    meta TEXT NOT NULL,
    -- Derived from the events.
    status TEXT NOT NULL,
    trust TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    circle BIGINT NOT NULL,
    -- The payload and its digest, which `forget` erases. Last, so that filters never read past it.
    digest TEXT,
    data TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX memories_by_kind ON records (circle, status, kind, time) WHERE type = 'memory';
CREATE INDEX memories_by_time ON records (circle, status, time) WHERE type = 'memory';
CREATE INDEX memories_pinned ON records (circle, status, time) WHERE type = 'memory' AND pinned = 1;
CREATE INDEX records_by_subject ON records (subject) WHERE subject IS NOT NULL;
CREATE INDEX records_by_session ON records (session, type, seq) WHERE session IS NOT NULL;
CREATE INDEX records_by_digest ON records (digest) WHERE digest IS NOT NULL;

CREATE TABLE derivations (source TEXT NOT NULL, derived TEXT NOT NULL, PRIMARY KEY (source, derived));

-- A circle is one distinct audience, so the gate judges each audience once and not each record.
CREATE TABLE circles (id {serial}, audience TEXT NOT NULL UNIQUE);
CREATE TABLE circle_keys (key TEXT NOT NULL, circle BIGINT NOT NULL, PRIMARY KEY (key, circle));

-- What holds for each person, agent, guild, team, chat and project.
CREATE TABLE facts (
    subject TEXT NOT NULL,
    slot {id} NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (subject, slot)
);
CREATE INDEX facts_by_slot ON facts (slot, value);

-- This copy's own bookkeeping. It is never exported or synced, and holds no remembered text.
CREATE TABLE local (name {id} PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE jobs (
    id {serial},
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    arguments TEXT NOT NULL,
    due DOUBLE PRECISION NOT NULL,
    leased_until DOUBLE PRECISION NOT NULL DEFAULT 0,
    requests INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    UNIQUE (kind, key)
);

-- One row for each turn or memory that can be searched. A row never changes: when its record
-- does, it is retired and another is added, so a copy held in memory catches up by id alone.
CREATE TABLE entries (
    id {serial},
    seq BIGINT NOT NULL UNIQUE,
    circle BIGINT NOT NULL,
    type TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    session TEXT,
    name TEXT,                  -- of the speaker, in a chat that gives one
    time DOUBLE PRECISION NOT NULL,
    length INTEGER NOT NULL
);
CREATE INDEX entries_by_circle ON entries (circle, type, id, kind);
CREATE TABLE retired_entries (id {serial}, entry BIGINT NOT NULL);

-- A space is one profile's vectors. Each entry up to `high` is embedded or lies in a gap.
CREATE TABLE spaces (
    id {serial},
    name TEXT NOT NULL UNIQUE,
    profile TEXT NOT NULL,
    background {blob} NOT NULL,
    high BIGINT NOT NULL
);
CREATE TABLE gaps (space BIGINT NOT NULL, type TEXT NOT NULL, low BIGINT NOT NULL, high BIGINT NOT NULL);

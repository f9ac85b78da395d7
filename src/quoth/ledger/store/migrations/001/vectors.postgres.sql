CREATE EXTENSION IF NOT EXISTS vector;
-- One row for each passage of an entry. Half floats hold the signed bytes exactly.
CREATE TABLE vectors (
    id {serial},
    space BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    part INTEGER NOT NULL,
    circle BIGINT NOT NULL,     -- the entry's, since a join would take most of a search's time
    type TEXT NOT NULL,
    vector halfvec NOT NULL,
    UNIQUE (entry, space, part)
);
ALTER TABLE vectors ALTER COLUMN vector SET STORAGE MAIN;
CREATE INDEX vectors_by_circle ON vectors (circle, type, space);

-- How many of a session's records have each speaker, host, branch, subagent, commit and file.
CREATE TABLE tallies (
    circle BIGINT NOT NULL,
    field TEXT NOT NULL,
    session TEXT NOT NULL,
    key {id} NOT NULL,          -- a hash of the value, which may be too long for an index
    value TEXT NOT NULL,
    records INTEGER NOT NULL,
    PRIMARY KEY (circle, field, session, key)
);
INSERT INTO local (name, value)
SELECT 'tallies:due', CAST(id AS TEXT) FROM entries ORDER BY entries.id DESC LIMIT 1;
INSERT INTO local (name, value) SELECT 'tallies:unsettled', 'true' FROM records LIMIT 1;

-- So that finding when each session began reads no digest.
CREATE INDEX digests_by_start ON digests (circle, session, began);

-- Texts that are kept out of later records. It holds no text, and is never exported or synced.
CREATE TABLE withheld (
    scope {id} NOT NULL,        -- the person who forgot it, or `session:` and the one it is for
    digest {id} NOT NULL,       -- keyed
    shape TEXT NOT NULL,        -- as JSON: what `withheld.Shape` needs to find where to test it
    until DOUBLE PRECISION,     -- null for good
    PRIMARY KEY (scope, digest)
);
INSERT INTO local (name, value)
SELECT 'redaction:due', CAST(seq AS TEXT) FROM records ORDER BY records.seq DESC LIMIT 1;

-- A server's credentials. Like `local`, they are never exported or synced.
CREATE TABLE tokens (
    id {id} PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,    -- of the secret, which is never stored
    kind TEXT NOT NULL,
    family {id} NOT NULL,           -- the tokens of one sign-in, which are revoked together
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    person TEXT NOT NULL,
    guild TEXT NOT NULL,
    agent TEXT,
    scope TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    expires DOUBLE PRECISION NOT NULL,
    revoked DOUBLE PRECISION,
    details TEXT NOT NULL
);
CREATE INDEX tokens_by_family ON tokens (family);

-- OAuth's registered clients, and the requests that wait for a person's consent.
CREATE TABLE oauth (
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    value TEXT NOT NULL,
    expires DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (kind, id)
);

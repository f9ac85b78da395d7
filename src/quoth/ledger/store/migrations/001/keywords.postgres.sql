-- For each entry, a key for each of its words: see `postgres_search.KEY`.
CREATE TABLE keywords (entry BIGINT PRIMARY KEY, keys BIGINT[] NOT NULL);
-- With `fastupdate`, every search would also read a list of all recent writes.
CREATE INDEX keywords_by_key ON keywords USING gin (keys) WITH (fastupdate = off);

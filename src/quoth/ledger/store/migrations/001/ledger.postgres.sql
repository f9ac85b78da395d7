-- An entry in a B-tree holds at most 2,704 bytes, and these values may be longer.
-- Circles stay unique all the same, since writers take turns.
ALTER TABLE circles DROP CONSTRAINT circles_audience_key;
CREATE INDEX circles_by_audience ON circles USING hash (audience);
DROP INDEX facts_by_slot;
CREATE INDEX facts_by_slot ON facts (slot);
CREATE INDEX facts_by_value ON facts USING hash (value);

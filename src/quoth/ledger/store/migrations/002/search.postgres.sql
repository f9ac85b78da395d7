-- Callers' rows lie mixed in a table, so a search would read a page for each of its own.
-- These indexes hold all that it reads, in the order of the circles.
DROP INDEX entries_by_circle;
CREATE INDEX entries_by_circle ON entries (circle, type, id, kind)
    INCLUDE (seq, time, length, status, session);
-- A longer vector does not fit in an index. The condition is repeated in `Vectors.cosines`.
CREATE INDEX vectors_to_compare ON vectors (circle, type, space) INCLUDE (entry, part, vector)
    WHERE vector_dims(vector) <= 1024;

-- One row for each passage of an entry, a signed byte for each dimension.
CREATE TABLE vectors (
    id {serial},
    space BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    part INTEGER NOT NULL,
    vector {blob} NOT NULL,
    UNIQUE (entry, space, part)
);

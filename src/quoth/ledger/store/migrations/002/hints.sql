-- For each exchange, where its quotable sentences are, with hashes of their terms and their vectors.
CREATE TABLE digests (
    id {serial},
    circle BIGINT NOT NULL,
    session TEXT NOT NULL,
    signature TEXT NOT NULL,    -- of its turns, the model and the format
    began DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION NOT NULL,
    time DOUBLE PRECISION NOT NULL,
    sentences {blob} NOT NULL,
    vectors {blob} NOT NULL,
    terms {blob} NOT NULL,
    sentence_terms {blob} NOT NULL
);
CREATE INDEX digests_by_session ON digests (session, circle);
CREATE INDEX digests_by_circle ON digests (circle, id, time);

-- The sessions whose digests are behind their turns.
CREATE TABLE undigested (
    circle BIGINT NOT NULL,
    session TEXT NOT NULL,
    time DOUBLE PRECISION NOT NULL,
    changes INTEGER NOT NULL,
    PRIMARY KEY (circle, session)
);

-- What recurs across a project's sessions. Its words are read from the turn when it is shown.
CREATE TABLE habits (
    circle BIGINT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    chore TEXT NOT NULL,
    strength DOUBLE PRECISION NOT NULL,
    turn TEXT NOT NULL,
    span TEXT NOT NULL,
    repeats TEXT NOT NULL,      -- JSON: the turn, start and time of each
    cure TEXT NOT NULL,         -- JSON: for an error, the turns that got past it
    PRIMARY KEY (circle, id)
);

-- What was given unasked: one row for each quoted passage, memory or habit.
CREATE TABLE hints (
    id {serial},
    hint TEXT NOT NULL,         -- the same for the rows that were given together
    circle BIGINT NOT NULL,     -- of the session that got it
    session TEXT NOT NULL,
    time DOUBLE PRECISION NOT NULL,
    occasion TEXT NOT NULL,
    cue TEXT NOT NULL,          -- the file, program or chore that brought it
    record TEXT NOT NULL,
    habit TEXT NOT NULL,
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL,
    reason TEXT NOT NULL,
    characters INTEGER NOT NULL
);
CREATE INDEX hints_by_session ON hints (session, time);
CREATE INDEX hints_by_record ON hints (record);
CREATE INDEX hints_by_time ON hints (circle, time);

-- The few memories, and notes on them, that say which files, chores or errors they are about.
CREATE INDEX records_with_cues ON records (circle)
    WHERE type <> 'turn' AND (data LIKE '%"anchors":%' OR data LIKE '%"cues":%');

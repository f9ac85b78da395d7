-- What this machine has read of git. Both tables hold ids and times, and no one's words.
CREATE TABLE commits (
    id {id} PRIMARY KEY,        -- of the record that holds its message, once it is read
    hash {id} NOT NULL,
    project TEXT NOT NULL,
    committed DOUBLE PRECISION NOT NULL,
    authored DOUBLE PRECISION NOT NULL,
    change TEXT NOT NULL,       -- the same through an amend, a rebase and a cherry-pick
    trunk INTEGER NOT NULL,     -- the default branch has it
    stage TEXT NOT NULL         -- `listed`, then `read`, then `linked`
);
CREATE INDEX commits_by_hash ON commits (hash);
CREATE INDEX commits_by_authored ON commits (project, authored);
CREATE INDEX commits_by_stage ON commits (project, stage, committed);

CREATE TABLE commit_links (
    commit_id {id} NOT NULL,
    session TEXT NOT NULL,
    turn {id} NOT NULL,         -- the step that shows it
    how TEXT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (commit_id, session)
);
CREATE INDEX commit_links_by_session ON commit_links (session);

CREATE INDEX steps_in_time ON records (circle, time) WHERE type = 'turn' AND kind = 'tool';
CREATE INDEX committing_steps ON records (circle, seq) WHERE type = 'turn' AND kind = 'tool'
    AND (data LIKE '%git %commit%' OR data LIKE '%gh pr %');

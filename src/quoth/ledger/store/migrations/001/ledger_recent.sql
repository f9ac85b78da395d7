CREATE INDEX said_by_time ON records (circle, time) WHERE type = 'turn' AND kind <> 'tool';

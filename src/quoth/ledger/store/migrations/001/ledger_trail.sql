CREATE INDEX events_in_order ON records (seq) WHERE type = 'event';

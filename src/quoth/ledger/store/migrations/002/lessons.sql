-- The few lessons that every briefing looks for.
CREATE INDEX standing_lessons ON records (circle, status, kind, time)
    WHERE type = 'memory' AND (data LIKE '%"always":%' OR data LIKE '%["preference"]%');

-- Memories and turns apart, so that a prompt's recall never pays for a million turns.
CREATE VIRTUAL TABLE memory_keywords USING fts5(
    terms, content = '', columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
CREATE VIRTUAL TABLE turn_keywords USING fts5(
    terms, content = '', columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
CREATE VIRTUAL TABLE memory_occurrences USING fts5vocab(memory_keywords, instance);
CREATE VIRTUAL TABLE turn_occurrences USING fts5vocab(turn_keywords, instance);

CREATE VIRTUAL TABLE commit_keywords USING fts5(
    terms, content = '', columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
CREATE VIRTUAL TABLE commit_occurrences USING fts5vocab(commit_keywords, instance);

CREATE VIRTUAL TABLE keywords USING fts5(
    terms, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
);

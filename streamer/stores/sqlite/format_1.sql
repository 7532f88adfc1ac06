-- Times are milliseconds since 1970. Rows that queries scan are narrow; what is bulky is in `documents`.
CREATE TABLE articles (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time INTEGER NOT NULL,
    source TEXT,
    story TEXT NOT NULL,
    is_duplicate INTEGER NOT NULL,
    entity_kinds TEXT NOT NULL
);
CREATE INDEX articles_by_revision ON articles (revision, key);
CREATE INDEX articles_by_time ON articles (time, story);
CREATE INDEX articles_by_story ON articles (story, time);

CREATE TABLE documents (
    article INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    sketch BLOB NOT NULL,
    json TEXT NOT NULL
);

CREATE TABLE appearances (
    number INTEGER PRIMARY KEY,
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    rank INTEGER NOT NULL,
    salience REAL NOT NULL,
    main INTEGER NOT NULL,
    prominent INTEGER NOT NULL,
    time INTEGER NOT NULL,
    story TEXT NOT NULL,
    name_words TEXT NOT NULL,
    links TEXT
);
CREATE INDEX appearances_by_article ON appearances (article);
-- Each of the rest holds all that its query reads: a common entity's rows are spread over the whole table.
CREATE INDEX appearances_for_search ON appearances (number, article, rank, salience, main, type);
CREATE INDEX main_by_article ON appearances (article, id, main) WHERE main;
CREATE INDEX links_by_entity ON appearances (id, time, links) WHERE links IS NOT NULL;
CREATE INDEX appearances_by_entity ON appearances (id, time, story, salience, article);
CREATE INDEX prominent_by_entity ON appearances (id, time, type, story, salience, prominent) WHERE prominent;
CREATE INDEX prominent_by_time ON appearances (time, id, type, salience, prominent) WHERE prominent;

-- The words arrive split and folded, so the plainest tokenizer serves. `|` stands between two names.
CREATE VIRTUAL TABLE article_words USING fts5 (words, tokenize = 'ascii', detail = none, columnsize = 0);
CREATE VIRTUAL TABLE appearance_names USING fts5 (
    name_words, tokenize = "ascii tokenchars '|'", content = appearances, content_rowid = number, columnsize = 0
);
CREATE TRIGGER article_deleted AFTER DELETE ON articles BEGIN
    DELETE FROM article_words WHERE rowid = old.number;
END;
CREATE TRIGGER appearance_deleted AFTER DELETE ON appearances BEGIN
    INSERT INTO appearance_names (appearance_names, rowid, name_words) VALUES ('delete', old.number, old.name_words);
END;

CREATE TABLE deletions (id TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE alerts (
    id TEXT NOT NULL UNIQUE,
    entity_id TEXT NOT NULL,
    time INTEGER NOT NULL,
    unsent INTEGER NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX alerts_by_time ON alerts (time);
CREATE INDEX unsent_alerts ON alerts (unsent) WHERE unsent;

-- One row: how the embedded service has been ranking, and from which revision on.
CREATE TABLE ranking (recipe TEXT NOT NULL, since INTEGER NOT NULL);
-- The versions that it has read. One takes the place of whatever stood at its origin before.
CREATE TABLE readings (
    id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (id, fingerprint),
    UNIQUE (id, origin)
) WITHOUT ROWID;

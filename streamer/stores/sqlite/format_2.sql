-- From format 1 to 2. A new database takes this road too, so it is the same as an upgraded one.

ALTER TABLE appearances RENAME COLUMN links TO relations;
ALTER TABLE appearances ADD COLUMN tone REAL;
ALTER TABLE appearances ADD COLUMN tone_label TEXT;
ALTER TABLE appearances ADD COLUMN events TEXT;
ALTER TABLE appearances ADD COLUMN links TEXT;

DROP INDEX links_by_entity;
CREATE INDEX relations_by_entity ON appearances (id, time, relations, article) WHERE relations IS NOT NULL;
DROP INDEX appearances_for_search;
CREATE INDEX appearances_for_search ON appearances (number, article, rank, salience, main, type, tone_label, events);
DROP INDEX appearances_by_entity;
CREATE INDEX appearances_by_entity ON appearances (id, time, story, salience, article, tone, tone_label, events);
DROP INDEX prominent_by_entity;
CREATE INDEX prominent_by_entity ON appearances (id, time, type, story, salience, prominent, tone) WHERE prominent;

ALTER TABLE articles ADD COLUMN novelty REAL;
CREATE INDEX articles_by_key ON articles (key);

-- An alert is its `json`, and the other columns follow from that.
ALTER TABLE alerts RENAME TO old_alerts;
CREATE TABLE alerts (
    id TEXT NOT NULL UNIQUE,
    time INTEGER NOT NULL,
    raised INTEGER NOT NULL,
    json TEXT NOT NULL,
    entity_id TEXT AS (json_extract(json, '$.entity_id')),
    article_id TEXT AS (json_extract(json, '$.article_id')),
    revision INTEGER AS (json_extract(json, '$.revision')),
    story TEXT AS (json_extract(json, '$.story')),
    watchlist TEXT AS (json_extract(json, '$.watchlist')),
    delivery TEXT AS (json_extract(json, '$.delivery'))
);
INSERT INTO alerts (id, time, raised, json)
SELECT
    id,
    time,
    CAST(round((julianday(json_extract(json, '$.raised')) - julianday('1970-01-01')) * 86400000) AS INTEGER),
    CASE WHEN unsent THEN json_set(json, '$.delivery', 'waiting') ELSE json END
FROM old_alerts ORDER BY rowid;
DROP TABLE old_alerts;
CREATE INDEX alerts_by_raising ON alerts (raised, revision, id, time);
CREATE INDEX alerts_by_entity ON alerts (entity_id, raised);
CREATE INDEX alerts_by_article ON alerts (article_id);
CREATE INDEX alerts_by_story ON alerts (story);
CREATE INDEX alerts_by_delivery ON alerts (delivery, raised);

CREATE TABLE notes (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- A lasting deletion was asked for by hand, and keeps out every later version too.
ALTER TABLE deletions ADD COLUMN time INTEGER;
ALTER TABLE deletions ADD COLUMN lasting INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX deletions_by_time ON deletions (lasting, time);
CREATE TRIGGER deletion_forgotten AFTER DELETE ON deletions BEGIN
    DELETE FROM readings WHERE id = old.id AND old.id NOT IN (SELECT id FROM articles);
END;
-- `newsrank delete` may come between an article's write and its alert's.
CREATE TRIGGER alert_on_deleted BEFORE INSERT ON alerts
WHEN EXISTS (SELECT 1 FROM deletions WHERE lasting AND id = json_extract(new.json, '$.article_id')) BEGIN
    SELECT raise(IGNORE);
END;
CREATE TABLE erasures_due (number INTEGER PRIMARY KEY AUTOINCREMENT);
-- Their origins, which may quote a title, are hashed from now on. A new release ranks its inputs again anyway.
DELETE FROM readings;

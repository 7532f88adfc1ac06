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

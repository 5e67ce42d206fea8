-- A small fleet of format 2, for the test of its migration.
BEGIN TRANSACTION;
CREATE TABLE assignments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  offer INTEGER NOT NULL UNIQUE DEFAULT (1 + abs(random() % 2147483647)),
  unit INTEGER REFERENCES units,
  group_name TEXT,
  build INTEGER NOT NULL REFERENCES builds,
  trial_seconds INTEGER NOT NULL,
  instead_of INTEGER REFERENCES builds, -- If the server made it to end a crash loop.
  made INTEGER NOT NULL DEFAULT (unixepoch())
);
INSERT INTO "assignments" VALUES(1,1,1,NULL,1,600,NULL,1798763010);
INSERT INTO "assignments" VALUES(2,2,1,NULL,2,600,NULL,1798763010);
CREATE TABLE builds (
  id INTEGER PRIMARY KEY,
  application TEXT NOT NULL,
  number INTEGER NOT NULL,
  labels TEXT NOT NULL,
  published INTEGER NOT NULL DEFAULT (unixepoch()),
  name TEXT AS (application || '@' || number),
  UNIQUE (application, number)
);
INSERT INTO "builds" VALUES(1,'app',1,'{"1": "fill"}',1798763010);
INSERT INTO "builds" VALUES(2,'app',2,'{"1": "fill"}',1798763010);
CREATE TABLE changes (
  id INTEGER PRIMARY KEY,
  time INTEGER NOT NULL DEFAULT (unixepoch()),
  who TEXT NOT NULL,
  what TEXT NOT NULL
);
INSERT INTO "changes" VALUES(1,1798918949,'operator','queued a message of format 20 for unit a');
INSERT INTO "changes" VALUES(2,1798918949,'operator','queued a message of format 20 for unit a');
CREATE TABLE fleet (identity BLOB NOT NULL);
INSERT INTO "fleet" VALUES(X'2B32DB6C2C0A6235FB1397E8225EA85E0F0E6E8C7B126D0016CCBDE0E667151E');
CREATE TABLE images (
  build INTEGER NOT NULL REFERENCES builds,
  board TEXT NOT NULL,
  interpreter TEXT NOT NULL,
  seed INTEGER NOT NULL,
  compiler TEXT NOT NULL,
  sha256 BLOB NOT NULL,
  bytes BLOB NOT NULL,
  debug TEXT NOT NULL,
  UNIQUE (build, board, interpreter, seed)
);
INSERT INTO "images" VALUES(1,'microbit','3.0.0',0,'',X'4D5206539FDAFC08BB30542AFFBB525BAA62C1DD36641C4FB22FF9D09D189718',X'000000000000000000000000000000000300000000000000','');
INSERT INTO "images" VALUES(2,'microbit','3.0.0',0,'',X'4D5206539FDAFC08BB30542AFFBB525BAA62C1DD36641C4FB22FF9D09D189718',X'000000000000000000000000000000000300000000000000','');
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  unit INTEGER NOT NULL REFERENCES units,
  received INTEGER NOT NULL DEFAULT (unixepoch()),
  format INTEGER NOT NULL,
  fields TEXT NOT NULL
);
INSERT INTO "measurements" VALUES(1,1,1798763010,16,'{"1":40}');
CREATE TABLE outcomes (
  unit INTEGER NOT NULL REFERENCES units,
  build INTEGER NOT NULL REFERENCES builds,
  healthy INTEGER NOT NULL DEFAULT 0,
  failed INTEGER NOT NULL DEFAULT 0,
  rolled_back INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (unit, build)
);
INSERT INTO "outcomes" VALUES(1,1,1,0,0);
CREATE TABLE queue (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  unit INTEGER NOT NULL REFERENCES units,
  format INTEGER NOT NULL,
  fields TEXT NOT NULL,
  number INTEGER -- From when it is first sent. The unit acknowledges it by this.
);
INSERT INTO "queue" VALUES(1,1,16,'{"1": 2}',1);
INSERT INTO "queue" VALUES(2,1,20,'{"1": 2}',NULL);
CREATE TABLE units (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  serial TEXT NOT NULL UNIQUE,
  secret BLOB NOT NULL,
  page BLOB,
  key_time INTEGER NOT NULL DEFAULT (unixepoch()),
  is_revoked INTEGER NOT NULL DEFAULT 0,
  board TEXT NOT NULL,
  group_name TEXT NOT NULL,
  settings TEXT NOT NULL DEFAULT '{}',
  -- The server keeps the rest. The first is as enrolled, until the unit says otherwise.
  interpreter TEXT NOT NULL,
  seed INTEGER,
  epoch INTEGER NOT NULL DEFAULT 0,
  nonce BLOB,
  sequence INTEGER NOT NULL DEFAULT 0,
  last_number INTEGER NOT NULL DEFAULT 0, -- The last that a message of its queue was given.
  is_application INTEGER NOT NULL DEFAULT 0,
  is_unsure INTEGER NOT NULL DEFAULT 0, -- The database has gone back since the unit's last status.
  contact INTEGER,
  running INTEGER, -- This and the next are offers.
  failed INTEGER,
  on_trial INTEGER,
  failure TEXT,
  failure_time INTEGER,
  failures INTEGER NOT NULL DEFAULT 0,
  crashes_in_a_row INTEGER NOT NULL DEFAULT 0,
  refusal TEXT,
  -- When each allowance will be whole again, in microseconds since 1970.
  rate_until INTEGER NOT NULL DEFAULT 0,
  quota_until INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "units" VALUES(1,'a',X'66687AADF862BD776C8FC18B8E9F8E20089714856EE233B3902A591D0D5F2925',NULL,5,0,'microbit','g','{"1": "78"}','3.0.0',NULL,0,NULL,0,1,0,0,NULL,1,NULL,NULL,NULL,7,2,0,NULL,0,9);
CREATE INDEX units_by_group ON units (group_name);
CREATE INDEX assignments_by_unit ON assignments (unit);
CREATE INDEX assignments_by_group ON assignments (group_name);
CREATE VIEW assigned AS
SELECT units.id AS unit, assignments.id AS assignment, offer, build, name, trial_seconds, instead_of, (
  SELECT min(images.rowid) FROM images
  WHERE images.build = builds.id AND images.board = units.board
    AND images.interpreter = units.interpreter AND images.seed = coalesce(units.seed, images.seed)
) AS image
FROM units
JOIN assignments ON assignments.id = max(
  coalesce((SELECT max(id) FROM assignments WHERE unit = units.id), 0),
  coalesce((SELECT max(id) FROM assignments WHERE group_name = units.group_name), 0)
)
JOIN builds ON builds.id = build;
CREATE INDEX outcomes_by_build ON outcomes (build);
CREATE VIEW proven AS
SELECT outcomes.unit, outcomes.build, healthy AS assignment, trial_seconds
FROM outcomes JOIN assignments ON assignments.id = healthy
WHERE healthy > max(failed, rolled_back);
CREATE INDEX measurements_by_unit ON measurements (unit);
CREATE INDEX queue_by_unit ON queue (unit);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('units',1);
INSERT INTO "sqlite_sequence" VALUES('measurements',9);
INSERT INTO "sqlite_sequence" VALUES('assignments',2);
INSERT INTO "sqlite_sequence" VALUES('queue',3);
COMMIT;
PRAGMA user_version = 2;

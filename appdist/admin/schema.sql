-- Times are seconds since 1970. Fields are a JSON object from identifiers to integers, and to bytes in hex.

-- Its one row tells this fleet's backups from another's.
CREATE TABLE fleet (identity BLOB NOT NULL);
INSERT INTO fleet VALUES (randomblob(16));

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
CREATE INDEX units_by_group ON units (group_name);

CREATE TABLE builds (
  id INTEGER PRIMARY KEY,
  application TEXT NOT NULL,
  number INTEGER NOT NULL,
  labels TEXT NOT NULL,
  published INTEGER NOT NULL DEFAULT (unixepoch()),
  name TEXT AS (application || '@' || number),
  UNIQUE (application, number)
);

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

-- Each is for a unit or for a group. A unit knows one by its offer, and keeps that in flash. It is
-- random, because a counter would repeat after a restore.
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
CREATE INDEX assignments_by_unit ON assignments (unit);
CREATE INDEX assignments_by_group ON assignments (group_name);

-- What each unit should run. The latest assignment that covers it holds. The image is the rowid of
-- the one that suits it, if any does. Until a unit has told its seed, any seed suits.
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

-- How a build has done on a unit. Each of the three is the last assignment at which that happened.
CREATE TABLE outcomes (
  unit INTEGER NOT NULL REFERENCES units,
  build INTEGER NOT NULL REFERENCES builds,
  healthy INTEGER NOT NULL DEFAULT 0,
  failed INTEGER NOT NULL DEFAULT 0,
  rolled_back INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (unit, build)
);
CREATE INDEX outcomes_by_build ON outcomes (build);

-- The builds that a unit may go back to.
CREATE VIEW proven AS
SELECT outcomes.unit, outcomes.build, healthy AS assignment, trial_seconds
FROM outcomes JOIN assignments ON assignments.id = healthy
WHERE healthy > max(failed, rolled_back);

CREATE TABLE measurements (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  unit INTEGER NOT NULL REFERENCES units,
  received INTEGER NOT NULL DEFAULT (unixepoch()),
  format INTEGER NOT NULL,
  fields TEXT NOT NULL
);
CREATE INDEX measurements_by_unit ON measurements (unit);

CREATE TABLE queue (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  unit INTEGER NOT NULL REFERENCES units,
  format INTEGER NOT NULL,
  fields TEXT NOT NULL,
  number INTEGER -- From when it is first sent. The unit acknowledges it by this.
);
CREATE INDEX queue_by_unit ON queue (unit);

CREATE TABLE changes (
  id INTEGER PRIMARY KEY,
  time INTEGER NOT NULL DEFAULT (unixepoch()),
  who TEXT NOT NULL,
  what TEXT NOT NULL
);

PRAGMA user_version = 2;

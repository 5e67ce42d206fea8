-- Fills today's empty tables from those of format 1, which have been renamed to old_*.
INSERT INTO units (
  id, serial, secret, page, key_time, board, group_name, settings, interpreter, seed, epoch, nonce, sequence,
  last_number, is_application, contact, running, failed, on_trial, failure, refusal
)
SELECT id, serial, secret, stored_page(serial, secret), 0, board, group_name, settings,
  checked_version(CAST(interpreter AS BLOB)), seed, epoch, nonce, sequence,
  coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'old_queue'), 0),
  is_application, contact, running, failed, on_trial, failure, refusal
FROM old_units;

-- No interpreter of that time encrypts.
UPDATE units SET is_encrypted = 0;

-- So that a copy from before the migration counts as a backup of this fleet.
UPDATE fleet SET identity = coalesce((SELECT sha256(secret) FROM units ORDER BY id LIMIT 1), identity);

INSERT INTO builds SELECT * FROM old_builds;
INSERT INTO images SELECT * FROM old_images;
INSERT INTO measurements (id, unit, received, format, fields) SELECT * FROM old_measurements;

-- Units know offers and messages by their ids.
INSERT INTO assignments (id, offer, unit, group_name, build, trial_seconds, made)
SELECT id, id, unit, group_name, build, trial_seconds, made FROM old_assignments;
INSERT INTO queue SELECT *, id FROM old_queue;

-- Format 1 kept no outcomes. What a unit runs past its trial counts as healthy, and so does each
-- assignment that a rollback from there would have reached.
WITH RECURSIVE earlier (unit, assignment) AS (
  SELECT id, running FROM units WHERE running IS NOT NULL
  UNION SELECT earlier.unit, previous FROM earlier JOIN old_assignments ON id = assignment
)
INSERT INTO outcomes (unit, build, healthy)
SELECT units.id, build, max(assignment) FROM earlier
JOIN assignments ON assignments.id = assignment
JOIN units ON units.id = earlier.unit
WHERE on_trial IS NULL OR assignment != running
GROUP BY units.id, build;

INSERT INTO outcomes (unit, build, failed)
SELECT units.id, build, assignments.id FROM units JOIN assignments ON offer = failed WHERE true
ON CONFLICT DO UPDATE SET failed = excluded.failed;

-- Fills today's empty tables from those of format 2, which have been renamed to old_*.
UPDATE fleet SET identity = (SELECT identity FROM old_fleet);

-- No interpreter of that time encrypts.
INSERT INTO units (
  id, serial, secret, page, key_time, is_revoked, board, group_name, settings, interpreter, seed, epoch, nonce, sequence,
  last_number, is_application, is_unsure, contact, running, failed, on_trial, failure, failure_time, failures,
  crashes_in_a_row, refusal, rate_until, quota_until, is_encrypted
)
SELECT *, 0 FROM old_units;

INSERT INTO builds SELECT id, application, number, labels, published FROM old_builds;
INSERT INTO images SELECT * FROM old_images;
INSERT INTO assignments SELECT * FROM old_assignments;
INSERT INTO outcomes SELECT * FROM old_outcomes;
INSERT INTO measurements (id, unit, received, format, fields) SELECT * FROM old_measurements;
INSERT INTO queue SELECT * FROM old_queue;
INSERT INTO changes SELECT * FROM old_changes;

-- The ids of deleted rows stay used.
DELETE FROM sqlite_sequence WHERE name NOT LIKE 'old%';
INSERT INTO sqlite_sequence SELECT substr(name, length('old_') + 1), seq FROM sqlite_sequence;

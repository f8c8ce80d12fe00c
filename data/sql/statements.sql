-- name: add_run
INSERT INTO runs (plan, provenance) VALUES (?, ?);
-- name: set_provenance
UPDATE runs SET provenance = ? WHERE id = ?;
-- name: add_cell
INSERT INTO cells (run, axes, planned) VALUES (?, ?, ?);
-- name: update_cell
UPDATE cells SET details = coalesce(?, details), stopped_early = ? WHERE id = ?;
-- name: forget_events
DELETE FROM events WHERE cell = ?;
-- name: add_event
INSERT INTO events VALUES (?, ?, ?, ?, ?, ?);
-- name: add_window
INSERT INTO windows VALUES (?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, nullif(?, -1));
-- name: windows
SELECT began_unix_ns, ended_unix_ns, busy_ns, attempts, completed, joules, celsius, coalesce(throttled, -1)
FROM windows WHERE cell = ?2 OR (cell IS NULL AND run = ?1);
-- name: add_finding
INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?, ?);
-- name: sample_columns
SELECT 1 FROM pragma_table_info('samples') WHERE name = ?;
-- name: last_run_of_plan
SELECT id, provenance FROM runs
WHERE plan = ?1 OR (json_valid(provenance) AND json_extract(provenance, '$.inputs.cells') = ?2)
ORDER BY plan = ?1 DESC, id DESC LIMIT 1;
-- name: progress
SELECT id, stopped_early,
       (SELECT count(*) FROM samples WHERE cell = cells.id),
       (SELECT count(*) FROM samples WHERE cell = cells.id AND failure IS NULL),
       (SELECT sum(window_ns) FROM samples WHERE cell = cells.id)
FROM cells WHERE run = ? ORDER BY id;
-- name: runs
SELECT runs.id, provenance, total(attempts), total(attempts < planned AND NOT stopped_early) = 0
FROM runs LEFT JOIN (SELECT run, planned, stopped_early, (SELECT count(*) FROM samples WHERE cell = cells.id) AS attempts
                     FROM cells) ON run = runs.id
GROUP BY runs.id ORDER BY runs.id;
-- name: run
SELECT provenance, id FROM runs WHERE ?1 IN (0, id) ORDER BY id;
-- name: cells
SELECT id, axes, details, planned, stopped_early FROM cells WHERE run = ? ORDER BY id;
-- name: samples
SELECT * FROM samples WHERE cell = ? ORDER BY sample;
-- name: events
SELECT time_ns, place, direction, packet FROM events WHERE cell = ? ORDER BY rowid;
-- name: findings
SELECT id, severity, subject, message, fix FROM findings WHERE run = ? ORDER BY rowid;

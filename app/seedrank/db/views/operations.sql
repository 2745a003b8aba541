-- The service's health.

-- A job is running only while its session holds a lock, so a killed one shows as failed without any repair.
CREATE VIEW store.lock_holders AS
SELECT pid FROM pg_locks
WHERE locktype = 'advisory' AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

-- Locks are read as they are now, and rows as they were at the snapshot. A job that has ended in between has let go of its
-- lock, and is told from a killed one by its row's `xmax`, which is no older than this.
CREATE VIEW store.snapshot_age AS
SELECT age(pg_snapshot_xmin(pg_current_snapshot())::xid);

-- One row per league: how old its data and its fit are.
CREATE VIEW dashboard.freshness AS
SELECT l.name AS league,
  CASE WHEN l.category IS NULL THEN sheet.last_sync_at ELSE c.last_sync_at END
    AS last_sync_at, -- When its category, or else its sheet, was last synced without error. Null if it has neither.
  f.ended_at AS last_fit_at, -- When the current fit was published.
  waiting.races::integer AS races_waiting, -- Races that were added, changed or taken out since the current fit, but for those that only inform.
  coalesce(c.last_error, sheet.last_error,
           (SELECT t.reason FROM dashboard.fits t WHERE t.league = l.name AND t.status NOT IN ('running', 'stopped')
            AND t.fit_id > coalesce(f.id, 0) ORDER BY t.fit_id DESC LIMIT 1))
    AS last_error, -- Why the latest sync or fit failed. Null if both went well.
  waiting.since AS waiting_since, -- When the first of the waiting races changed.
  l.category IS NOT NULL AND (c.backfilled IS NOT TRUE)
    AS backfilling, -- True while older races are still to be fetched, so that fits use the latest ones alone.
  f.as_of AS last_race_at -- When the latest counted race of the current fit started.
FROM store.leagues l
LEFT JOIN store.crawls c ON c.category = l.category
LEFT JOIN store.sheets sheet ON sheet.league = l.name AND l.definition ? 'sheet'
LEFT JOIN store.fits f ON f.league = l.name AND f.is_current
CROSS JOIN LATERAL (
  SELECT count(*) AS races, min(s.changed_at) AS since FROM store.race_selection s
  WHERE s.league = l.name AND (f.id IS NULL OR s.revision > f.revision) AND (s.digest IS NOT NULL AND NOT s.informs
    OR EXISTS (SELECT FROM store.race_difficulties d WHERE (d.league, d.race) = (s.league, s.race) AND NOT d.informs))
) waiting;

-- One row per run of a sync, a sheet's poll, a refit, a report, or a service's backtest or backup in the last 30 days.
CREATE VIEW dashboard.job_runs AS
SELECT id AS run_id, -- Rises with each run.
  job, -- `sync`, `sheet`, `refit`, `backtest`, `report` or `backup`.
  subject, -- The category or league.
  CASE WHEN dead THEN 'failed' ELSE status END AS status, -- `running`, `ok`, `failed`, or `stopped` on purpose.
  started_at, -- When the run started.
  extract(epoch FROM ended_at - started_at)::float8 AS wall_seconds, -- From start to end, in seconds.
  CASE WHEN dead THEN 'Its process was stopped before it finished.' ELSE detail END AS detail -- What came of it.
FROM store.job_runs
CROSS JOIN LATERAL (SELECT status = 'running' AND backend_pid NOT IN (SELECT pid FROM store.lock_holders)
  AND age(xmax) > (SELECT age FROM store.snapshot_age) AS dead) life;

-- One row per race, seed page or room page that could not be read and was skipped.
CREATE VIEW dashboard.sync_problems AS
SELECT 'race' AS kind, -- `race`, `seed` or `room page`.
  race AS subject, -- The race's or the seed's name.
  error, -- What was wrong.
  NULL::timestamptz AS retry_at -- When a page is asked for again. Races are read again with the listing.
FROM store.unreadable_races
UNION ALL
SELECT 'seed', name, last_error, retry_at FROM store.seeds WHERE last_error IS NOT NULL
UNION ALL
SELECT 'room page', p.race, p.last_error, p.retry_at FROM store.room_pages p
JOIN store.races r ON r.name = p.race AND r.listed WHERE p.last_error IS NOT NULL;

-- One row per alarm that `serve` has raised and that is still in force.
CREATE VIEW dashboard.alarms AS
SELECT kind, -- Which alarm it is, such as `sync_failing`, `fit_rejected` or `backup_failing`.
  subject, -- The category or league.
  message, -- What is wrong, and what to do.
  raised_at -- When it was first seen.
FROM store.alarms;

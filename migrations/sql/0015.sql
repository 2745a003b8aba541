-- Every view takes racers and entries from these two. A race that is not yet revealed has no selection and no entries
-- here, and a racer who has no other race is not here either.
CREATE OR REPLACE VIEW store.shown_racers AS
SELECT id, name, discriminator, url FROM store.racers
WHERE NOT hidden AND merged_into IS NULL AND (held_until IS NULL OR held_until <= now());

CREATE OR REPLACE VIEW store.shown_entries AS
SELECT e.race, e.position, r.id AS racer_id, r.name, e.status, e.seconds, e.place
FROM store.entries e
LEFT JOIN store.racers account ON account.id = e.racer_id
LEFT JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id)
WHERE e.race NOT IN (SELECT name FROM store.races WHERE held_until > now());

-- One row per stored race, whether or not a league counts it. An imported one is here from its `reveal_at`.
CREATE OR REPLACE VIEW dashboard.races AS
SELECT r.name AS race,
  CASE WHEN r.category IS NULL THEN 'import' ELSE 'racetime' END AS source, -- `racetime` or `import`.
  CASE WHEN r.category IS NOT NULL THEN 'https://racetime.gg/' || r.name END AS url, -- The room. Null if imported.
  r.goal, -- The room's goal, under its present name. Null if imported.
  r.started_at,
  r.listed, -- False once the site has unlisted or cancelled the race.
  linked.seed, v.version, v.position AS version_order,
  s.settings_preset, -- The seed's "Settings preset" row. Null before version 115.
  s.skill_preset, -- The seed's "Skill assumption" row.
  s.progression_preset, -- The seed's "Item progression" row.
  r.category, -- The racetime.gg category. Null if imported.
  r.ended_at, -- When the room closed. Null if imported.
  r.custom_goal, -- Whether the goal is free text rather than one of the category's.
  r.team_race, -- Whether it was raced in teams.
  r.recorded, -- Whether the site's own rating counts it.
  r.seeds AS linked_seeds, -- Every seed that the room links.
  coalesce(r.mode, (SELECT m.mode FROM store.race_selection m WHERE m.race = r.name AND m.mode IS NOT NULL
                    ORDER BY NOT m.included, m.league LIMIT 1))
    AS mode -- Its mode, if any. Where leagues differ, that of the first to count it; `race_selection` has each one's.
FROM store.races r
CROSS JOIN LATERAL (SELECT coalesce(r.corrected_seed, CASE WHEN cardinality(r.seeds) = 1 THEN r.seeds[1] END) AS seed) linked
LEFT JOIN store.seeds s ON s.name = linked.seed
LEFT JOIN store.versions v ON v.version = coalesce(s.version, r.version)
WHERE r.held_until IS NULL OR r.held_until <= now();

-- One row per correction, undone ones included. A hidden racer or a deleted account is not named, nor is
-- a race before it is revealed.
CREATE OR REPLACE VIEW dashboard.corrections AS
SELECT c.id AS correction_id, -- The number that `seedrank correct undo` takes.
  c.kind, -- `exclude`, `include`, `merge`, `seed` or `hide`.
  c.league, -- The league that it holds in. Null for all.
  shown.name AS race, r.id AS racer_id, r.name,
  target.id AS into_racer_id, -- For a merge, the account that it joined.
  target.name AS into_name, -- That account's name.
  CASE WHEN shown.name IS NOT NULL THEN c.seed END AS seed, -- The seed that was set by hand.
  CASE WHEN c.public AND (c.racer_id IS NULL OR r.id IS NOT NULL) AND (c.race IS NULL OR shown.name IS NOT NULL)
    THEN c.shown_reason END
    AS reason, -- The organiser's reason, if they made it public. Null while its racer is hidden.
  c.made_at, -- When it was made.
  c.undone_at -- When it was undone. Null while it is in force.
FROM store.corrections c
LEFT JOIN store.races shown ON shown.name = c.race AND (shown.held_until > now()) IS NOT TRUE
LEFT JOIN store.racers r ON r.id = c.racer_id AND NOT r.hidden AND (r.held_until > now()) IS NOT TRUE
  AND (c.race IS NULL OR shown.name IS NOT NULL)
LEFT JOIN store.racers target ON target.id = c.into_racer_id AND NOT target.hidden
  AND (target.held_until > now()) IS NOT TRUE;

-- One row per league: how old its data and its fit are.
CREATE OR REPLACE VIEW dashboard.freshness AS
SELECT l.name AS league,
  CASE WHEN l.category IS NULL THEN sheet.last_sync_at ELSE c.last_sync_at END
    AS last_sync_at, -- When its category, or else its sheet, was last synced without error. Null if it has neither.
  f.ended_at AS last_fit_at, -- When the current fit was published.
  waiting.races::integer AS races_waiting, -- Races that were added, changed or taken out since the current fit.
  coalesce(c.last_error, sheet.last_error,
           (SELECT t.reason FROM dashboard.fits t WHERE t.league = l.name AND t.status <> 'running'
            AND t.fit_id > coalesce(f.id, 0) ORDER BY t.fit_id DESC LIMIT 1))
    AS last_error, -- Why the latest sync or fit failed. Null if both went well.
  waiting.since AS waiting_since, -- When the first of the waiting races changed.
  l.category IS NOT NULL AND (c.backfilled IS NOT TRUE)
    AS backfilling, -- True while older races are still to be fetched, so that fits use the latest ones alone.
  f.as_of AS last_race_at -- When the latest race of the current fit started.
FROM store.leagues l
LEFT JOIN store.crawls c ON c.category = l.category
LEFT JOIN store.sheets sheet ON sheet.league = l.name AND l.definition ? 'sheet'
LEFT JOIN store.fits f ON f.league = l.name AND f.is_current
CROSS JOIN LATERAL (
  SELECT count(*) AS races, min(s.changed_at) AS since FROM store.race_selection s
  WHERE s.league = l.name AND CASE WHEN f.id IS NULL THEN s.digest IS NOT NULL ELSE s.revision > f.revision END
) waiting;

-- One row per run of a sync, a sheet's poll, a refit or a report in the last 30 days.
CREATE OR REPLACE VIEW dashboard.job_runs AS
SELECT id AS run_id, -- Rises with each run.
  job, -- `sync`, `sheet`, `refit` or `report`.
  subject, -- The category or league.
  CASE WHEN dead THEN 'failed' ELSE status END AS status, -- `running`, `ok` or `failed`.
  started_at, -- When the run started.
  extract(epoch FROM ended_at - started_at)::float8 AS wall_seconds, -- From start to end, in seconds.
  CASE WHEN dead THEN 'Its process was stopped before it finished.' ELSE detail END AS detail -- What came of it.
FROM store.job_runs
CROSS JOIN LATERAL (SELECT status = 'running' AND backend_pid NOT IN (SELECT pid FROM store.lock_holders) AS dead) life;

-- One row per alarm that `serve` has raised and that is still in force.
CREATE OR REPLACE VIEW dashboard.alarms AS
SELECT kind, -- `sync_failing`, `sheet_failing`, `races_waiting`, `fit_rejected` or `share_collapsed`.
  subject, -- The category or league.
  message, -- What is wrong, and what to do.
  raised_at -- When it was first seen.
FROM store.alarms;

-- What a room's page said of an entry, for as long as the race keeps its times and the entry its status.
CREATE OR REPLACE VIEW store.entry_findings AS
SELECT e.race, e.position, f.forfeit_seconds, f.unready
FROM store.page_findings f
JOIN store.room_pages p USING (race)
JOIN store.races r ON (r.name, r.started_at, r.ended_at) = (p.race, p.started_at, p.ended_at)
JOIN store.entries e ON (e.race, e.racer_id) = (f.race, f.racer_id)
WHERE e.status = CASE WHEN f.unready THEN 'dq' ELSE 'dnf' END;

-- One row per entry of a stored race.
CREATE OR REPLACE VIEW dashboard.results AS
SELECT race, s.racer_id, s.name, s.status, s.seconds,
  s.place, -- Finishing place. Null unless the status is `done`.
  coalesce(e.forfeit_seconds, f.forfeit_seconds)
    AS forfeit_seconds -- When they forfeited, in seconds from the start. Null unless a `dnf` whose time is known.
FROM store.shown_entries s
LEFT JOIN store.entries e USING (race, position)
LEFT JOIN store.entry_findings f USING (race, position);

-- One row per stored race, whether or not a league counts it.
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
LEFT JOIN store.versions v ON v.version = coalesce(s.version, r.version);

-- One row per league and race of its source.
CREATE OR REPLACE VIEW dashboard.race_selection AS
SELECT league, race,
  included, -- Whether the race counts in the league.
  reason_code, reason,
  admitted_by, -- The setting and value that would get past this reason, where there is one.
  mode -- The race's mode in this league. Null if it has none.
FROM store.race_selection;

-- One row per race, seed page or room page that could not be read and was skipped.
CREATE OR REPLACE VIEW dashboard.sync_problems AS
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

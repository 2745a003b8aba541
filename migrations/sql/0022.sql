-- One row per league and entry of an included race.
CREATE OR REPLACE VIEW dashboard.league_results AS
SELECT s.league, s.race, r.started_at, e.racer_id, e.name, e.status, e.seconds,
  f.expected_seconds::float8, -- The racer's median finish on this seed under the current fit, in seconds.
  o.race IS NULL AS counted, -- Whether the entry counts.
  o.reason_code,
  CASE WHEN o.reason_code = 'excluded' AND e.racer_id IS NULL THEN 'An organiser excluded it.' ELSE o.reason END
    AS reason, -- Why it was left out, in a sentence. Null if it counts. A hidden racer's has no details.
  e.place, -- Finishing place. Null unless the status is `done`.
  f.percentile::float8, -- The share of the racer's likely times on this seed that are faster than theirs, 0 to 1.
  f.p_forfeit::float8, -- The racer's chance of forfeiting this seed. Null if the model has no forfeits.
  f.skill_effect::float8 -- About their skill on that day minus what it would be without this entry, in log time.
FROM store.race_selection s
JOIN store.races r ON r.name = s.race
JOIN store.shown_entries e ON e.race = s.race
LEFT JOIN store.left_out_entries o ON (o.league, o.race, o.position) = (s.league, e.race, e.position)
LEFT JOIN store.entry_fits f ON (f.league, f.race, f.racer_id) = (s.league, e.race, e.racer_id) AND o.race IS NULL
WHERE s.included;

-- One row per league and counted entry of the current fit: what that race does to the racer's estimate.
CREATE OR REPLACE VIEW dashboard.race_effects AS
SELECT f.league, f.race, r.started_at, f.racer_id, racer.name,
  f.expected_seconds::float8, -- The racer's median finish on this seed, in seconds.
  f.percentile::float8, -- The share of their likely times that are faster than theirs, 0 to 1. Null for a forfeit.
  f.skill_effect::float8 -- About their skill on that day minus what it would be without this entry, in log time.
FROM store.entry_fits f
JOIN store.shown_racers racer ON racer.id = f.racer_id
JOIN store.race_selection s ON (s.league, s.race) = (f.league, f.race) AND s.included
JOIN store.races r ON r.name = f.race;

-- Points tables. They are worked out here, from the rule that is stored with its defaults, so that a correction shows at
-- once and every reader gets the same figure.

-- OFFSET 0 keeps the JSON from being read again for every entry.
CREATE VIEW store.points_rules AS
SELECT l.name AS league, p.*
FROM store.leagues l, jsonb_to_record(l.definition -> 'points') p(
  kind text, par_finishers integer, par_points float8, zero_at float8, floor float8, cap float8, places float8[],
  forfeit float8, best integer, min_races integer)
WHERE jsonb_typeof(l.definition -> 'points') = 'object' OFFSET 0;

-- One row per counted entry of a league that has `points`: that race's part. Hidden and deleted racers have no name
-- and no total, but keep their places and help to set par.
CREATE VIEW dashboard.race_points AS
SELECT league, race, started_at, racer_id, name, status, seconds,
  place, -- Place among the counted finishes. Equal times share the better one. Null unless the status is `done`.
  par_seconds, -- The race's par, in seconds. Null for the kind `places`, with no finisher, or while `score` is.
  score, -- The points for this race. For the kind `adjusted`, null until a fit has seen the race.
  score IS NOT NULL AND racer_id IS NOT NULL AND (best IS NULL OR best >= row_number() OVER (
    PARTITION BY league, racer_id ORDER BY score DESC NULLS LAST, started_at, race ROWS UNBOUNDED PRECEDING))
    AS counted -- Whether it is among the racer's `best`. Of equal scores, the earlier counts.
FROM (
  SELECT *,
    CASE WHEN kind = 'adjusted' AND par_seconds IS NULL AND has_finisher THEN NULL
         WHEN seconds IS NULL THEN forfeit
         WHEN kind = 'places' THEN coalesce(places[place], 0)
         ELSE greatest(floor, least(cap, par_points * (zero_at - seconds / par_seconds) / (zero_at - 1))) END AS score
  FROM (
    SELECT *, count(seconds) OVER field > 0 AS has_finisher,
      coalesce(typical_seconds, avg(seconds) FILTER (WHERE arrival <= par_finishers) OVER field) AS par_seconds
    FROM (
      SELECT p.*, e.race, e.started_at, e.racer_id, e.name, e.status, e.seconds, d.typical_seconds,
        row_number() OVER by_time AS arrival,
        CASE WHEN e.seconds IS NOT NULL THEN rank() OVER by_time END::integer AS place
      FROM store.points_rules p
      JOIN dashboard.league_results e ON e.league = p.league AND e.counted
      LEFT JOIN dashboard.race_difficulties d ON (d.league, d.race) = (e.league, e.race) AND p.kind = 'adjusted'
      WINDOW by_time AS (PARTITION BY p.league, e.race ORDER BY e.seconds)
    ) placed
    WINDOW field AS (PARTITION BY league, race)
  ) with_par
) scored;

-- One row per league that has `points`, and racer with at least its `min_races` scores. `race_points` shows the working.
CREATE VIEW dashboard.points AS
SELECT league,
  (rank() OVER (PARTITION BY league ORDER BY points DESC))::integer
    AS rank, -- Place by points. Racers with equal points share the better one.
  name,
  points, -- The mean of the counted scores, to nine decimals.
  racer_id,
  race_count, -- Races with a score, forfeits included.
  counted_race_count, -- How many of them are in the mean.
  forfeit_count, -- Forfeits and disqualifications among the races with a score.
  races, -- The races with a score, oldest first.
  scores -- The score in each of `races`.
FROM (
  SELECT league, racer_id, min(name) AS name,
    round((avg(score) FILTER (WHERE counted))::numeric, 9)::float8 AS points,
    count(*)::integer AS race_count, (count(*) FILTER (WHERE counted))::integer AS counted_race_count,
    (count(*) - count(seconds))::integer AS forfeit_count,
    array_agg(race ORDER BY started_at, race) AS races, array_agg(score ORDER BY started_at, race) AS scores
  FROM dashboard.race_points WHERE racer_id IS NOT NULL AND score IS NOT NULL GROUP BY league, racer_id
) totals
JOIN store.points_rules USING (league)
WHERE race_count >= min_races;

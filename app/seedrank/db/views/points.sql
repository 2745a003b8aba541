-- Points tables. They are worked out here, from the stored rule, so that a correction shows at once and every reader gets
-- the same figure.

-- A setting that the rule lacks is null. OFFSET 0 keeps the JSON from being read again for every entry.
CREATE VIEW store.points_rules AS
SELECT l.name AS league, p.*, l.definition -> 'points' ? 'entrants' AS has_entrants
FROM store.leagues l, jsonb_to_record(l.definition -> 'points') p(
  kind text, par_finishers integer, par_share numeric, par_rounding text, par_points float8, zero_at float8,
  floor float8, cap float8, places float8[], forfeit float8, first integer, drop_best integer, best integer, total text,
  min_races integer)
WHERE jsonb_typeof(l.definition -> 'points') = 'object' OFFSET 0;

-- Races that share a start go in this order, which is their file's if they were imported.
CREATE VIEW store.file_orders AS SELECT name AS race, coalesce(file_order, 0) AS file_order FROM store.races;

-- The score of each counted entry. A share such as 1/6 is stored inexactly, so its product is rounded to nine decimals.
CREATE VIEW store.scored_entries AS
SELECT *,
  CASE WHEN kind = 'adjusted' AND par_seconds IS NULL AND has_finisher THEN NULL
       WHEN seconds IS NULL THEN forfeit
       WHEN kind = 'places' THEN coalesce(places[place], 0)
       ELSE greatest(floor, least(cap, par_points * (zero_at - seconds / par_seconds) / (zero_at - 1))) END AS score
FROM (
  SELECT *, count(seconds) OVER field > 0 AS has_finisher,
    coalesce(typical_seconds, avg(seconds) FILTER (WHERE arrival <= coalesce(par_finishers, CASE par_rounding
      WHEN 'down' THEN greatest(1, floor(field_share))
      WHEN 'nearest' THEN greatest(1, round(field_share))
      WHEN 'up' THEN ceil(field_share) END)) OVER field) AS par_seconds
  FROM (
    SELECT p.*, e.race, e.started_at, e.racer_id, e.name, e.status, e.seconds, d.typical_seconds,
      row_number() OVER by_time AS arrival,
      round(p.par_share * count(*) OVER (PARTITION BY p.league, e.race), 9) AS field_share,
      CASE WHEN e.seconds IS NOT NULL THEN rank() OVER by_time END::integer AS place
    FROM store.points_rules p
    JOIN dashboard.league_results e ON e.league = p.league AND e.counted
    LEFT JOIN dashboard.race_difficulties d ON (d.league, d.race) = (e.league, e.race) AND p.kind = 'adjusted'
    WINDOW by_time AS (PARTITION BY p.league, e.race ORDER BY e.seconds)
  ) placed
  WINDOW field AS (PARTITION BY league, race)
) with_par;

-- Each scored entry, and whether it is in its racer's total. It keeps the rule's columns, so that the totals need no join
-- and can use the order that the rows are already in.
CREATE VIEW store.judged_entries AS
SELECT *, score IS NOT NULL AND racer_id IS NOT NULL AND dropped IS NULL AS counted,
  racer_id IS NOT NULL AND (NOT has_entrants OR (league, racer_id) IN (SELECT league, racer_id FROM store.registered_racers))
    AS registered
FROM (
  SELECT *,
    CASE WHEN racer_id IS NULL THEN NULL
         WHEN is_extra THEN 'first'
         WHEN score IS NULL THEN NULL
         WHEN row_number() OVER by_score <= drop_best THEN 'drop_best'
         WHEN row_number() OVER by_score > coalesce(drop_best, 0) + best THEN 'best' END AS dropped
  FROM (
    SELECT *, row_number() OVER (PARTITION BY league, racer_id ORDER BY started_at, file_order, race) > first AS is_extra
    FROM store.scored_entries JOIN store.file_orders USING (race)
  ) in_turn
  WINDOW by_score AS (PARTITION BY league, racer_id ORDER BY is_extra, score DESC NULLS LAST, started_at, file_order, race)
) judged;

-- One row per counted entry of a league that has `points`: that race's part. Hidden and deleted racers have no name
-- and no total, but keep their places and help to set par.
CREATE VIEW dashboard.race_points AS
SELECT league, race, started_at, racer_id, name, status, seconds,
  place, -- Place among the counted finishes. Equal times share the better one. Null unless the status is `done`.
  par_seconds, -- The race's par, in seconds. Null for the kind `places`, with no finisher, or while `score` is.
  score, -- The points for this race. For the kind `adjusted`, null until a fit has seen the race.
  counted, -- Whether it is in the racer's total. Of equal scores, the earlier is taken for the better.
  dropped, -- The setting that keeps it out of the total: `first`, `drop_best` or `best`. Otherwise null.
  registered -- Whether the racer is among the `entrants`. With no such list, everyone who is shown is.
FROM store.judged_entries;

-- One row per league that has `points`, and registered racer with at least its `min_races` scores. `race_points` shows
-- the working.
CREATE VIEW dashboard.points AS
SELECT league,
  (rank() OVER (PARTITION BY league ORDER BY points DESC))::integer
    AS rank, -- Place by points. Racers with equal points share the better one.
  name,
  points, -- The mean or the sum of the counted scores, to nine decimals. With none, it is 0.
  racer_id,
  race_count, -- Races with a score, forfeits included.
  counted_race_count, -- How many of them are in the total.
  forfeit_count, -- Forfeits and disqualifications among the races with a score.
  races, -- The races with a score, oldest first.
  scores, -- The score in each of `races`.
  (row_number() OVER (PARTITION BY league ORDER BY points DESC, lower(name), racer_id))::integer
    AS position -- The row's number in the table. Equal points go by name, so no fit reorders them.
FROM (
  SELECT league, racer_id, min(name) AS name,
    round(coalesce(CASE min(total) WHEN 'sum' THEN sum(score) FILTER (WHERE counted)
                                   ELSE avg(score) FILTER (WHERE counted) END, 0)::numeric, 9)::float8 AS points,
    count(*)::integer AS race_count, (count(*) FILTER (WHERE counted))::integer AS counted_race_count,
    (count(*) - count(seconds))::integer AS forfeit_count,
    array_agg(race ORDER BY started_at, file_order, race) AS races,
    array_agg(score ORDER BY started_at, file_order, race) AS scores
  FROM store.judged_entries
  WHERE registered AND score IS NOT NULL GROUP BY league, racer_id HAVING count(*) >= min(min_races)
) totals;

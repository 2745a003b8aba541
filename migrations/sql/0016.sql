-- One row per league, race and racer: their rating before and after the fit that first counted the race.
-- Races that enter in one fit show one joint change. Those of a league's first fit have no row. A row stays as it was
-- written, except that hiding, erasure and merges apply.
CREATE OR REPLACE VIEW dashboard.rating_changes AS
SELECT DISTINCT ON (e.league, e.race, r.id) e.league, e.race, r.id AS racer_id,
  earlier.skill::float8 AS skill_before, -- Mean skill in the fit before, in log time. Null for a debut.
  later.skill::float8 AS skill_after, -- Mean skill in the fit that first counted the race, in log time.
  earlier.rank AS rank_before, -- Rank in the fit before. Null if they had none.
  later.rank AS rank_after, -- Rank in the fit that first counted the race. Null if they had none.
  r.name, e.fit_id,
  f.ended_at AS published_at, -- When that fit became current.
  e.joint_race_count -- The racer's races that share this change, this one included.
FROM (SELECT *, (count(*) OVER (PARTITION BY league, fit_id, rated_as))::integer AS joint_race_count
      FROM store.rated_entries) e
JOIN dashboard.races revealed ON revealed.race = e.race
JOIN store.fits f ON f.id = e.fit_id
JOIN store.racers account ON account.id = e.racer_id
JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id)
-- A rating that came through a merge goes when the merge is undone.
JOIN store.racers rated ON rated.id = e.rated_as AND coalesce(rated.merged_into, rated.id) = r.id
JOIN store.skills later ON (later.fit_id, later.racer_id) = (e.fit_id, e.rated_as)
LEFT JOIN store.racers known ON known.id = e.earlier_as AND coalesce(known.merged_into, known.id) = r.id
LEFT JOIN store.skills earlier ON (earlier.fit_id, earlier.racer_id) = (e.earlier_fit_id, known.id)
ORDER BY e.league, e.race, r.id, account.id <> r.id, account.id;

-- One row per league and racer on its leaderboard: how they have moved in the last seven days.
-- A league whose first fit is younger than that is compared with that fit.
CREATE OR REPLACE VIEW dashboard.weekly_movement AS
WITH sides AS NOT MATERIALIZED (
  SELECT f.league, k.racer_id, k.rank, k.skill, was.rank AS rank_before, was.skill AS skill_before,
    greatest(since.ended_at, date_trunc('day', now() - interval '7 days', 'UTC')) AS since,
    k.race_count > coalesce(was.race_count, 0) OR p.last_raced_at > since.as_of AS raced
  FROM store.fits f
  CROSS JOIN LATERAL (
    SELECT e.id, e.ended_at, e.as_of FROM store.fits e WHERE e.league = f.league AND e.status = 'published'
    ORDER BY CASE WHEN e.ended_at <= date_trunc('day', now() - interval '7 days', 'UTC') THEN -e.id ELSE e.id END LIMIT 1
  ) since
  JOIN store.skills k ON k.fit_id = f.id AND k.race_count > 0
  JOIN store.profiles p ON (p.league, p.racer_id) = (f.league, k.racer_id)
  LEFT JOIN store.skills was ON (was.fit_id, was.racer_id) = (since.id, k.racer_id)
  WHERE f.is_current),
passes AS NOT MATERIALIZED (
  SELECT fell.league, fell.racer_id, array_agg(o.racer_id ORDER BY o.rank) AS passed_by
  FROM sides fell JOIN sides o ON o.league = fell.league AND o.rank < fell.rank
  JOIN store.shown_racers passer ON passer.id = o.racer_id
  WHERE fell.rank > fell.rank_before AND (o.rank_before < fell.rank_before) IS NOT TRUE
  GROUP BY fell.league, fell.racer_id)
SELECT s.league, s.racer_id, r.name,
  s.since, -- The start of the UTC day seven days ago, or when the league's first fit was published if that is later.
  s.skill_before::float8, -- Mean skill then, in log time. Null if they had none.
  s.skill::float8,
  s.rank_before, -- Rank then. Null if they had none.
  s.rank,
  s.raced, -- Whether a race of theirs has been rated since.
  coalesce(passes.passed_by, '{}') AS passed_by -- If their rank fell, the ids of those who have passed them, best first.
FROM sides s
JOIN store.shown_racers r ON r.id = s.racer_id
LEFT JOIN passes ON (passes.league, passes.racer_id) = (s.league, s.racer_id);

-- One row per league and ordered pair of its paired racers: a match on a new seed of the forecast version.
-- Every active racer is paired, up to 1,000 of them. Where they are under 300, idle regulars make up that number.
CREATE OR REPLACE VIEW dashboard.head_to_head AS
SELECT a.league, a.racer_id, ra.name,
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  rb.name AS opponent_name, -- The opponent's present name.
  a.p_more_skilled[b.slot]::float8 AS p_more_skilled, -- The chance that the racer's skill is the higher.
  a.p_beats[b.slot]::float8 AS p_beats, -- The chance that the racer finishes, and the opponent forfeits or is slower.
  a.p_both_forfeit[b.slot]::float8 AS p_both_forfeit, -- The chance that neither finishes. Null if not modelled.
  a.wins[b.slot]::integer AS wins, -- Counted races in which the racer beat the opponent.
  a.losses[b.slot]::integer AS losses, -- Counted races in which the opponent beat the racer.
  a.component <> b.component AS rests_on_prior, -- True if no chain of shared finishes links the two.
  coalesce(m.typical_seconds[b.slot], p.typical_seconds) AS typical_seconds, -- The racer's median finish, in seconds.
  nullif(coalesce(m.line_seconds[b.slot], p.line_seconds), 'NaN')
    AS line_seconds, -- The racer's even over/under in seconds, with a forfeit as over. Null where a forfeit is likelier.
  coalesce(m.p_forfeit[b.slot], p.p_forfeit) AS p_forfeit, -- The racer's chance of forfeiting. Null if not modelled.
  m.seconds_q05[b.slot]::float8 AS seconds_q05, -- The fast end of the 90% interval of the racer's finish, in seconds.
  m.seconds_q95[b.slot]::float8 AS seconds_q95 -- Its slow end, in seconds.
FROM store.pairs a
LEFT JOIN store.match_sides m USING (league, racer_id)
LEFT JOIN store.profiles p USING (league, racer_id)
JOIN store.shown_racers ra ON ra.id = a.racer_id
JOIN store.pairs b ON b.league = a.league AND b.slot <> a.slot
JOIN store.shown_racers rb ON rb.id = b.racer_id;

-- One row per league and ordered pair of racers in its current fit: a match on a new seed of the forecast version.
-- Filter by league and both racers. Odds and records are null unless the pair is in `head_to_head`.
CREATE OR REPLACE VIEW dashboard.match_cards AS
WITH sides AS NOT MATERIALIZED (
  SELECT b.*, f.recent_results, p.slot, p.p_beats, p.p_both_forfeit, p.wins, p.losses,
    m.typical_seconds AS match_seconds, m.line_seconds AS match_lines, m.p_forfeit AS match_forfeits,
    m.seconds_q05, m.seconds_q95
  FROM dashboard.leaderboard b
  LEFT JOIN dashboard.recent_form f USING (league, racer_id)
  LEFT JOIN store.pairs p USING (league, racer_id)
  LEFT JOIN store.match_sides m USING (league, racer_id))
SELECT a.league, a.fit_id,
  a.version, -- The version that forecasts are for. Null where races have none.
  a.racer_id, a.name,
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  b.name AS opponent_name, -- The opponent's present name.
  a.p_beats[b.slot]::float8 AS p_beats, -- The chance that the racer finishes, and the opponent forfeits or is slower.
  b.p_beats[a.slot]::float8 AS p_beaten, -- The same chance for the opponent.
  a.p_both_forfeit[b.slot]::float8
    AS p_both_forfeit, -- The chance that neither finishes. Null if the model has no forfeits.
  a.wins[b.slot]::integer AS wins, -- Counted races in which the racer beat the opponent.
  a.losses[b.slot]::integer AS losses, -- Counted races in which the opponent beat the racer.
  a.rank,
  b.rank AS opponent_rank, -- The opponent's `rank`.
  a.skill,
  b.skill AS opponent_skill, -- The opponent's `skill`, in log time.
  coalesce(a.match_seconds[b.slot], a.typical_seconds) AS typical_seconds, -- The racer's median finish, in seconds.
  coalesce(b.match_seconds[a.slot], b.typical_seconds)
    AS opponent_typical_seconds, -- The opponent's median finish, in seconds.
  nullif(coalesce(a.match_lines[b.slot], a.line_seconds), 'NaN')
    AS line_seconds, -- The racer's even over/under in seconds, with a forfeit as over. Null where a forfeit is likelier.
  nullif(coalesce(b.match_lines[a.slot], b.line_seconds), 'NaN')
    AS opponent_line_seconds, -- The opponent's even over/under, in seconds.
  coalesce(a.match_forfeits[b.slot], a.p_forfeit)
    AS p_forfeit, -- The racer's chance of forfeiting. Null if the model has no forfeits.
  coalesce(b.match_forfeits[a.slot], b.p_forfeit) AS opponent_p_forfeit, -- The opponent's chance of forfeiting.
  a.recent_results, -- The racer's last five counted races, as in `recent_form`.
  b.recent_results AS opponent_recent_results, -- The opponent's last five counted races.
  CASE WHEN a.slot IS NULL OR b.slot IS NULL
         THEN 'Odds and records are stored for active racers and regulars, so these times and forfeit chances are '
           'for the league''s usual field. `seedrank predict` gives a match''s figures for any pair.'
       WHEN a.match_seconds IS NULL THEN 'Until its next fit, these figures are for the league''s usual field.'
       WHEN a.component <> b.component
         THEN 'No chain of shared finishes links these two, so the odds rest on the prior.'
  END AS note, -- Why odds are missing or weak, in a sentence. Null if they are neither.
  a.seconds_q05[b.slot]::float8 AS seconds_q05, -- The fast end of the 90% interval of the racer's finish, in seconds.
  a.seconds_q95[b.slot]::float8 AS seconds_q95, -- Its slow end, in seconds.
  b.seconds_q05[a.slot]::float8 AS opponent_seconds_q05, -- The fast end for the opponent, in seconds.
  b.seconds_q95[a.slot]::float8 AS opponent_seconds_q95 -- The slow end for the opponent, in seconds.
FROM sides a
JOIN sides b ON b.league = a.league AND b.racer_id <> a.racer_id;

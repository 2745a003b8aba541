-- The stored forecasts of matches between two racers.

-- Each array runs over opponents by their `slot`. A fit from before matches were forecast has only a racer's figures
-- for the league's usual field, which then stand for every opponent.
CREATE VIEW store.match_figures AS
SELECT league, racer_id, a.slot, a.component, a.p_beats, a.p_both_forfeit, a.wins, a.losses,
  coalesce(m.typical_seconds, array_fill(p.typical_seconds::real, size)) AS typical_seconds,
  coalesce(m.line_seconds, array_fill(p.line_seconds::real, size)) AS line_seconds,
  coalesce(m.p_forfeit, array_fill(p.p_forfeit::real, size)) AS p_forfeit,
  m.seconds_q05, m.seconds_q95, m.typical_seconds IS NOT NULL AS is_of_match
FROM store.shown_pairs a JOIN store.profiles p USING (league, racer_id)
LEFT JOIN store.match_sides m USING (league, racer_id), LATERAL (SELECT ARRAY[cardinality(a.wins)] AS size) s;

-- One row per league and ordered pair of its paired racers: a match on a new seed of the forecast version.
-- Every active racer is paired, up to 1,000 of them. Where they are under 300, idle regulars make up that number.
CREATE VIEW dashboard.head_to_head AS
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
FROM store.shown_pairs a
LEFT JOIN store.match_sides m USING (league, racer_id)
LEFT JOIN store.profiles p USING (league, racer_id)
JOIN store.shown_racers ra ON ra.id = a.racer_id
JOIN store.pairs b ON b.league = a.league AND b.slot <> a.slot
JOIN store.shown_racers rb ON rb.id = b.racer_id;

-- One row per league and ordered pair of racers in its current fit: a match on a new seed of the forecast version.
-- Filter by league and both racers. Odds and records are null unless the pair is in `head_to_head`.
CREATE VIEW dashboard.match_cards AS
WITH sides AS NOT MATERIALIZED (
  SELECT b.*, f.recent_results, p.slot, p.p_beats, p.p_both_forfeit, p.wins, p.losses,
    m.typical_seconds AS match_seconds, m.line_seconds AS match_lines, m.p_forfeit AS match_forfeits,
    m.seconds_q05, m.seconds_q95
  FROM dashboard.leaderboard b
  LEFT JOIN dashboard.recent_form f USING (league, racer_id)
  LEFT JOIN store.shown_pairs p USING (league, racer_id)
  LEFT JOIN store.match_sides m ON (m.league, m.racer_id) = (p.league, p.racer_id))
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

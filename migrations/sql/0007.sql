-- One row per league and ordered pair of racers in its current fit: a match on a new seed of the forecast version.
-- Filter by league and both racers. Odds and records are null unless both are among the 300 most active.
CREATE OR REPLACE VIEW dashboard.match_cards AS
WITH sides AS NOT MATERIALIZED (
  SELECT b.*, f.recent_results, p.slot, p.p_beats, p.p_both_forfeit, p.wins, p.losses
  FROM dashboard.leaderboard b
  LEFT JOIN dashboard.recent_form f USING (league, racer_id)
  LEFT JOIN store.pairs p USING (league, racer_id))
SELECT a.league, a.fit_id,
  a.version, -- The version that forecasts are for. Null where races have none.
  a.racer_id, a.name,
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  b.name AS opponent_name, -- The opponent's present name.
  a.p_beats[b.slot]::float8 AS p_beats, -- The chance that the racer finishes, and the opponent forfeits or is slower.
  1 - a.p_beats[b.slot]::float8 - coalesce(a.p_both_forfeit[b.slot]::float8, 0)
    AS p_beaten, -- The same chance for the opponent.
  a.p_both_forfeit[b.slot]::float8
    AS p_both_forfeit, -- The chance that neither finishes. Null if the model has no forfeits.
  a.wins[b.slot]::integer AS wins, -- Counted races in which the racer beat the opponent.
  a.losses[b.slot]::integer AS losses, -- Counted races in which the opponent beat the racer.
  a.rank,
  b.rank AS opponent_rank, -- The opponent's `rank`.
  a.skill,
  b.skill AS opponent_skill, -- The opponent's `skill`, in log time.
  a.typical_seconds, -- The racer's median finish, in seconds.
  b.typical_seconds AS opponent_typical_seconds, -- The opponent's median finish, in seconds.
  a.line_seconds, -- The racer's even over/under in seconds, with a forfeit as over. Null where a forfeit is likelier.
  b.line_seconds AS opponent_line_seconds, -- The opponent's even over/under, in seconds.
  a.p_forfeit, -- The racer's chance of forfeiting. Null if the model has no forfeits.
  b.p_forfeit AS opponent_p_forfeit, -- The opponent's chance of forfeiting.
  a.recent_results, -- The racer's last five counted races, as in `recent_form`.
  b.recent_results AS opponent_recent_results, -- The opponent's last five counted races.
  CASE WHEN a.slot IS NULL OR b.slot IS NULL
         THEN 'Odds and records are stored for the 300 most active racers. `seedrank predict` gives them for any pair.'
       WHEN a.component <> b.component
         THEN 'No chain of shared finishes links these two, so the odds rest on the prior.'
  END AS note -- Why odds are missing or weak, in a sentence. Null if they are neither.
FROM sides a
JOIN sides b ON b.league = a.league AND b.racer_id <> a.racer_id;

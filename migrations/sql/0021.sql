-- One row per league, mode and racer who has raced it, from the current fit. Empty for a league or model without modes.
CREATE OR REPLACE VIEW dashboard.mode_leaderboard AS
SELECT m.league, f.id AS fit_id,
  nullif(m.mode, '') AS mode, -- The mode. Null for the league's races that have none.
  m.racer_id, r.name,
  r.discriminator, -- The digits after `#` in the full name, if any.
  (CASE WHEN k.active AND NOT m.provisional THEN row_number() OVER (
     PARTITION BY m.league, m.mode, k.active AND NOT m.provisional ORDER BY m.skill DESC, m.racer_id) END)::integer
    AS rank, -- Place by mean skill in the mode, among active racers who are not provisional in it. Null for others.
  m.skill::float8, -- Mean skill in the mode, in log time: `skill` of `leaderboard` plus `mode_offset`.
  m.skill_q05::float8, m.skill_q95::float8,
  m.mode_offset::float8, -- How much faster they are in this mode than overall, in log time. Few races keep it near 0.
  m.mode_offset_q05::float8, -- Lower end of the 90% interval of the offset.
  m.mode_offset_q95::float8, -- Upper end of the 90% interval of the offset.
  m.typical_seconds::float8, -- Their median time on a new seed of the mode, played out, in seconds.
  m.race_count, -- Their counted races in the mode.
  m.forfeit_count, -- Forfeits and disqualifications among them.
  m.finishes_known, -- Their finishes in the mode that the fit knows, those before a season included.
  k.active, -- As in `leaderboard`: a race in any mode keeps a racer active.
  m.provisional, -- Whether `finishes_known` is under the league's `min_finishes`.
  k.rank AS overall_rank -- Their `rank` in `leaderboard`.
FROM store.mode_skills m
JOIN store.fits f ON f.league = m.league AND f.is_current
JOIN store.skills k ON (k.fit_id, k.racer_id) = (f.id, m.racer_id)
JOIN store.shown_racers r ON r.id = m.racer_id;

-- One row per league and mode of the current fit. Empty for a league or model without modes.
CREATE OR REPLACE VIEW dashboard.modes AS
SELECT league,
  nullif(mode, '') AS mode, -- The mode. Null for the league's races that have none.
  race_count, -- Counted races in the mode. 0 if it was raced only before the season.
  typical_seconds, -- An average racer's median time on a new seed of the mode, played out, in seconds.
  seconds_q05, -- The fast end of the 90% interval of that time, in seconds.
  seconds_q95 -- Its slow end, in seconds.
FROM store.modes;

-- One row per league, forecaster and metric, from the latest `seedrank backtest`.
CREATE OR REPLACE VIEW dashboard.backtest_scores AS
SELECT league,
  forecaster, -- A model, or a baseline: `racetime.gg` or `openskill`.
  metric, -- `pair_log_loss`, `duel_log_loss` (that over races of two), `pair_wrong_order`, `winner_log_loss`, `forfeit_log_loss`, `time_crps`, `log_time_crps`, `time_interval_score` or `time_coverage`.
  value, -- The mean: log losses in nats, `time_crps` and the interval score in seconds, `log_time_crps` in log time, others 0 to 1. Lower is better, but coverage should be 0.9.
  count, -- The pairs, races, entries or finishes scored.
  (SELECT max(tested_at) FROM store.backtest_fits f WHERE f.league = s.league) AS tested_at -- When the backtest ran.
FROM store.backtest_scores s;

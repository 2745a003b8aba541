-- How well later races were forecast.

-- One row per league, forecaster and metric, from the latest backtest, whether `serve` or a user ran it.
CREATE VIEW dashboard.backtest_scores AS
SELECT league,
  forecaster, -- A model, or a baseline: `racetime.gg` or `openskill`.
  metric, -- `pair_log_loss`, `duel_log_loss` (that over races of two), `pair_wrong_order`, `winner_log_loss`, `forfeit_log_loss`, `time_crps`, `log_time_crps`, `time_interval_score` or `time_coverage`.
  value, -- The mean: log losses in nats, `time_crps` and the interval score in seconds, `log_time_crps` in log time, others 0 to 1. Lower is better, but coverage should be 0.9.
  count, -- The pairs, races, entries or finishes scored.
  (SELECT max(tested_at) FROM store.backtest_fits f WHERE f.league = s.league) AS tested_at -- When the backtest ran.
FROM store.backtest_scores s;

-- One row per league, ordered pair of forecasters and metric, from the latest backtest.
CREATE VIEW dashboard.backtest_differences AS
SELECT league,
  forecaster, -- A model or a baseline.
  against, -- The one that it is compared with.
  metric, -- As in `backtest_scores`.
  difference, -- The forecaster's score minus the other's, in the metric's unit.
  low, -- Lower end of its 90% interval, from resampling races. Null if one race alone was scored.
  high -- Upper end of that interval.
FROM store.backtest_differences;

-- One row per league, forecaster and bin of the latest backtest: what was forecast beside what happened.
CREATE VIEW dashboard.backtest_calibration AS
SELECT league,
  forecaster, -- A model or a baseline.
  kind, -- What is binned: the favourite's chance (`pair`), the `forfeit` chance, or `forfeit_by_earlier_races`.
  low, -- The bin's lower edge: a chance, or a number of races.
  high, -- Its upper edge, which it does not include. Null if there is none.
  count, -- Pairs or entries in the bin.
  forecast, -- Their mean forecast chance, 0 to 1.
  observed -- The share in which it happened, 0 to 1.
FROM store.backtest_calibration;

-- One row per league, model and cutoff of the latest backtest.
CREATE VIEW dashboard.backtest_fits AS
SELECT league, model,
  races_fitted, -- Races before the cutoff.
  races_forecast, -- Races that this fit forecast.
  cpu_seconds, -- CPU seconds in Stan.
  gate_failures, -- Why it would have been rejected. Null if it passed.
  tested_at -- When the backtest ran.
FROM store.backtest_fits;

-- One row per league, race and metric: the race against the fit that was current when it started.
CREATE VIEW dashboard.scorecard_races AS
SELECT c.league, c.race, r.started_at, c.fit_id,
  c.metric, -- As in `backtest_scores`.
  c.count, -- The pairs, entries or finishes scored in this race.
  c.total / c.count AS seedrank, -- The fit's mean score in this race, in the metric's unit.
  c.site_total / c.count AS site, -- The same for racetime.gg's calibrated score. Null where it shows none.
  sum(c.total) OVER so_far / sum(c.count) OVER so_far AS running_seedrank, -- The fits' mean up to this race.
  sum(c.total) FILTER (WHERE c.site_total IS NOT NULL) OVER so_far
    / sum(c.count) FILTER (WHERE c.site_total IS NOT NULL) OVER so_far
    AS running_seedrank_compared, -- The same over the races that the site rated too.
  sum(c.site_total) OVER so_far / sum(c.count) FILTER (WHERE c.site_total IS NOT NULL) OVER so_far
    AS running_site -- The site's mean over those races.
FROM store.scorecard c
JOIN store.race_selection s ON (s.league, s.race) = (c.league, c.race) AND s.included
JOIN store.races r ON r.name = c.race
WHERE c.count > 0
WINDOW so_far AS (PARTITION BY c.league, c.metric ORDER BY r.started_at, c.race);

-- One row per league and metric: how the published fits have done on races that came after them.
CREATE VIEW dashboard.scorecard AS
SELECT c.league,
  c.metric, -- As in `backtest_scores`.
  count(*)::integer AS race_count, -- Races scored.
  sum(c.total) / sum(c.count) AS seedrank, -- The fits' mean score over them, in the metric's unit.
  count(c.site_total)::integer AS compared_race_count, -- Those of them that the site rated too.
  sum(c.total) FILTER (WHERE c.site_total IS NOT NULL) / sum(c.count) FILTER (WHERE c.site_total IS NOT NULL)
    AS seedrank_compared, -- The fits' mean score over those.
  sum(c.site_total) / sum(c.count) FILTER (WHERE c.site_total IS NOT NULL)
    AS site -- The mean score over those of racetime.gg's rating, calibrated on earlier races.
FROM store.scorecard c
JOIN store.race_selection s ON (s.league, s.race) = (c.league, c.race) AND s.included
WHERE c.count > 0
GROUP BY c.league, c.metric;

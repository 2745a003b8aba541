-- Fits, and how well they describe the races.

-- One row per fit, current or not.
CREATE VIEW dashboard.fits AS
SELECT league, id AS fit_id, model,
  CASE WHEN dead THEN 'failed' ELSE status END AS status, -- `running`, `published`, `rejected`, `failed`, or `stopped` on purpose.
  is_current, -- Whether the other views show this fit.
  started_at, -- When the fit started.
  extract(epoch FROM ended_at - started_at)::float8 AS wall_seconds, -- From start to end, in seconds.
  sampler_cpu_seconds, -- CPU seconds in Stan, retries included.
  race_count, -- Counted races.
  racer_count, -- Racers in them, without deleted accounts.
  finish_count, -- Counted finishes.
  forfeit_count, -- Counted forfeits and disqualifications.
  max_rhat, -- The largest R-hat. `diagnostics` has each gate.
  min_ess_bulk, -- The smallest bulk effective sample size, in draws.
  divergences, -- Draws that diverged.
  CASE WHEN dead THEN 'Its process was stopped before it finished.' ELSE reason END
    AS reason, -- Why it was rejected or failed.
  min_ess_tail, -- The smallest tail effective sample size, in draws.
  min_efmi, -- The smallest E-FMI of a chain.
  tree_depth_hits, -- Draws that stopped at the largest tree depth.
  mean_leapfrogs, -- Gradients per draw.
  draws, -- Draws over all chains.
  CASE WHEN sampler_cpu_seconds IS NOT NULL THEN id IN (SELECT fit_id FROM store.warm_starts) END
    AS warm_started, -- Whether it went on from the last fit's state, as only those of release 0.1.0 did.
  as_of, -- When its latest counted race started.
  ended_at, -- When the fit ended.
  heavy_tails, -- Parameters with a tail shape over 0.25.
  sampler_wall_seconds -- The part of `wall_seconds` spent in Stan, in seconds.
FROM store.fits f
CROSS JOIN LATERAL (SELECT status = 'running' AND backend_pid NOT IN (SELECT pid FROM store.lock_holders)
  AND age(xmax) > (SELECT age FROM store.snapshot_age) AS dead) life;

-- One row per fit that was sampled and diagnostic, with what it means.
CREATE VIEW dashboard.diagnostics AS
SELECT f.league, f.id AS fit_id, f.model,
  f.is_current, -- Whether the other views show this fit.
  d.diagnostic, -- `rhat`, `ess_bulk`, `ess_tail`, `divergences`, `efmi`, `tree_depth` or `heavy_tails`.
  d.value, -- The worst value over the fit's parameters or chains, or a count.
  d.gate, -- The limit that a published fit must keep, in the same unit. Null where there is none.
  d.passed, -- Whether it is within that limit. Where there is none, whether the count is zero.
  d.explanation -- What it measures, in words.
FROM store.fits f
CROSS JOIN LATERAL (VALUES
  ('rhat', max_rhat, rhat_gate, (max_rhat < rhat_gate) IS TRUE,
   'Do the four chains agree? 1 is perfect agreement; this is the worst parameter.'),
  ('ess_bulk', min_ess_bulk, ess_gate, (min_ess_bulk >= ess_gate) IS TRUE,
   'How many independent draws the worst parameter''s mean rests on. With 400 it is good to 5% of its sd.'),
  ('ess_tail', min_ess_tail, ess_gate, (min_ess_tail >= ess_gate) IS TRUE,
   'The same for the ends of the 90% intervals.'),
  ('divergences', divergences, divergent_share_gate * draws, divergences < divergent_share_gate * draws,
   'Draws where the sampler lost its way on a sharp bend. Many would mean that part of the posterior was missed.'),
  ('efmi', min_efmi, efmi_gate, (min_efmi > efmi_gate) IS TRUE,
   'How freely the worst chain moves between the centre and the tails. Near 1 is ideal.'),
  ('tree_depth', tree_depth_hits, NULL, tree_depth_hits = 0,
   'Draws cut short at the longest path allowed. They cost time, not accuracy.'),
  ('heavy_tails', heavy_tails, NULL, heavy_tails = 0,
   'Parameters with a tail shape over 0.25. For these, trust the quantiles rather than the mean and sd.')
) d (diagnostic, value, gate, passed, explanation)
WHERE f.draws IS NOT NULL;

-- One row per league and value that mixed worst in its latest fit, if that was rejected.
CREATE VIEW dashboard.fit_suspects AS
SELECT s.league, s.fit_id,
  s.position, -- 1 for the worst.
  s.name AS parameter, -- The parameter's name in its model. A name with `z_` is the raw value behind one.
  s.axis AS kind, -- What the value belongs to: `racer`, `seed`, `era` and so on, or `scalar` for the whole league.
  r.id AS racer_id,
  coalesce(r.name, s.label) AS label, -- The racer's name, the race or the era. Null for a scalar or a hidden racer.
  s.rhat, -- Rank-normalised R-hat. Null if the value never moved.
  s.ess -- The smaller of its bulk and tail effective sample sizes, in draws.
FROM store.suspects s
LEFT JOIN store.shown_racers r ON r.id = s.racer_id
WHERE s.label IS NULL OR NOT EXISTS (
  SELECT FROM store.secret_races r
  WHERE s.label IN (r.name, r.mode) OR strpos(s.label, r.version) > 0 OR s.key = ANY(r.seeds));

-- One row per league and parameter of the current fit, in the model's own names and units.
CREATE VIEW dashboard.parameters AS
SELECT p.league, f.model,
  p.name, -- The parameter's name in its model.
  CASE p.axis WHEN 'racer' THEN r.id WHEN 'period' THEN p.key || ':' || r.id ELSE p.key END
    AS key, -- The racer's id, the seed or the version. Null for a scalar or a deleted account.
  coalesce(r.name, CASE WHEN p.label NOT IN (SELECT name FROM store.secret_races) THEN p.label END)
    AS label, -- The racer's name, the race or the version. Null for a scalar.
  p.mean, -- Posterior mean.
  p.sd, -- Posterior standard deviation.
  p.q05, -- Posterior 5% quantile.
  p.q50, -- Posterior median.
  p.q95, -- Posterior 95% quantile.
  p.rhat, -- Rank-normalised R-hat; near 1 when the chains agree. Null for a constant.
  p.ess_bulk, -- Effective number of draws for the centre. Null for a constant.
  p.ess_tail, -- Effective number of draws for the 5% and 95% quantiles. Null for a constant.
  p.left_tail_shape, -- Generalised Pareto shape of the left tail. Over 0.25, prefer quantiles to the mean and sd.
  p.right_tail_shape -- Generalised Pareto shape of the right tail. Over 0.25, prefer quantiles to the mean and sd.
FROM store.parameters p
JOIN store.fits f ON f.league = p.league AND f.is_current
LEFT JOIN store.shown_racers r ON r.id = p.racer_id
WHERE p.league NOT IN (SELECT league FROM store.fitted_secrets) OR p.axis IN ('scalar', 'racer', 'period')
  OR p.axis = 'seed' AND (p.league, 'seed', p.key) NOT IN (SELECT * FROM store.secret_labels);

-- One row per league, model, check and bin: a statistic of the real results, and its band over simulated ones.
-- Each published fit stores its model's checks, and `seedrank check --model` adds another model's.
CREATE VIEW dashboard.checks AS
SELECT c.league, c.model,
  c.kind, -- `prior` (simulated before seeing results) or `retrodictive` (from the fit).
  c.statistic, -- Histograms: `finish_times`, `forfeits_per_race`, `skill_population`. Single values: `median_seconds`, `time_skewness`, `residual_skewness`, `skill_skewness`, `forfeit_share`, `forfeits`, and `dispersion` (variance over squared mean).
  CASE WHEN c.race IS NOT NULL THEN 'race' WHEN c.racer_id IS NOT NULL THEN 'racer' ELSE 'league' END
    AS scope, -- `league`, `race` or `racer`.
  c.race, -- The race, for that scope.
  c.racer_id, -- The racer, for that scope.
  r.name,
  c.edges[b.number]::float8 AS bin_low, -- A bin's lower edge, in seconds, forfeits or log time. Outer bins are open.
  c.edges[b.number + 1]::float8 AS bin_high, -- Its upper edge. Both are null for a single value.
  b.observed::float8, -- The real value, or the count in the bin.
  b.q05::float8, -- The 5% quantile over simulations.
  b.q25::float8, -- The 25% quantile.
  b.q50::float8, -- The median.
  b.q75::float8, -- The 75% quantile.
  b.q95::float8, -- The 95% quantile.
  b.p_higher::float8 -- The share of simulations above the real value, with ties as half. Near 0 or 1 is a misfit.
FROM store.shown_checks c
LEFT JOIN store.shown_racers r ON r.id = c.racer_id
CROSS JOIN unnest(c.observed, c.q05, c.q25, c.q50, c.q75, c.q95, c.p_higher)
  WITH ORDINALITY b (observed, q05, q25, q50, q75, q95, p_higher, number)
WHERE c.racer_id IS NULL OR r.id IS NOT NULL;

-- One row per league, model and race statistic that lies above its 90% band, worst first.
CREATE VIEW dashboard.worst_races AS
SELECT c.league, c.model, c.race,
  c.statistic, -- `dispersion` (times far apart) or `forfeits`.
  c.observed[1]::float8 AS observed, -- The real value.
  c.q50[1]::float8 AS expected, -- The median over simulations.
  c.p_higher[1]::float8 AS p_higher, -- The share of simulations above the real value.
  row_number() OVER (PARTITION BY c.league, c.model ORDER BY c.p_higher[1], c.q95[1] / c.observed[1], c.race)::integer
    AS position -- 1 for the worst.
FROM store.shown_checks c
JOIN store.race_selection s ON (s.league, s.race) = (c.league, c.race) AND s.included
WHERE c.statistic IN ('dispersion', 'forfeits') AND c.observed[1] > c.q95[1];

-- One row per league and finish in the outer 5% at either end of what the current fit expects, worst first.
CREATE VIEW dashboard.worst_entries AS
SELECT f.league, f.race, f.racer_id, r.name, e.seconds,
  f.expected_seconds::float8, -- The racer's median finish on this seed, in seconds.
  f.percentile::float8, -- The share of their likely times that are faster, 0 to 1.
  row_number() OVER (PARTITION BY f.league ORDER BY round(least(f.percentile, 1 - f.percentile)::numeric, 5),
                     abs(ln(e.seconds / f.expected_seconds)) DESC)::integer AS position -- 1 for the worst.
FROM store.entry_fits f
JOIN store.shown_racers r ON r.id = f.racer_id
JOIN store.race_selection s ON (s.league, s.race) = (f.league, f.race) AND s.included
JOIN store.shown_entries e ON (e.race, e.racer_id) = (f.race, f.racer_id)
WHERE f.percentile NOT BETWEEN 0.05 AND 0.95 AND e.seconds IS NOT NULL;

-- One row per league, outcome and model, from the latest `seedrank compare`. Only like outcomes are compared.
CREATE VIEW dashboard.model_comparisons AS
SELECT league,
  outcome, -- `finish_time` or `forfeit`.
  model,
  elpd, -- Expected log predictive density by PSIS-LOO, summed; higher is better.
  elpd_se, -- Its standard error.
  elpd_difference, -- From the best model's; 0 or less.
  difference_se, -- The standard error of that difference.
  effective_parameters, -- LOO's effective number of parameters.
  observations, -- Finishes, or entries.
  high_pareto_k, -- Observations with Pareto k over 0.7, whose part of the estimate is unreliable.
  compared_at -- When the comparison was made.
FROM store.model_comparisons;

-- One row per league and model of the latest comparison: an average racer's median finish on an average seed.
CREATE VIEW dashboard.compared_baselines AS
SELECT league, model,
  mean AS seconds, -- Posterior mean, in seconds.
  q05 AS seconds_q05, -- Lower end of the 90% interval, in seconds.
  q95 AS seconds_q95 -- Upper end of the 90% interval, in seconds.
FROM store.compared_estimates WHERE racer_id IS NULL;

-- One row per league, model and racer of the latest comparison.
CREATE VIEW dashboard.compared_skills AS
SELECT e.league, e.model, e.racer_id, r.name, e.mean AS skill, e.q05 AS skill_q05, e.q95 AS skill_q95
FROM store.compared_estimates e
JOIN store.shown_racers r ON r.id = e.racer_id
WHERE (e.league, e.racer_id) NOT IN (SELECT * FROM store.informing_racers);

-- One row per fit, current or not.
CREATE OR REPLACE VIEW dashboard.fits AS
SELECT league, id AS fit_id, model,
  CASE WHEN dead THEN 'failed' ELSE status END AS status, -- `running`, `published`, `rejected` or `failed`.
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
  warm_started, -- Whether it went on from the last fit's state, as only those of release 0.1.0 did.
  as_of, -- When its latest race started.
  ended_at, -- When the fit ended.
  heavy_tails, -- Parameters with a tail shape over 0.25.
  sampler_wall_seconds -- The part of `wall_seconds` spent in Stan, in seconds.
FROM store.fits f
CROSS JOIN LATERAL (SELECT status = 'running' AND backend_pid NOT IN (SELECT pid FROM store.lock_holders) AS dead) life;

-- One row per league and value that mixed worst in its latest fit, if that was rejected.
CREATE OR REPLACE VIEW dashboard.fit_suspects AS
SELECT s.league, s.fit_id,
  s.position, -- 1 for the worst.
  s.name AS parameter, -- The parameter's name in its model. A name with `z_` is the raw value behind one.
  s.axis AS kind, -- What the value belongs to: `racer`, `seed`, `era` and so on, or `scalar` for the whole league.
  r.id AS racer_id,
  coalesce(r.name, s.label) AS label, -- The racer's name, the race or the era. Null for a scalar or a hidden racer.
  s.rhat, -- Rank-normalised R-hat. Null if the value never moved.
  s.ess -- The smaller of its bulk and tail effective sample sizes, in draws.
FROM store.suspects s
LEFT JOIN store.shown_racers r ON r.id = s.racer_id;

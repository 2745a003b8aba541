-- One row per league and ordered pair among its 300 most active racers: a match on a new seed of the forecast version.
CREATE OR REPLACE VIEW dashboard.head_to_head AS
SELECT a.league, a.racer_id, ra.name,
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  rb.name AS opponent_name, -- The opponent's present name.
  a.p_more_skilled[b.slot]::float8 AS p_more_skilled, -- The chance that the racer's skill is the higher.
  a.p_beats[b.slot]::float8 AS p_beats, -- The chance that the racer finishes, and the opponent forfeits or is slower.
  a.p_both_forfeit[b.slot]::float8 AS p_both_forfeit, -- The chance that neither finishes. Null if not modelled.
  a.wins[b.slot]::integer AS wins, -- Counted races in which the racer beat the opponent.
  a.losses[b.slot]::integer AS losses, -- Counted races in which the opponent beat the racer.
  a.component <> b.component AS rests_on_prior -- True if no chain of shared finishes links the two.
FROM store.pairs a
JOIN store.shown_racers ra ON ra.id = a.racer_id
JOIN store.pairs b ON b.league = a.league AND b.slot <> a.slot
JOIN store.shown_racers rb ON rb.id = b.racer_id;

-- One row per league and ordered pair of racers in its current fit: a match on a new seed of the forecast version.
-- Filter by league and both racers. Odds and records are null unless both are among the 300 most active.
CREATE OR REPLACE VIEW dashboard.match_cards AS
WITH sides AS NOT MATERIALIZED (
  SELECT b.*, f.recent_results, p.slot, p.p_beats, p.p_both_forfeit, p.wins, p.losses,
    m.typical_seconds AS match_seconds, m.line_seconds AS match_lines, m.p_forfeit AS match_forfeits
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
         THEN 'Odds and records are stored for the 300 most active racers, so these times and forfeit chances are '
           'for the league''s usual field. `seedrank predict` gives a match''s figures for any pair.'
       WHEN a.match_seconds IS NULL THEN 'Until its next fit, these figures are for the league''s usual field.'
       WHEN a.component <> b.component
         THEN 'No chain of shared finishes links these two, so the odds rest on the prior.'
  END AS note -- Why odds are missing or weak, in a sentence. Null if they are neither.
FROM sides a
JOIN sides b ON b.league = a.league AND b.racer_id <> a.racer_id;

-- One row per fit that was sampled and diagnostic, with what it means.
CREATE OR REPLACE VIEW dashboard.diagnostics AS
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
  warm_started, -- Whether it went on from the last fit's state.
  as_of, -- When its latest race started.
  ended_at, -- When the fit ended.
  heavy_tails, -- Parameters with a tail shape over 0.25.
  sampler_wall_seconds -- The part of `wall_seconds` spent in Stan, in seconds.
FROM store.fits f
CROSS JOIN LATERAL (SELECT status = 'running' AND backend_pid NOT IN (SELECT pid FROM store.lock_holders) AS dead) life;

-- One row per league, from the latest `seedrank careers`.
CREATE OR REPLACE VIEW dashboard.career_fits AS
SELECT league,
  variant, -- The variant that gave the clusters and what-ifs.
  preferred_variant, -- The variant that held-out racers support.
  racer_count, -- Racers with a pace.
  converged, -- Whether R-hat and the effective sample size pass a fit's gates, as in `diagnostics`.
  max_rhat, -- The worst R-hat among quantities that do not depend on labels.
  min_ess_bulk, -- The smallest bulk effective sample size among them, in draws.
  chains, -- Independent chains of the Gibbs sampler.
  sweeps, -- Sweeps of each chain after its warm-up.
  computed_at -- When the analysis ran.
FROM store.career_fits;

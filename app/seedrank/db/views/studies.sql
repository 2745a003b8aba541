-- Gauntlets, audits and careers, and whether a stored analysis is out of date.

-- Each analysis's races as they are now. Hiding a racer changes an analysis too, and a race's informing does not.
CREATE VIEW store.analysis_checksums AS
WITH hidden AS MATERIALIZED (
  SELECT e.race, sum(hashtextextended(e.position::text, 0)) AS entries
  FROM store.racers h JOIN store.entries e ON e.racer_id = h.id WHERE h.hidden GROUP BY e.race)
SELECT b.id, present.checksum
FROM store.analysis_bases b
CROSS JOIN LATERAL (
  SELECT coalesce(sum(hashtextextended(concat(s.league, coalesce(s.digest, r.digest), h.entries), 0)), 0) AS checksum
  FROM (SELECT league, race, CASE WHEN NOT informs THEN digest END AS digest FROM store.race_selection) s
  JOIN store.races r ON r.name = s.race
  LEFT JOIN hidden h ON h.race = s.race
  WHERE s.league = ANY(b.leagues)
    AND CASE WHEN b.races = '{}' THEN s.digest IS NOT NULL ELSE sha256(convert_to(s.race, 'UTF8')) = ANY(b.races) END
    AND r.started_at BETWEEN coalesce(b.since, '-infinity') AND coalesce(b.until, 'infinity')
    AND (b.racer_id IS NULL OR s.race IN (
      SELECT e.race FROM store.racers a JOIN store.entries e ON e.racer_id = a.id
      WHERE b.racer_id IN (a.id, a.merged_into)))
) present;

CREATE VIEW store.current_analyses AS
SELECT b.id, b.league, b.analysis, coalesce(b.racer_id, '') AS racer_id, coalesce(b.subject, '') AS subject
FROM store.analysis_bases b JOIN store.analysis_checksums c USING (id, checksum)
WHERE b.fit_id IS NULL OR b.fit_id IN (SELECT id FROM store.fits WHERE is_current);

-- One row per league and stored analysis: whether it still holds.
CREATE VIEW dashboard.analyses AS
SELECT b.league,
  b.analysis, -- The command that made it, such as `event standings`, `audit` or `backtest`.
  b.racer_id, -- The racer of a gauntlet or an audit. Null for others.
  b.subject, -- The setting of an audit, or the model of a check. Null for others.
  b.computed_at, -- When the analysis ran.
  b.id NOT IN (SELECT id FROM store.current_analyses)
    AS out_of_date -- Whether the races or the fit that it rests on have changed since. Run it again to renew it.
FROM store.analysis_bases b
WHERE b.racer_id IS NULL OR b.racer_id IN (SELECT id FROM store.shown_racers);

-- One row per league, racer and number of rounds, from the racer's latest `seedrank gauntlet --racer`.
CREATE VIEW dashboard.gauntlet_survival AS
SELECT g.league, g.racer_id, r.name,
  c.rounds::integer AS rounds, -- Races to survive.
  c.p_survive, -- The chance of having a life left after that many races.
  c.low, -- Lower end of its bootstrap interval.
  c.high, -- Upper end of its bootstrap interval.
  g.method, -- How the interval was made: `basic`, `percentile`, `bc` or `bca`.
  g.confidence, -- The interval's level, 0 to 1.
  g.start AS start_lives, -- Lives at the start.
  g.cap AS cap_lives, -- The most lives that can be held.
  g.win AS win_lives, -- Lives gained by a win.
  g.finish AS finish_lives, -- Lives gained by any other finish.
  g.forfeit AS forfeit_lives, -- Lives gained by a forfeit; negative for a cost.
  g.rounds_used AS race_count, -- Counted races in the racer's record.
  g.computed_at, -- When the analysis ran.
  (g.league, g.racer_id)
    NOT IN (SELECT league, racer_id FROM store.current_analyses WHERE analysis = 'gauntlet')
    AS out_of_date -- As in `analyses`.
FROM store.gauntlets g
JOIN store.shown_racers r ON r.id = g.racer_id
CROSS JOIN unnest(g.p_survive, g.low, g.high) WITH ORDINALITY AS c (p_survive, low, high, rounds)
WHERE (g.league, 'gauntlet') NOT IN (SELECT * FROM store.spoilt_analyses);

-- One row per league and audited seed setting or racer, from its latest `seedrank audit`.
CREATE VIEW dashboard.audits AS
SELECT a.league,
  a.setting, -- The audited row of the seeds' pages. Null for an audit of a racer.
  a.racer_id, -- The racer whose finishes and forfeits were audited. Null for an audit of a setting.
  r.name,
  a.draw_count, -- Seeds or races in the sequence.
  a.supported_order, -- How many earlier draws a draw depends on: 0, 1 or 2.
  a.log_bayes_factor_1, -- Natural log of the evidence for order 1 against order 0.
  a.log_bayes_factor_2, -- Natural log of the evidence for order 2 against order 0.
  a.claim_verdict, -- `supported`, `contradicted` or `undecided`, of the claimed chances. Null with no claim.
  a.signal_kind, -- What the bias signal counts: `repeats`, `forfeit streaks` or `favourites`.
  a.signal_mean, -- The chance of such a draw less its chance without bias, -1 to 1.
  a.signal_sd, -- The posterior standard deviation of that difference.
  a.signal_low, -- Lower end of its 89% highest-density interval.
  a.signal_high, -- Upper end of its 89% highest-density interval.
  a.computed_at, -- When the analysis ran.
  (a.league, coalesce(a.racer_id, ''), coalesce(a.setting, ''))
    NOT IN (SELECT league, racer_id, subject FROM store.current_analyses WHERE analysis = 'audit')
    AS out_of_date -- As in `analyses`.
FROM store.audits a LEFT JOIN store.shown_racers r ON r.id = a.racer_id
WHERE (a.racer_id IS NULL OR r.id IS NOT NULL) AND (a.league, 'audit') NOT IN (SELECT * FROM store.spoilt_analyses);

-- One row per audit, order, context that occurred, and symbol.
CREATE VIEW dashboard.audit_posteriors AS
SELECT p.league,
  p.setting, -- As in `audits`.
  p.racer_id, -- As in `audits`.
  r.name,
  p.markov_order, -- The length of the context: 0, 1 or 2.
  p.context, -- The draws just before, oldest first, as `A > B`. Empty for order 0.
  p.symbol, -- The next draw: a setting's value, `finish` or `forfeit`.
  p.count, -- How often it followed the context.
  p.mean, -- The posterior mean of its chance after the context.
  p.low, -- Lower end of the 89% highest-density interval of that chance.
  p.high, -- Upper end of the 89% highest-density interval of that chance.
  p.claimed, -- The claimed chance. Null with no claim, or one that needs a longer context.
  (p.league, coalesce(p.racer_id, ''), coalesce(p.setting, ''))
    NOT IN (SELECT league, racer_id, subject FROM store.current_analyses WHERE analysis = 'audit')
    AS out_of_date -- As in `analyses`.
FROM store.audit_posteriors p LEFT JOIN store.shown_racers r ON r.id = p.racer_id
WHERE (p.racer_id IS NULL OR r.id IS NOT NULL) AND (p.league, 'audit') NOT IN (SELECT * FROM store.spoilt_analyses);

-- One row per league, from the latest `seedrank careers`.
CREATE VIEW dashboard.career_fits AS
SELECT league,
  variant, -- The variant that gave the clusters and what-ifs.
  preferred_variant, -- The variant that held-out racers support.
  racer_count, -- Racers with a pace.
  converged, -- Whether R-hat and the effective sample size pass a fit's gates, as in `diagnostics`.
  max_rhat, -- The worst R-hat among quantities that do not depend on labels.
  min_ess_bulk, -- The smallest bulk effective sample size among them, in draws.
  chains, -- Independent chains of the Gibbs sampler.
  sweeps, -- Sweeps of each chain after its warm-up.
  computed_at, -- When the analysis ran.
  league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_fits;

-- One row per league and variant of the careers model, scored on held-out racers.
CREATE VIEW dashboard.career_variants AS
SELECT league,
  variant, -- Which gaps inform clusters: `complete`, `attitude` (taking part), `history` (span) or `ignorable` (none).
  preferred, -- The best by CRPS if it beats `ignorable` by two standard errors, else `ignorable`.
  crps, -- Mean continuous ranked probability score, in log time; lower is better.
  crps_gain, -- The CRPS of `ignorable` less this one, in log time.
  crps_gain_se, -- The standard error of that gain, in log time.
  interval_score, -- Mean interval score of the 95% band, in log time; lower is better.
  coverage, -- The share of held-out paces within the 95% band.
  width, -- The band's mean width, in log time.
  league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_variants;

-- One row per league, cluster of careers and discipline.
CREATE VIEW dashboard.career_clusters AS
SELECT league,
  cluster, -- The cluster's number; 1 is the fastest.
  discipline, -- One of the leagues analysed together.
  racer_count, -- Racers in the cluster.
  pace, -- Their mean seed-adjusted pace over all disciplines, in log time; higher is faster.
  certainty, -- The mean chance that a member belongs to it.
  p_join, -- The chance per period that a career begins. Null if the variant ignores history.
  p_leave, -- The chance per period that a career ends. Null if the variant ignores history.
  p_take_part, -- The chance per period of a career of a pace in this discipline. Null if the variant ignores attitude.
  league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_clusters;

-- One row per league, cluster of careers, discipline and period.
CREATE VIEW dashboard.career_trajectories AS
SELECT league,
  cluster, -- As in `career_clusters`.
  discipline, -- One of the leagues analysed together.
  period, -- Such as `2024-03`, `2024-Q1`, `2024-H1` or `2024`.
  period_order, -- Sorts periods, from 1.
  racer_count, -- Members with a pace in the period. With none, the level is extrapolated.
  pace, -- The cluster's median level, in log time; higher is faster.
  pace_q05, -- Lower end of the level's 90% interval, in log time.
  pace_q95, -- Upper end of the level's 90% interval, in log time.
  league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_trajectories;

-- One row per league and racer with a career.
CREATE VIEW dashboard.career_members AS
SELECT m.league, m.racer_id, r.name,
  m.cluster, -- As in `career_clusters`.
  m.p_member, -- The chance that the racer belongs to it.
  m.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_members m JOIN store.shown_racers r ON r.id = m.racer_id;

-- One row per league, scenario, discipline and period: the pace to expect of a racer who races throughout a career.
CREATE VIEW dashboard.career_what_ifs AS
SELECT league,
  question, -- `join`: from the turning period to the last. `leave`: from the first period to the turning one.
  turning_period, -- The period of joining, or the last before leaving.
  discipline, -- One of the leagues analysed together.
  period, -- The period of the pace.
  period_order, -- Sorts periods, from 1.
  pace, -- The median pace, in log time; higher is faster.
  pace_low, -- Lower end of the 95% band of one racer's pace, in log time.
  pace_high, -- Upper end of the 95% band of one racer's pace, in log time.
  league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_what_ifs;

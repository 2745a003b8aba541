-- Each analysis's races as they are now. Hiding a racer changes an analysis too.
CREATE OR REPLACE VIEW store.analysis_checksums AS
WITH hidden AS MATERIALIZED (
  SELECT e.race, sum(hashtextextended(e.position::text, 0)) AS entries
  FROM store.racers h JOIN store.entries e ON e.racer_id = h.id WHERE h.hidden GROUP BY e.race)
SELECT b.id, present.checksum
FROM store.analysis_bases b
CROSS JOIN LATERAL (
  SELECT coalesce(sum(hashtextextended(concat(s.league, coalesce(s.digest, r.digest), h.entries), 0)), 0) AS checksum
  FROM store.race_selection s
  JOIN store.races r ON r.name = s.race
  LEFT JOIN hidden h ON h.race = s.race
  WHERE s.league = ANY(b.leagues)
    AND CASE WHEN b.races = '{}' THEN s.digest IS NOT NULL ELSE sha256(convert_to(s.race, 'UTF8')) = ANY(b.races) END
    AND r.started_at BETWEEN coalesce(b.since, '-infinity') AND coalesce(b.until, 'infinity')
    AND (b.racer_id IS NULL OR s.race IN (
      SELECT e.race FROM store.racers a JOIN store.entries e ON e.racer_id = a.id
      WHERE b.racer_id IN (a.id, a.merged_into)))
) present;

CREATE OR REPLACE VIEW store.current_analyses AS
SELECT b.id, b.league, b.analysis, coalesce(b.racer_id, '') AS racer_id, coalesce(b.subject, '') AS subject
FROM store.analysis_bases b JOIN store.analysis_checksums c USING (id, checksum)
WHERE b.fit_id IS NULL OR b.fit_id IN (SELECT id FROM store.fits WHERE is_current);

-- One row per league and stored analysis: whether it still holds.
CREATE OR REPLACE VIEW dashboard.analyses AS
SELECT b.league,
  b.analysis, -- The command that made it, such as `event standings`, `audit` or `backtest`.
  b.racer_id, -- The racer of a gauntlet or an audit. Null for others.
  b.subject, -- The setting of an audit, or the model of a check. Null for others.
  b.computed_at, -- When the analysis ran.
  b.id NOT IN (SELECT id FROM store.current_analyses)
    AS out_of_date -- Whether the races or the fit that it rests on have changed since. Run it again to renew it.
FROM store.analysis_bases b
WHERE b.racer_id IS NULL OR b.racer_id IN (SELECT id FROM store.shown_racers);

-- One row per league and racer, from the latest `seedrank event standings`.
CREATE OR REPLACE VIEW dashboard.event_standings AS
SELECT s.league, s.racer_id, r.name,
  (row_number() OVER (PARTITION BY s.league ORDER BY s.rank))::integer AS rank, -- Place in the event, from 1.
  s.component, -- The group of racers who beat one another both ways. No racer beat one of a lower-numbered group.
  s.elo, -- Bradley-Terry strength in Elo points. It compares racers of one component only, whose mean is 1000.
  s.elo_se, -- Its standard error, in Elo points. Null for a racer alone in a component.
  s.p_best_in_component, -- The chance of being the component's strongest racer.
  s.wins, -- Opponents beaten, over all races. A tie is half.
  s.losses, -- Opponents lost to, over all races. A tie is half.
  s.order_determined, -- False if no chain of wins links the component to some other.
  s.computed_at, -- When the analysis ran.
  s.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event standings')
    AS out_of_date -- As in `analyses`.
FROM store.event_standings s JOIN store.shown_racers r ON r.id = s.racer_id;

-- One row per league and game, played or due, from the latest `seedrank event pods`.
CREATE OR REPLACE VIEW dashboard.event_games AS
SELECT g.league,
  g.stage, -- `round 1` and so on, `semifinals` or `final`.
  g.stage_order, -- Sorts stages, from 1.
  g.pod, -- The pod or bracket match within the stage, from 1.
  g.racer_id, r.name,
  g.opponent_id, -- The opponent's `racer_id`.
  o.name AS opponent_name, -- The opponent's present name.
  g.result, -- `win`, `loss` or `level`, from the racer's side. Null if it is still to be played.
  g.computed_at, -- When the analysis ran.
  g.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event pods')
    AS out_of_date -- As in `analyses`.
FROM store.event_games g
JOIN store.shown_racers r ON r.id = g.racer_id
JOIN store.shown_racers o ON o.id = g.opponent_id;

-- One row per league and suggested game, from the latest `seedrank event pairings`.
CREATE OR REPLACE VIEW dashboard.event_pairings AS
SELECT p.league, p.racer_id, r.name,
  p.opponent_id, -- The opponent's `racer_id`.
  o.name AS opponent_name, -- The opponent's present name.
  p.p_win, -- The chance that the racer is the faster.
  p.bits, -- What the game is expected to teach about strengths, in bits.
  p.computed_at, -- When the analysis ran.
  p.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event pairings')
    AS out_of_date -- As in `analyses`.
FROM store.event_pairings p
JOIN store.shown_racers r ON r.id = p.racer_id
JOIN store.shown_racers o ON o.id = p.opponent_id;

-- One row per league and entrant, from the latest `seedrank event odds`.
CREATE OR REPLACE VIEW dashboard.event_odds AS
SELECT e.league, e.fit_id, e.racer_id, r.name,
  e.seeding, -- The entrant's place in the seeding, from 1.
  e.p_bracket, -- The chance of reaching the top-four bracket.
  e.p_title, -- The chance of winning the event.
  e.computed_at, -- When the analysis ran.
  e.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event odds')
    AS out_of_date -- As in `analyses`.
FROM store.event_odds e JOIN store.shown_racers r ON r.id = e.racer_id;

-- One row per league, racer and number of rounds, from the racer's latest `seedrank gauntlet --racer`.
CREATE OR REPLACE VIEW dashboard.gauntlet_survival AS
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
CROSS JOIN unnest(g.p_survive, g.low, g.high) WITH ORDINALITY AS c (p_survive, low, high, rounds);

-- One row per league and audited seed setting or racer, from its latest `seedrank audit`.
CREATE OR REPLACE VIEW dashboard.audits AS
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
WHERE a.racer_id IS NULL OR r.id IS NOT NULL;

-- One row per audit, order, context that occurred, and symbol.
CREATE OR REPLACE VIEW dashboard.audit_posteriors AS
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
WHERE p.racer_id IS NULL OR r.id IS NOT NULL;

-- One row per league and racer with a career.
CREATE OR REPLACE VIEW dashboard.career_members AS
SELECT m.league, m.racer_id, r.name,
  m.cluster, -- As in `career_clusters`.
  m.p_member, -- The chance that the racer belongs to it.
  m.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_members m JOIN store.shown_racers r ON r.id = m.racer_id;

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
  computed_at, -- When the analysis ran.
  league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'careers')
    AS out_of_date -- As in `analyses`.
FROM store.career_fits;

-- One row per league and variant of the careers model, scored on held-out racers.
CREATE OR REPLACE VIEW dashboard.career_variants AS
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
CREATE OR REPLACE VIEW dashboard.career_clusters AS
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
CREATE OR REPLACE VIEW dashboard.career_trajectories AS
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

-- One row per league, scenario, discipline and period: the pace to expect of a racer who races throughout a career.
CREATE OR REPLACE VIEW dashboard.career_what_ifs AS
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
  a.component <> b.component AS rests_on_prior, -- True if no chain of shared finishes links the two.
  coalesce(m.typical_seconds[b.slot], p.typical_seconds) AS typical_seconds, -- The racer's median finish, in seconds.
  nullif(coalesce(m.line_seconds[b.slot], p.line_seconds), 'NaN')
    AS line_seconds, -- The racer's even over/under in seconds, with a forfeit as over. Null where a forfeit is likelier.
  coalesce(m.p_forfeit[b.slot], p.p_forfeit) AS p_forfeit -- The racer's chance of forfeiting. Null if not modelled.
FROM store.pairs a
LEFT JOIN store.match_sides m USING (league, racer_id)
LEFT JOIN store.profiles p USING (league, racer_id)
JOIN store.shown_racers ra ON ra.id = a.racer_id
JOIN store.pairs b ON b.league = a.league AND b.slot <> a.slot
JOIN store.shown_racers rb ON rb.id = b.racer_id;

-- The public layer. The website, the report and Discord's messages read these views and nothing else, and the website's
-- role can read nothing else. Each has the name of the trusted view or table that it narrows, so that one query serves
-- both kinds of reader.
--
-- Every column is listed, so a new one is private until it is added here. A racer's id is always their public id, and a
-- race that a trusted view may give unlisted is held against `store.public_races`.

-- A reader locks this to wait for a restore, as trusted readers lock the table itself.
CREATE VIEW published.revision AS
SELECT version_num FROM store.alembic_version;

-- Checksums by which a cache tells, in about a millisecond, that what it was read from has changed. A row's `xmin`
-- changes whenever it is written, and every change to races writes to its leagues' rows.
CREATE VIEW published.checksums AS
SELECT concat_ws(' ',
    (SELECT sum(hashtextextended(id, 0)) FROM store.racers WHERE hidden),
    (SELECT sum(hashtextextended(c::text, 0)) FROM store.corrections c),
    (SELECT sum(hashtextextended(name, 0)) FROM store.races WHERE held_until > now() OR NOT listed),
    (SELECT sum(hashtextextended(name, 0)) FROM store.leagues)) AS withheld,
  (SELECT concat(sum(xmin::text::bigint), ' ', sum(id)) FROM store.fits WHERE is_current) AS fits,
  concat_ws(' ',
    (SELECT sum(xmin::text::bigint) FROM store.leagues),
    (SELECT sum(xmin::text::bigint) FROM store.events WHERE name IS NOT NULL),
    (SELECT sum(xmin::text::bigint) FROM store.racers)) AS archive;

CREATE VIEW published.leagues AS
SELECT league, rule, model, category, history_from, race_count, informing_race_count FROM dashboard.leagues;

CREATE VIEW published.recent_races AS
SELECT league, since, race_count, counted_race_count, informing_race_count, unused_race_count, informing_reasons,
  unused_reasons
FROM dashboard.recent_races;

-- A sheet's address is a secret, so a league's definition keeps only the keys that reading needs. Registered entrants
-- may be hidden, so their list is emptied.
CREATE VIEW published.league_definitions AS
SELECT name, (
  SELECT jsonb_object_agg(key, value) FROM jsonb_each(jsonb_set(definition, '{points,entrants}', '[]', false))
  WHERE key IN ('name', 'category', 'model', 'modes', 'min_finishes', 'active_days', 'points')) AS definition
FROM store.leagues;

-- The text of an error can tell of the server.
CREATE VIEW published.freshness AS
SELECT league, last_fit_at, races_waiting, backfilling, last_error IS NOT NULL AS failing FROM dashboard.freshness;

-- Someone who is known only from unlisted rooms is not public.
CREATE VIEW published.racers AS
SELECT r.public_id AS racer_id, r.name, r.discriminator, d.url
FROM store.shown_racers r JOIN dashboard.racers d ON d.racer_id = r.id
WHERE r.id IN (SELECT racer_id FROM store.profiles)
  OR r.id IN (SELECT racer_id FROM store.event_entrants JOIN store.named_events e ON e.id = event_id)
  OR EXISTS (
    SELECT FROM store.shown_entries e JOIN store.public_races p ON p.name = e.race WHERE e.racer_id = r.id);

CREATE VIEW published.league_accounts AS
SELECT league, account_public_id AS account_id, account_name, account_discriminator, public_id AS racer_id, name,
  discriminator
FROM store.league_accounts WHERE is_public;

-- An imported or corrected seed may be any label, and so is linked only where its page has been read.
CREATE VIEW published.races AS
SELECT race, url, p.goal, started_at, seed, version, settings_preset, skill_preset, progression_preset, mode,
  CASE WHEN seed IN (SELECT name FROM store.seeds WHERE version IS NOT NULL) THEN ARRAY[seed]
       WHEN url IS NOT NULL AND (seed IS NULL OR seed = ANY(linked_seeds)) THEN linked_seeds
       ELSE '{}' END AS seed_pages,
  source, listed, version_order, category, ended_at, custom_goal, team_race, recorded, linked_seeds
FROM dashboard.races JOIN store.public_races p ON p.name = race;

CREATE VIEW published.race_selection AS
SELECT league, race, included, reason_code, reason, mode, informs
FROM dashboard.race_selection WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.league_entries AS
SELECT league, race, started_at, position, public_id AS racer_id, name, status, seconds, place, entrants, included,
  counted, reason_code, reason, expected_seconds, skill_effect, race_informs, informs
FROM store.league_entries WHERE race IN (SELECT name FROM store.public_races);

-- The corrections in force whose reasons were made public. An exclusion's reason is given with what it left out.
CREATE VIEW published.corrections AS
SELECT l.name AS league, correction_id, kind, race, r.public_id AS racer_id, reason
FROM dashboard.corrections c JOIN store.leagues l ON c.league IS NULL OR c.league = l.name
LEFT JOIN store.shown_accounts r ON r.account_id = c.into_racer_id
WHERE undone_at IS NULL AND reason IS NOT NULL
  AND (kind IN ('include', 'seed') AND race IN (SELECT name FROM store.public_races) OR r.id IS NOT NULL);

CREATE VIEW published.shown_fits AS
SELECT id, league, model, is_current, draws_version, ended_at, superseded_at, as_of, draws, version,
  race_count, racer_count, finish_count, forfeit_count
FROM store.shown_fits;

CREATE VIEW published.draws AS
SELECT fit_id, purpose, r.public_id AS racer_id, content
FROM store.draws d LEFT JOIN store.shown_racers r ON r.id = d.racer_id
WHERE purpose = 'forecast' AND (d.racer_id IS NULL OR r.id IS NOT NULL);

CREATE VIEW published.shown_difficulties AS
SELECT league, race, seed, version FROM store.shown_difficulties WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.seed_draws AS
SELECT league, seed, content FROM store.seed_draws
WHERE (league, seed) IN (SELECT league, seed FROM published.shown_difficulties);

CREATE VIEW published.profiles AS
SELECT league, r.public_id AS racer_id, component FROM store.profiles JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.match_figures AS
SELECT league, r.public_id AS racer_id, slot, component, p_beats, p_both_forfeit, wins, losses, typical_seconds,
  line_seconds, p_forfeit, seconds_q05, seconds_q95, is_of_match
FROM store.match_figures JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.weekly_movement AS
SELECT league, r.public_id AS racer_id, since, skill_before, skill, rank_before, rank, raced, ARRAY(
  SELECT passer.public_id FROM unnest(passed_by) WITH ORDINALITY passes (id, position)
  JOIN store.shown_racers passer USING (id) ORDER BY position) AS passed_by
FROM dashboard.weekly_movement JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.leaderboard AS
SELECT league, fit_id, model, r.public_id AS racer_id, v.name, rank, skill_rank, skill, skill_q05, skill_q95, p_best,
  typical_seconds, p_forfeit, race_count, forfeit_count, last_raced_at, active, provisional, site_score, rank_q05,
  rank_q95, version, line_seconds, finishes_known, spread, trend, trend_q05, trend_q95, p_forfeit_easy,
  p_forfeit_typical, p_forfeit_hard, component, v.discriminator
FROM dashboard.leaderboard v JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.mode_leaderboard AS
SELECT league, fit_id, mode, r.public_id AS racer_id, v.name, v.discriminator, rank, skill, skill_q05, skill_q95,
  mode_offset, mode_offset_q05, mode_offset_q95, typical_seconds, race_count, forfeit_count, finishes_known, active,
  provisional, overall_rank
FROM dashboard.mode_leaderboard v JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.modes AS
SELECT league, mode, race_count, typical_seconds, seconds_q05, seconds_q95, informing_race_count, has_offsets
FROM dashboard.modes;

CREATE VIEW published.recent_form AS
SELECT league, r.public_id AS racer_id, recent_results
FROM dashboard.recent_form JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.skill_curves AS
SELECT league, r.public_id AS racer_id, at, skill, skill_q05, skill_q95
FROM dashboard.skill_curves JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.rating_changes AS
SELECT league, race, r.public_id AS racer_id, skill_before, skill_after, rank_before, rank_after, fit_id, published_at,
  joint_race_count
FROM dashboard.rating_changes
JOIN store.shown_racers r ON r.id = racer_id
WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.race_difficulties AS
SELECT league, race, difficulty, difficulty_q05, difficulty_q95, typical_seconds, started_at, version, version_order,
  component
FROM dashboard.race_difficulties WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.version_difficulties AS
SELECT league, version, difficulty, difficulty_q05, difficulty_q95, typical_seconds, version_order, race_count
FROM dashboard.version_difficulties;

CREATE VIEW published.race_points AS
SELECT league, race, started_at, r.public_id AS racer_id, status, seconds, place, par_seconds, score, counted,
  dropped, registered
FROM dashboard.race_points
LEFT JOIN store.shown_racers r ON r.id = racer_id
WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.file_orders AS
SELECT race, file_order FROM store.file_orders WHERE race IN (SELECT name FROM store.public_races);

-- IS TRUE keeps the planner from joining the public races anew for each racer, so they are hashed once.
CREATE VIEW published.points AS
SELECT league, rank, v.name, points, r.public_id AS racer_id, race_count, counted_race_count, forfeit_count, position,
  coalesce(shown.races, '{}') AS races, coalesce(shown.scores, '{}') AS scores
FROM dashboard.points v JOIN store.shown_racers r ON r.id = racer_id
CROSS JOIN LATERAL (
  SELECT array_agg(race ORDER BY turn) AS races, array_agg(score ORDER BY turn) AS scores
  FROM unnest(v.races, v.scores) WITH ORDINALITY own (race, score, turn)
  WHERE (race IN (SELECT name FROM store.public_races)) IS TRUE) shown;

CREATE VIEW published.diagnostics AS
SELECT league, fit_id, model, is_current, diagnostic, value, gate, passed, explanation FROM dashboard.diagnostics;

CREATE VIEW published.checks AS
SELECT league, model, kind, statistic, scope, race, r.public_id AS racer_id, bin_low, bin_high, observed, q05, q25, q50,
  q75, q95, p_higher
FROM dashboard.checks
LEFT JOIN store.shown_racers r ON r.id = racer_id
WHERE race IS NULL OR race IN (SELECT name FROM store.public_races);

CREATE VIEW published.worst_entries AS
SELECT league, race, r.public_id AS racer_id, v.name, seconds, expected_seconds, percentile, position
FROM dashboard.worst_entries v
JOIN store.shown_racers r ON r.id = racer_id
WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.model_comparisons AS
SELECT league, outcome, model, elpd, elpd_se, elpd_difference, difference_se, effective_parameters, observations,
  high_pareto_k, compared_at
FROM dashboard.model_comparisons;

CREATE VIEW published.scorecard AS
SELECT league, metric, race_count, seedrank, compared_race_count, seedrank_compared, site FROM dashboard.scorecard;

CREATE VIEW published.scorecard_races AS
SELECT league, race, started_at, fit_id, metric, count, seedrank, site, running_seedrank, running_seedrank_compared,
  running_site
FROM dashboard.scorecard_races WHERE race IN (SELECT name FROM store.public_races);

CREATE VIEW published.backtest_scores AS
SELECT league, forecaster, metric, value, count, tested_at FROM dashboard.backtest_scores;

CREATE VIEW published.backtest_fits AS
SELECT league, model, races_fitted, races_forecast, cpu_seconds, gate_failures, tested_at FROM dashboard.backtest_fits;

CREATE VIEW published.backtest_differences AS
SELECT league, forecaster, against, metric, difference, low, high FROM dashboard.backtest_differences;

CREATE VIEW published.backtest_calibration AS
SELECT league, forecaster, kind, low, high, count, forecast, observed FROM dashboard.backtest_calibration;

CREATE VIEW published.events AS
SELECT league, event, format, best_of, pod_rounds, modes, seeded_by, results_from, since, until, created_at,
  champion_seed, r.public_id AS champion_id, champion_name, fit_id, lengths, third_place, finished, top_four,
  top_four_pod_winners
FROM dashboard.events LEFT JOIN store.shown_racers r ON r.id = champion_id
JOIN (SELECT league, name AS event, top_four, top_four_pod_winners FROM store.named_events) e USING (league, event);

CREATE VIEW published.event_entrants AS
SELECT league, event, seed, r.public_id AS racer_id, v.name, order_determined, p_title, withdrawn
FROM dashboard.event_entrants v LEFT JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.event_matches AS
SELECT league, event, match, side, round, round_order, pod, state, seed, slot, opponent_seed, opponent_slot, wins,
  losses, winner_seed, winner_to, p_win, best_of, decided_by, races
FROM dashboard.event_matches;

-- With the next view, this lets an event be replayed up to any moment. The racer is the one whom a replacement put out.
CREATE VIEW published.event_decisions AS
SELECT e.league, e.name AS event, number, kind, entered_at, undone_at, seed, opponent_seed, match, wins, losses,
  game_count, race, r.public_id AS racer_id, coalesce(r.name, d.newcomer) AS name
FROM store.named_events e JOIN store.event_decisions d ON d.event_id = e.id
LEFT JOIN store.shown_accounts r ON r.account_id = d.racer_id
WHERE race IS NULL OR race IN (SELECT name FROM store.public_races);

CREATE VIEW published.event_games_taken AS
SELECT e.league, e.name AS event, position, race, r.started_at, coalesce(r.file_order, 0) AS file_order, g.seeds,
  places, known_at
FROM store.named_events e JOIN store.event_games_taken g ON g.event_id = e.id LEFT JOIN store.races r ON r.name = race
WHERE race IS NULL OR race IN (SELECT name FROM store.public_races);

CREATE VIEW published.event_rounds AS
SELECT league, event, seed, round, round_order, p_reach FROM dashboard.event_rounds;

CREATE VIEW published.event_standings AS
SELECT league, r.public_id AS racer_id, v.name, rank, component, elo, elo_se, p_best_in_component, wins, losses,
  order_determined, computed_at, out_of_date, race_count, first_race_at, last_race_at
FROM dashboard.event_standings v JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.event_odds AS
SELECT league, fit_id, r.public_id AS racer_id, v.name, seeding, p_bracket, p_title, computed_at, out_of_date
FROM dashboard.event_odds v LEFT JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.event_games AS
SELECT league, stage, stage_order, pod, r.public_id AS racer_id, v.name, o.public_id AS opponent_id, opponent_name,
  result, computed_at, out_of_date
FROM dashboard.event_games v
LEFT JOIN store.shown_racers r ON r.id = racer_id
LEFT JOIN store.shown_racers o ON o.id = opponent_id;

CREATE VIEW published.event_pairings AS
SELECT league, r.public_id AS racer_id, v.name, o.public_id AS opponent_id, opponent_name, p_win, bits, computed_at,
  out_of_date
FROM dashboard.event_pairings v
LEFT JOIN store.shown_racers r ON r.id = racer_id
LEFT JOIN store.shown_racers o ON o.id = opponent_id;

CREATE VIEW published.analyses AS
SELECT league, analysis, r.public_id AS racer_id, subject, computed_at, out_of_date
FROM dashboard.analyses LEFT JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.gauntlet_survival AS
SELECT league, r.public_id AS racer_id, v.name, rounds, p_survive, low, high, method, confidence, start_lives,
  cap_lives, win_lives, finish_lives, forfeit_lives, race_count, computed_at, out_of_date
FROM dashboard.gauntlet_survival v JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.audits AS
SELECT league, setting, r.public_id AS racer_id, v.name, draw_count, supported_order, log_bayes_factor_1,
  log_bayes_factor_2, claim_verdict, signal_kind, signal_mean, signal_sd, signal_low, signal_high, computed_at,
  out_of_date
FROM dashboard.audits v LEFT JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.audit_posteriors AS
SELECT league, setting, r.public_id AS racer_id, v.name, markov_order, context, symbol, count, mean, low, high, claimed,
  out_of_date
FROM dashboard.audit_posteriors v LEFT JOIN store.shown_racers r ON r.id = racer_id;

CREATE VIEW published.career_fits AS
SELECT league, variant, preferred_variant, racer_count, converged, max_rhat, min_ess_bulk, chains, sweeps, computed_at,
  out_of_date
FROM dashboard.career_fits;

CREATE VIEW published.career_clusters AS
SELECT league, cluster, discipline, racer_count, pace, certainty, p_join, p_leave, p_take_part, out_of_date
FROM dashboard.career_clusters;

CREATE VIEW published.career_trajectories AS
SELECT league, cluster, discipline, period, period_order, racer_count, pace, pace_q05, pace_q95, out_of_date
FROM dashboard.career_trajectories;

CREATE VIEW published.career_members AS
SELECT league, r.public_id AS racer_id, v.name, cluster, p_member, out_of_date
FROM dashboard.career_members v JOIN store.shown_racers r ON r.id = racer_id;

-- What a league's fits say of its racers and seeds.

-- One row per league and racer, from the current fit.
CREATE VIEW dashboard.leaderboard AS
SELECT f.league, f.id AS fit_id, f.model, k.racer_id, r.name, k.rank,
  s.skill_rank, -- Place by mean skill among everyone, ranked or not.
  k.skill::float8, k.skill_q05::float8, k.skill_q95::float8,
  s.p_best, -- The chance of being the most skilled ranked racer. Null for others.
  p.typical_seconds, -- Skill as a time in seconds: an average racer's median on a new seed, times `exp(-skill)`.
  p.p_forfeit, -- The chance of forfeiting such a seed. Null if the model has no forfeits.
  k.race_count, -- Counted races.
  p.forfeit_count, -- Forfeits and disqualifications among them.
  p.last_raced_at, -- When the latest of them started.
  k.active, -- Whether they raced within the league's `active_days` of its latest race.
  k.provisional, -- Whether the fit knows fewer than the league's `min_finishes` finishes of theirs.
  o.score AS site_score, -- racetime.gg's points after their latest recorded race under the league's goal.
  s.rank_q05, -- The best rank in the 90% interval. Null unless ranked.
  s.rank_q95, -- The worst rank in the 90% interval. Null unless ranked.
  nullif(f.version, '') AS version, -- The version that forecasts are for. Null where races have none.
  p.line_seconds, -- The even over/under in seconds, with a forfeit as over. Null where a forfeit is likelier.
  p.finishes_known, -- Counted finishes, and those of a season's history.
  p.spread, -- Consistency: half the width of the middle 80% of their times on one seed, in log time.
  p.trend, -- Their own change against the field's over 90 days, in log time. Null without 3 finishes in them, or if skills are fixed.
  p.trend_q05, -- Lower end of the 90% interval of that change, in log time.
  p.trend_q95, -- Upper end of the 90% interval of that change, in log time.
  p.p_forfeit_easy, -- The chance of forfeiting an easy seed (10th percentile of difficulty).
  p.p_forfeit_typical, -- The chance of forfeiting a seed of median difficulty.
  p.p_forfeit_hard, -- The chance of forfeiting a hard seed (90th percentile of difficulty).
  p.component, -- The group of racers linked by shared finishes; 1 is the largest.
  r.discriminator -- The digits after `#` in the full name, if any.
FROM store.shown_fits f
JOIN store.skills k ON k.fit_id = f.id
JOIN store.shown_racers r ON r.id = k.racer_id
JOIN store.profiles p ON (p.league, p.racer_id) = (f.league, k.racer_id)
JOIN store.standings s ON (s.league, s.racer_id) = (f.league, k.racer_id)
LEFT JOIN store.site_scores o ON (o.league, o.racer_id) = (f.league, k.racer_id)
WHERE f.is_current;

-- One row per league and racer: the current fit's rankings side by side.
CREATE VIEW dashboard.rankings AS
SELECT f.league, f.id AS fit_id, k.racer_id, r.name, k.rank,
  s.rank_q05, -- The best rank in the 90% interval. Null unless ranked.
  s.rank_q95, -- The worst rank in the 90% interval. Null unless ranked.
  s.tied_with_next, -- Whether the gap to the next rank is within Monte Carlo error.
  s.skill_rank, -- Place by mean skill among everyone, ranked or not.
  s.best_first_rank, -- Place among everyone, by repeatedly taking the racer most probably best of those left.
  s.best_first_tied, -- Whether that choice was within Monte Carlo error of another.
  s.site_rank -- Place by racetime.gg's score among ranked racers, when the fit was published.
FROM store.fits f
JOIN store.skills k ON k.fit_id = f.id
JOIN store.shown_racers r ON r.id = k.racer_id
JOIN store.standings s ON (s.league, s.racer_id) = (f.league, k.racer_id)
WHERE f.is_current;

-- One row per league and racer of the current fit: their last five races in it.
CREATE VIEW dashboard.recent_form AS
SELECT p.league, p.racer_id, r.name,
  p.recent_results -- Newest first: place and field, as `2/8`, or `DNF` or `DQ`.
FROM store.profiles p
JOIN store.shown_racers r ON r.id = p.racer_id
WHERE p.recent_results <> '' AND p.league NOT IN (SELECT league FROM store.fitted_secrets);

-- One row per league, published fit and racer: what each fit said at the time.
CREATE VIEW dashboard.skill_history AS
SELECT f.league, k.fit_id, f.model,
  f.ended_at AS published_at, -- When the fit became current.
  k.racer_id, r.name, k.rank, k.skill::float8, k.skill_q05::float8, k.skill_q95::float8
FROM store.skills k
JOIN store.fits f ON f.id = k.fit_id
JOIN store.shown_racers r ON r.id = k.racer_id
WHERE k.race_count > 0;

-- One row per league, racer and date: their skill over time as the current fit sees it, against today's average.
CREATE VIEW dashboard.skill_curves AS
SELECT c.league, c.racer_id, r.name,
  c.at, -- The date.
  c.skill::float8, c.skill_q05::float8, c.skill_q95::float8
FROM store.skill_curves c
JOIN store.shown_racers r ON r.id = c.racer_id
WHERE (c.league, c.racer_id) NOT IN (SELECT * FROM store.informing_racers);

-- One row per league, race and racer: their rating before and after the fit that first counted the race.
-- Races that enter in one fit show one joint change. Those of a league's first fit have no row. A row stays as it was
-- written, except that hiding, erasure and merges apply. A race that informs has rows for racers who were on the
-- leaderboard, unless it entered along with old ones. If it comes to count, the fit that counts it writes them anew.
CREATE VIEW dashboard.rating_changes AS
SELECT DISTINCT ON (e.league, e.race, r.id) e.league, e.race, r.id AS racer_id,
  earlier.skill::float8 AS skill_before, -- Mean skill in the fit before, in log time. Null for a debut.
  later.skill::float8 AS skill_after, -- Mean skill in the fit that first counted the race, in log time.
  earlier.rank AS rank_before, -- Rank in the fit before. Null if they had none.
  later.rank AS rank_after, -- Rank in the fit that first counted the race. Null if they had none.
  r.name, e.fit_id,
  f.ended_at AS published_at, -- When that fit became current.
  e.joint_race_count, -- The racer's races that share this change, this one included.
  e.informs -- Whether the race only informed that fit.
FROM (SELECT *, (count(*) OVER (PARTITION BY league, fit_id, rated_as))::integer AS joint_race_count
      FROM store.rated_entries) e
JOIN store.shown_races revealed ON revealed.name = e.race
JOIN store.fits f ON f.id = e.fit_id
JOIN store.racers account ON account.id = e.racer_id
JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id)
-- A rating that came through a merge goes when the merge is undone.
JOIN store.racers rated ON rated.id = e.rated_as AND coalesce(rated.merged_into, rated.id) = r.id
JOIN store.skills later ON (later.fit_id, later.racer_id) = (e.fit_id, e.rated_as)
LEFT JOIN store.racers known ON known.id = e.earlier_as AND coalesce(known.merged_into, known.id) = r.id
LEFT JOIN store.skills earlier ON (earlier.fit_id, earlier.racer_id) = (e.earlier_fit_id, known.id)
WHERE NOT e.informs OR (e.league, e.race) IN (SELECT league, race FROM store.race_selection WHERE informs)
ORDER BY e.league, e.race, r.id, account.id <> r.id, account.id;

-- One row per league and racer on its leaderboard: how they have moved in the last seven days.
-- A league whose first fit is younger than that is compared with that fit.
CREATE VIEW dashboard.weekly_movement AS
WITH sides AS NOT MATERIALIZED (
  SELECT f.league, k.racer_id, k.rank, k.skill, was.rank AS rank_before, was.skill AS skill_before,
    greatest(since.ended_at, date_trunc('day', now() - interval '7 days', 'UTC')) AS since,
    k.race_count > coalesce(was.race_count, 0) OR p.last_raced_at > since.as_of AS raced
  FROM store.fits f
  CROSS JOIN LATERAL (
    SELECT e.id, e.ended_at, e.as_of FROM store.fits e WHERE e.league = f.league AND e.status = 'published'
    ORDER BY CASE WHEN e.ended_at <= date_trunc('day', now() - interval '7 days', 'UTC') THEN -e.id ELSE e.id END LIMIT 1
  ) since
  JOIN store.skills k ON k.fit_id = f.id AND k.race_count > 0
  JOIN store.profiles p ON (p.league, p.racer_id) = (f.league, k.racer_id)
  JOIN store.leagues l ON l.name = f.league
  LEFT JOIN store.skills was ON (was.fit_id, was.racer_id) = (since.id, k.racer_id)
    AND (was.race_count > 0 OR l.history_from IS NOT NULL)
  WHERE f.is_current),
passes AS NOT MATERIALIZED (
  SELECT fell.league, fell.racer_id, array_agg(o.racer_id ORDER BY o.rank) AS passed_by
  FROM sides fell JOIN sides o ON o.league = fell.league AND o.rank < fell.rank
  JOIN store.shown_racers passer ON passer.id = o.racer_id
  WHERE fell.rank > fell.rank_before AND (o.rank_before < fell.rank_before) IS NOT TRUE
  GROUP BY fell.league, fell.racer_id)
SELECT s.league, s.racer_id, r.name,
  s.since, -- The start of the UTC day seven days ago, or when the league's first fit was published if that is later.
  s.skill_before::float8, -- Mean skill then, in log time. Null if they had none.
  s.skill::float8,
  s.rank_before, -- Rank then. Null if they had none.
  s.rank,
  s.raced, -- Whether a counted race of theirs has been rated since.
  coalesce(passes.passed_by, '{}') AS passed_by -- If their rank fell, the ids of those who have passed them, best first.
FROM sides s
JOIN store.shown_racers r ON r.id = s.racer_id
LEFT JOIN passes ON (passes.league, passes.racer_id) = (s.league, s.racer_id);

-- One row per league and counted entry of the current fit: what that race does to the racer's estimate.
CREATE VIEW dashboard.race_effects AS
SELECT f.league, f.race, r.started_at, f.racer_id, racer.name,
  f.expected_seconds::float8, -- The racer's median finish on this seed, in seconds.
  f.percentile::float8, -- The share of their likely times that are faster than theirs, 0 to 1. Null for a forfeit.
  f.skill_effect::float8 -- About their skill on that day minus what it would be without this entry, in log time.
FROM store.entry_fits f
JOIN store.shown_racers racer ON racer.id = f.racer_id
JOIN store.race_selection s ON (s.league, s.race) = (f.league, f.race) AND s.included
JOIN store.races r ON r.name = f.race;

-- One row per league and included race of the current fit.
CREATE VIEW dashboard.race_difficulties AS
SELECT d.league, d.race, d.difficulty, d.difficulty_q05, d.difficulty_q95,
  d.typical_seconds, -- The median finish of an average racer on this seed, in seconds.
  r.started_at, v.version, v.position AS version_order,
  d.component -- The group of racers and races linked by shared finishes; 1 is the largest.
FROM store.shown_difficulties d
JOIN store.race_selection s ON (s.league, s.race) = (d.league, d.race) AND s.included
JOIN store.races r ON r.name = d.race
LEFT JOIN store.versions v ON v.version = d.version
WHERE NOT d.informs;

-- One row per league and version, from the current fit.
CREATE VIEW dashboard.version_difficulties AS
SELECT d.league, nullif(d.version, '') AS version, d.difficulty, d.difficulty_q05, d.difficulty_q95,
  d.typical_seconds, -- The median finish of an average racer on this version's median seed, in seconds.
  v.position AS version_order,
  d.race_count -- Races of the fit on this version.
FROM store.version_difficulties d
LEFT JOIN store.versions v ON v.version = d.version
WHERE (d.league, 'version', d.version) NOT IN (SELECT * FROM store.secret_labels);

-- One row per league and mode of the current fit, those of informing races included. Empty for a league or model without modes.
CREATE VIEW dashboard.modes AS
SELECT league,
  nullif(mode, '') AS mode, -- The mode. Null for the league's races that have none.
  race_count, -- Counted races in the mode. 0 if it only informs, or was raced only before the season.
  typical_seconds, -- An average racer's median time on a new seed of the mode, played out, in seconds.
  seconds_q05, -- The fast end of the 90% interval of that time, in seconds.
  seconds_q95, -- Its slow end, in seconds.
  informing_race_count, -- Races in the mode that inform without counting.
  (SELECT bool_or(k.mode_offset_q05 > 0 OR k.mode_offset_q95 < 0)
   FROM store.mode_skills k JOIN store.shown_racers r ON r.id = k.racer_id WHERE (k.league, k.mode) = (m.league, m.mode))
    AS has_offsets -- Whether the 90% interval of some racer's offset in it leaves out 0. Null if it has no leaderboard.
FROM store.modes m WHERE (league, 'mode', mode) NOT IN (SELECT * FROM store.secret_labels);

-- One row per league, mode and racer with a counted race in it, from the current fit. Empty unless the league's own
-- races have two modes or more, and its model tells them apart.
CREATE VIEW dashboard.mode_leaderboard AS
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
  m.typical_seconds::float8, -- Their skill in the mode as a time in seconds: that of `modes`, times `exp(-skill)`.
  m.race_count, -- Their counted races in the mode.
  m.forfeit_count, -- Forfeits and disqualifications among them.
  m.finishes_known, -- Their finishes in the mode that the fit knows, those before a season included.
  k.active, -- As in `leaderboard`: a race in any mode keeps a racer active.
  m.provisional, -- Whether `finishes_known` is under the league's `min_finishes`.
  k.rank AS overall_rank -- Their `rank` in `leaderboard`.
FROM store.mode_skills m
JOIN store.fits f ON f.league = m.league AND f.is_current
JOIN store.skills k ON (k.fit_id, k.racer_id) = (f.id, m.racer_id)
JOIN store.shown_racers r ON r.id = m.racer_id
WHERE (m.league, 'mode', m.mode) NOT IN (SELECT * FROM store.secret_labels);

-- One row per league and group of racers and races that finishes link. Between groups, skills rest on the prior.
CREATE VIEW dashboard.components AS
SELECT league,
  component, -- 1 is the largest.
  count(*) FILTER (WHERE is_racer)::integer AS racer_count, -- Its racers, without deleted accounts and those who only inform.
  count(*) FILTER (WHERE NOT is_racer)::integer AS race_count -- Its races, without those that inform. 0 for a racer who only ever forfeited.
FROM (SELECT league, component, true AS is_racer FROM store.profiles p JOIN store.shown_racers r ON r.id = p.racer_id
      WHERE (league, racer_id) NOT IN (SELECT * FROM store.informing_racers)
      UNION ALL SELECT league, component, false FROM store.shown_difficulties WHERE NOT informs) members
GROUP BY league, component;

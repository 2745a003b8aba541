-- Leagues, racers, races and results.

-- One row per league.
CREATE VIEW dashboard.leagues AS
SELECT name AS league,
  rule, -- Which races count, in words.
  model, -- The model that scheduled fits use.
  category, -- The racetime.gg category. Null for a league of imported races.
  history_from, -- The league whose earlier races inform this season's skills, if any.
  (SELECT count(*) FROM store.race_selection s WHERE s.league = l.name AND s.included)::integer
    AS race_count, -- Races that count.
  (SELECT count(*) FROM store.race_selection s WHERE s.league = l.name AND s.informs)::integer
    AS informing_race_count -- Races that inform skills without counting.
FROM store.leagues l;

-- One row per league that has a category and a race: what became of the latest 100 listed races of its goals and dates.
-- Races of the further goals in `learn_from` are among them.
CREATE VIEW dashboard.recent_races AS
WITH latest AS (
  SELECT s.league, r.started_at, s.included, s.informs,
    CASE WHEN s.reason_code IN ('other_goal', 'custom_goal', 'not_picked') THEN 'further_goal'
         WHEN s.reason_code IN ('no_seed', 'several_seeds', 'seed_unread', 'team_race') THEN s.reason_code
         WHEN s.informs OR s.reason_code IN ('other_skill', 'other_progression', 'other_preset', 'other_setting')
           THEN 'other_settings'
         ELSE 'other' END AS why,
    row_number() OVER (PARTITION BY s.league ORDER BY r.started_at DESC, r.name) AS age
  FROM (SELECT name, (definition ->> 'since')::date AS since, (definition ->> 'until')::date AS until
        FROM store.leagues WHERE category IS NOT NULL OFFSET 0) l
  JOIN store.race_selection s ON s.league = l.name
  JOIN store.shown_races r ON r.name = s.race AND r.listed
  WHERE (s.included OR s.informs OR s.reason_code NOT IN ('other_goal', 'custom_goal', 'not_picked'))
    AND (r.started_at AT TIME ZONE 'UTC')::date BETWEEN coalesce(l.since, '-infinity') AND coalesce(l.until, 'infinity'))
SELECT league,
  min(since) AS since, -- When the first of them started.
  sum(races)::integer AS race_count, -- How many there are, which is the sum of the next three columns.
  coalesce(sum(races) FILTER (WHERE included), 0)::integer AS counted_race_count, -- Those that count.
  coalesce(sum(races) FILTER (WHERE informs), 0)::integer AS informing_race_count, -- Those that only inform.
  coalesce(sum(races) FILTER (WHERE NOT (included OR informs)), 0)::integer
    AS unused_race_count, -- Those that do neither.
  coalesce(jsonb_object_agg(why, races) FILTER (WHERE informs), '{}')
    AS informing_reasons, -- Informing races by `no_seed`, `several_seeds`, `seed_unread`, `other_settings` or `further_goal`.
  coalesce(jsonb_object_agg(why, races) FILTER (WHERE NOT (included OR informs)), '{}')
    AS unused_reasons -- The rest by the same reasons, `team_race` or `other`.
FROM (SELECT league, included, informs, why, count(*) AS races, min(started_at) AS since
      FROM latest WHERE age <= 100 GROUP BY 1, 2, 3, 4) kinds
GROUP BY league;

-- One row per racer. Deleted, hidden and merged accounts are left out.
CREATE VIEW dashboard.racers AS
SELECT id AS racer_id, name,
  discriminator, -- The digits after `#` in the full name, if any.
  'https://racetime.gg' || url AS url -- The racer's page. Null for an imported racer.
FROM store.shown_racers;

-- One row per stored race, whether or not a league counts it. An imported one is here from its `reveal_at`.
CREATE VIEW dashboard.races AS
SELECT r.name AS race,
  CASE WHEN r.category IS NULL THEN 'import' ELSE 'racetime' END AS source, -- `racetime` or `import`.
  CASE WHEN r.category IS NOT NULL THEN 'https://racetime.gg/' || r.name END AS url, -- The room. Null if imported.
  r.goal, -- The room's goal, under its present name, with hidden racers' names masked. Null if imported.
  r.started_at,
  r.listed, -- False once the site has unlisted or cancelled the race.
  linked.seed, v.version, v.position AS version_order,
  s.settings_preset, -- The seed's "Settings preset" row. Null before version 115.
  s.skill_preset, -- The seed's "Skill assumption" row.
  s.progression_preset, -- The seed's "Item progression" row.
  r.category, -- The racetime.gg category. Null if imported.
  r.ended_at, -- When the room closed. Null if imported.
  r.custom_goal, -- Whether the goal is free text rather than one of the category's.
  r.team_race, -- Whether it was raced in teams.
  r.recorded, -- Whether the site's own rating counts it.
  r.seeds AS linked_seeds, -- Every seed that the room links.
  coalesce(r.mode, (SELECT m.mode FROM store.race_selection m WHERE m.race = r.name AND m.mode IS NOT NULL
                    AND NOT m.informs ORDER BY NOT m.included, m.league LIMIT 1))
    AS mode -- Its mode, if any. Where leagues differ, that of the first to count it; `race_selection` has each one's.
FROM store.shown_races r
CROSS JOIN LATERAL (SELECT coalesce(r.corrected_seed, CASE WHEN cardinality(r.seeds) = 1 THEN r.seeds[1] END) AS seed) linked
LEFT JOIN store.seeds s ON s.name = linked.seed
LEFT JOIN store.versions v ON v.version = coalesce(s.version, r.version);

-- One row per seed and settings row of its page.
CREATE VIEW dashboard.seed_settings AS
SELECT seed, -- The seed's name.
  section, -- The heading of the row's card, such as `Seed Info`.
  label, -- The row's label, without its colon.
  value -- The row's text. The lines of a list are joined by commas.
FROM store.seed_settings;

-- What a room's page said of an entry, for as long as the race keeps its times and the entry its status.
CREATE VIEW store.entry_findings AS
SELECT e.race, e.position, f.forfeit_seconds, f.unready
FROM store.page_findings f
JOIN store.room_pages p USING (race)
JOIN store.races r ON (r.name, r.started_at, r.ended_at) = (p.race, p.started_at, p.ended_at)
JOIN store.entries e ON (e.race, e.racer_id) = (f.race, f.racer_id)
WHERE e.status = CASE WHEN f.unready THEN 'dq' ELSE 'dnf' END;

-- One row per entry of a stored race.
CREATE VIEW dashboard.results AS
SELECT race, s.racer_id, s.name, s.status, s.seconds,
  s.place, -- Finishing place. Null unless the status is `done`.
  coalesce(e.forfeit_seconds, f.forfeit_seconds)
    AS forfeit_seconds -- When they forfeited, in seconds from the start. Null unless a `dnf` whose time is known.
FROM store.shown_entries s
LEFT JOIN store.entries e USING (race, position)
LEFT JOIN store.entry_findings f USING (race, position);

-- One row per league and race of its source.
CREATE VIEW dashboard.race_selection AS
SELECT league, race,
  included, -- Whether the race counts in the league.
  reason_code, reason,
  admitted_by, -- The setting and value that would get past this reason, where there is one.
  mode, -- The race's mode in this league. Null if it has none.
  informs -- Whether it informs skills although it does not count. A season's history has the reason `history` instead.
FROM store.race_selection;

-- One row per league and entry of any race that it selects from. The reason is the entry's own if the race counts or
-- informs, and otherwise the race's.
CREATE VIEW store.league_entries AS
SELECT s.league, s.race, r.started_at, e.position, e.racer_id, e.public_id, e.name, e.status, e.seconds, e.place,
  (SELECT count(*) FROM store.entries field WHERE field.race = s.race) AS entrants,
  s.included, s.included AND o.race IS NULL AS counted, coalesce(o.reason_code, s.reason_code) AS reason_code,
  CASE WHEN o.race IS NULL THEN s.reason
       WHEN o.reason_code = 'excluded' AND e.racer_id IS NULL THEN 'An organiser excluded it.' ELSE o.reason END AS reason,
  f.expected_seconds::float8, f.percentile::float8, f.p_forfeit::float8, f.skill_effect::float8,
  s.informs AS race_informs, s.informs AND o.race IS NULL AS informs
FROM store.race_selection s
JOIN store.races r ON r.name = s.race
JOIN store.shown_entries e ON e.race = s.race
LEFT JOIN store.left_out_entries o ON (o.league, o.race, o.position) = (s.league, e.race, e.position)
  AND (s.included OR s.informs)
LEFT JOIN store.entry_fits f ON (f.league, f.race, f.racer_id) = (s.league, e.race, e.racer_id)
  AND (s.included OR s.informs) AND o.race IS NULL;

-- The leagues' settings, under a name that the public layer narrows.
CREATE VIEW store.league_definitions AS
SELECT name, definition FROM store.leagues;

-- One row per league and account that can be named in it, with the racer that it is shown as. An account whose races
-- there are all unlisted is not public.
CREATE VIEW store.league_accounts AS
SELECT entered.league, a.id AS account_id, a.public_id AS account_public_id, a.name AS account_name,
  a.discriminator AS account_discriminator, r.id AS racer_id, r.public_id, r.name, r.discriminator,
  entered.is_public OR (entered.league, a.id) IN (SELECT league, racer_id FROM store.profiles) AS is_public
FROM (SELECT l.name AS league, e.racer_id, bool_or(p.name IS NOT NULL) AS is_public
      FROM store.leagues l
      JOIN store.shown_races s ON s.category = l.category OR s.imported_into IN (l.name, l.history_from)
      LEFT JOIN store.public_races p ON p.name = s.name
      JOIN store.entries e ON e.race = s.name GROUP BY 1, 2) entered
JOIN store.named_accounts a ON a.id = entered.racer_id
JOIN store.shown_racers r ON r.id = coalesce(a.merged_into, a.id);

-- One row per league and entry of an included race.
CREATE VIEW dashboard.league_results AS
SELECT league, race, started_at, racer_id, name, status, seconds,
  expected_seconds, -- The racer's median finish on this seed under the current fit, in seconds.
  counted, -- Whether the entry counts.
  reason_code,
  reason, -- Why it was left out, in a sentence. Null if it counts. A hidden racer's has no details.
  place, -- Finishing place. Null unless the status is `done`.
  percentile, -- The share of the racer's likely times on this seed that are faster than theirs, 0 to 1.
  p_forfeit, -- The racer's chance of forfeiting this seed. Null if the model has no forfeits.
  skill_effect -- About their skill on that day minus what it would be without this entry, in log time.
FROM store.league_entries WHERE included;

-- One row per league and entry of a race that informs skills without counting. None of them is in `league_results`.
CREATE VIEW dashboard.informing_results AS
SELECT league, race, started_at, racer_id, name, status, seconds,
  place, -- Finishing place. Null unless the status is `done`.
  informs, -- Whether the entry informs. False if it was left out for a reason of its own.
  reason_code, -- A stable code for why the race does not count, or else for why the entry was left out.
  reason, -- The same in a sentence.
  expected_seconds, -- The racer's median finish on this seed under the current fit, in seconds.
  skill_effect -- About their skill on that day minus what it would be without this entry, in log time.
FROM store.league_entries WHERE race_informs;

-- One row per correction, undone ones included. A hidden racer or a deleted account is not named, nor is
-- a race before it is revealed.
CREATE VIEW dashboard.corrections AS
SELECT c.id AS correction_id, -- The number that `seedrank correct undo` takes.
  c.kind, -- `exclude`, `include`, `merge`, `seed` or `hide`.
  c.league, -- The league that it holds in. Null for all.
  shown.name AS race, r.id AS racer_id, r.name,
  target.id AS into_racer_id, -- For a merge, the account that it joined.
  target.name AS into_name, -- That account's name.
  CASE WHEN shown.name IS NOT NULL THEN c.seed END AS seed, -- The seed that was set by hand.
  CASE WHEN c.public AND (c.racer_id IS NULL OR r.id IS NOT NULL) AND (c.race IS NULL OR shown.name IS NOT NULL)
    THEN c.shown_reason END
    AS reason, -- The organiser's reason, if they made it public. Null while its racer is hidden.
  c.made_at, -- When it was made.
  c.undone_at -- When it was undone. Null while it is in force.
FROM store.corrections c
LEFT JOIN store.shown_races shown ON shown.name = c.race
LEFT JOIN store.named_accounts r ON r.id = c.racer_id AND (c.race IS NULL OR shown.name IS NOT NULL)
LEFT JOIN store.named_accounts target ON target.id = c.into_racer_id;

-- One row per league and racer with a counted entry: how much they race, beside their skill.
CREATE VIEW dashboard.participation AS
SELECT e.league, e.racer_id, e.name,
  e.race_count, -- Counted races.
  e.finish_count, -- Finishes among them.
  e.race_count - e.finish_count AS forfeit_count, -- Forfeits and disqualifications among them.
  e.first_raced_at, -- When the first started.
  e.last_raced_at, -- When the latest started.
  e.best_seconds, -- The fastest finish, in seconds.
  b.skill, b.skill_q05, b.skill_q95,
  b.component -- The group of racers linked by shared finishes; 1 is the largest.
FROM (SELECT league, racer_id, name, count(*)::integer AS race_count, count(seconds)::integer AS finish_count,
             min(started_at) AS first_raced_at, max(started_at) AS last_raced_at, min(seconds) AS best_seconds
      FROM dashboard.league_results WHERE counted AND racer_id IS NOT NULL GROUP BY league, racer_id, name) e
LEFT JOIN dashboard.leaderboard b ON (b.league, b.racer_id) = (e.league, e.racer_id);

-- One row per league and included race: its field and forfeits, beside its difficulty.
CREATE VIEW dashboard.race_summaries AS
SELECT e.league, e.race, e.started_at, v.version, v.position AS version_order,
  e.entry_count, -- Counted entries.
  e.entry_count - e.finish_count AS forfeit_count, -- Forfeits and disqualifications among them.
  1 - e.finish_count / e.entry_count::float8 AS forfeit_share, -- Their share, 0 to 1.
  e.best_seconds, -- The winning time, in seconds.
  d.difficulty, d.difficulty_q05, d.difficulty_q95
FROM (SELECT league, race, started_at, count(*)::integer AS entry_count, count(seconds)::integer AS finish_count,
             min(seconds) AS best_seconds
      FROM dashboard.league_results WHERE counted GROUP BY league, race, started_at) e
LEFT JOIN store.shown_difficulties d ON (d.league, d.race) = (e.league, e.race)
LEFT JOIN store.versions v ON v.version = d.version;

-- The base views, which hold every rule on who and what is shown. Every other view takes its racers, races and entries
-- from them. Those called `shown` leave out what nobody may see: hidden and erased racers, and secret races. Those
-- called `public` also leave out what only trusted readers may see: unlisted rooms, and the text of custom goals.
-- A view that reads these cannot leak, while one that reads `store.races` or `store.racers` can.

-- Races whose `reveal_at` is still to come.
CREATE VIEW store.secret_races AS
SELECT name, mode, version, seeds FROM store.races WHERE held_until > now();

-- A custom goal is given with the names of hidden racers masked. An imported race that is not listed has gone from its
-- sheet, and is stored only in case it comes back.
CREATE VIEW store.shown_races AS
SELECT name, category, imported_into, started_at, ended_at, CASE WHEN custom_goal THEN shown_goal ELSE goal END AS goal,
  custom_goal, team_race, recorded, listed, seeds, corrected_seed, version, mode
FROM store.races WHERE (held_until IS NULL OR held_until <= now()) AND (listed OR category IS NOT NULL);

CREATE VIEW store.public_races AS
SELECT name, CASE WHEN NOT custom_goal THEN goal END AS goal FROM store.shown_races WHERE listed;

-- Accounts whose own names may be shown. An erased account counts as hidden, and one whose races are all secret is held.
-- An imported racer's id is the organiser's, and may be an e-mail address, so the public knows them by a digest.
CREATE VIEW store.named_accounts AS
SELECT id, CASE WHEN starts_with(id, 'import/') THEN id_digest ELSE id END AS public_id, name, discriminator, url,
  merged_into
FROM store.racers WHERE NOT hidden AND (held_until IS NULL OR held_until <= now());

-- A merged account is shown as the racer that it joined, and so is no racer itself.
CREATE VIEW store.shown_racers AS
SELECT id, public_id, name, discriminator, url FROM store.named_accounts WHERE merged_into IS NULL;

-- Each account, with the racer that it is shown as. An account that is shown as nobody has no row.
CREATE VIEW store.shown_accounts AS
SELECT account.id AS account_id, r.id, r.public_id, r.name, r.discriminator
FROM store.racers account JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id);

-- The entry of someone who is not shown stays, with no id and no name.
CREATE VIEW store.shown_entries AS
SELECT e.race, e.position, r.id AS racer_id, r.public_id, r.name, e.status, e.seconds, e.place
FROM store.entries e
LEFT JOIN store.racers account ON account.id = e.racer_id
LEFT JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id)
WHERE e.race NOT IN (SELECT name FROM store.secret_races);

-- An event's entrant who is not shown has no id, and is Anonymous.
CREATE VIEW store.shown_entrants AS
SELECT n.event_id, n.seed, r.id AS racer_id, coalesce(r.name, n.newcomer, 'Anonymous') AS name,
  n.order_determined, n.p_title, n.p_reach
FROM store.event_entrants n
LEFT JOIN store.shown_accounts r ON r.account_id = n.racer_id;

-- A race can be made secret after it was fitted. The fit is then spoilt, and is replaced at once. Until then its
-- estimates are shown, but not its records of results, nor the seeds, versions and modes that would tell of the race.
CREATE VIEW store.fitted_secrets AS
SELECT d.league, d.race, d.seed, d.version, r.mode
FROM store.secret_races r JOIN store.race_difficulties d ON d.race = r.name;

-- A seed or a version stays in view if a race that is shown states it too.
CREATE VIEW store.secret_labels AS
SELECT s.league, labels.axis, labels.label
FROM store.fitted_secrets s,
  LATERAL (VALUES ('seed', s.seed), ('version', s.version), ('mode', s.mode)) labels (axis, label)
WHERE labels.label <> '' AND NOT EXISTS (
  SELECT FROM store.race_difficulties d JOIN store.shown_races r ON r.name = d.race
  LEFT JOIN store.seeds page ON page.name = d.seed
  WHERE d.league = s.league
    AND labels.label = CASE labels.axis WHEN 'seed' THEN d.seed WHEN 'version' THEN coalesce(page.version, r.version) END);

-- Every published fit. One whose usual version is secret has none.
CREATE VIEW store.shown_fits AS
SELECT id, league, model, is_current, draws_version, ended_at, superseded_at, as_of, draws,
  race_count, racer_count, finish_count, forfeit_count,
  CASE WHEN (league, 'version', version) IN (SELECT * FROM store.secret_labels) THEN '' ELSE version END AS version
FROM store.fits WHERE status = 'published';

-- A race that states no version takes that of the race before it, which may be secret.
CREATE VIEW store.shown_difficulties AS
SELECT league, race, seed, component, difficulty, difficulty_q05, difficulty_q95, typical_seconds,
  CASE WHEN (league, 'version', version) IN (SELECT * FROM store.secret_labels) THEN '' ELSE version END AS version,
  informs
FROM store.race_difficulties WHERE race NOT IN (SELECT name FROM store.secret_races);

-- The current fit knows these racers only from races that inform. It can forecast them, but they are not rated.
CREATE VIEW store.informing_racers AS
SELECT p.league, p.racer_id FROM store.profiles p
JOIN store.fits f ON f.league = p.league AND f.is_current
JOIN store.skills k ON (k.fit_id, k.racer_id) = (f.id, p.racer_id)
WHERE k.race_count = 0 AND p.finishes_known = 0;

-- These rows hold head-to-head records, so a spoilt fit has none.
CREATE VIEW store.shown_pairs AS
SELECT * FROM store.pairs WHERE league NOT IN (SELECT league FROM store.fitted_secrets);

-- These rows hold histograms of finish times, so a model that was checked against a secret race has none.
CREATE VIEW store.shown_checks AS
SELECT * FROM store.checks WHERE (league, model) NOT IN (
  SELECT league, model FROM store.checks WHERE EXISTS (SELECT FROM store.secret_races)
    AND race IN (SELECT name FROM store.secret_races));

-- Stored answers that hold racers' results, and may rest on a race from before it was made secret.
CREATE VIEW store.spoilt_analyses AS
SELECT league, analysis FROM store.analysis_bases
WHERE league IN (SELECT league FROM store.rated_races WHERE race IN (SELECT name FROM store.secret_races))
  AND id NOT IN (SELECT id FROM store.current_analyses);

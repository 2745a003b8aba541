-- The base views, which hold every rule on who and what is shown.

-- Every view takes racers and entries from these two. A race that is not yet revealed has no selection and no entries
-- here, and a racer who has no other race is not here either.
CREATE VIEW store.shown_racers AS
SELECT id, name, discriminator, url FROM store.racers
WHERE NOT hidden AND merged_into IS NULL AND (held_until IS NULL OR held_until <= now());

-- Each account as the racer that it is shown as, if it is.
CREATE VIEW store.shown_accounts AS
SELECT account.id AS account_id, r.id, r.name
FROM store.racers account JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id);

CREATE VIEW store.shown_entries AS
SELECT e.race, e.position, r.id AS racer_id, r.name, e.status, e.seconds, e.place
FROM store.entries e
LEFT JOIN store.racers account ON account.id = e.racer_id
LEFT JOIN store.shown_racers r ON r.id = coalesce(account.merged_into, account.id)
WHERE e.race NOT IN (SELECT name FROM store.races WHERE held_until > now());

-- A racer who is not shown has no id, and is Anonymous.
CREATE VIEW store.shown_entrants AS
SELECT n.event_id, n.seed, r.id AS racer_id, coalesce(r.name, n.newcomer, 'Anonymous') AS name,
  n.order_determined, n.p_title, n.p_reach
FROM store.event_entrants n
LEFT JOIN store.shown_accounts r ON r.account_id = n.racer_id;

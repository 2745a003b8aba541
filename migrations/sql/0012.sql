-- One row per correction, undone ones included. A hidden racer or a deleted account is not named.
CREATE OR REPLACE VIEW dashboard.corrections AS
SELECT c.id AS correction_id, -- The number that `seedrank correct undo` takes.
  c.kind, -- `exclude`, `include`, `merge`, `seed` or `hide`.
  c.league, -- The league that it holds in. Null for all.
  c.race, r.id AS racer_id, r.name,
  target.id AS into_racer_id, -- For a merge, the account that it joined.
  target.name AS into_name, -- That account's name.
  c.seed, -- The seed that was set by hand.
  CASE WHEN c.public AND (c.racer_id IS NULL OR r.id IS NOT NULL) THEN c.shown_reason END
    AS reason, -- The organiser's reason, if they made it public. Null while its racer is hidden.
  c.made_at, -- When it was made.
  c.undone_at -- When it was undone. Null while it is in force.
FROM store.corrections c
LEFT JOIN store.racers r ON r.id = c.racer_id AND NOT r.hidden
LEFT JOIN store.racers target ON target.id = c.into_racer_id AND NOT target.hidden;

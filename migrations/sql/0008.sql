-- One row per league, published fit and racer: what each fit said at the time.
CREATE OR REPLACE VIEW dashboard.skill_history AS
SELECT f.league, k.fit_id, f.model,
  f.ended_at AS published_at, -- When the fit became current.
  k.racer_id, r.name, k.rank, k.skill::float8, k.skill_q05::float8, k.skill_q95::float8
FROM store.skills k
JOIN store.fits f ON f.id = k.fit_id
JOIN store.shown_racers r ON r.id = k.racer_id
WHERE k.race_count > 0;

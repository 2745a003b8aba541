-- Brackets, pods, standings and pairings.

-- The other events have no name. Each is its league's latest answer to one command.
CREATE VIEW store.named_events AS
SELECT * FROM store.events WHERE name IS NOT NULL;

-- One row per event that was stored with `--name`.
CREATE VIEW dashboard.events AS
SELECT e.league,
  e.name AS event, -- The event's name.
  e.format, -- `single` or `double` elimination, or `pods`.
  e.best_of, -- The most games that count in a match of the first round.
  e.pod_rounds, -- Rounds of pods before the top four. Null for a bracket.
  e.modes, -- The mode of each game of the longest match. Empty if none was given.
  e.seeded_by, -- `file`, `points`, `rating` or `skill`.
  e.source AS results_from, -- A `file`, the league's `rooms`, or named `races`.
  e.since, -- Races that start earlier are not used. Null for no limit.
  e.until, -- Races that start later are not used. Null for no limit.
  e.created_at, -- When it was stored, and its seeding fixed.
  e.champion_seed, -- The champion's place in the seeding. Null while the event is open, and if everyone who was left withdrew.
  c.racer_id AS champion_id, -- The champion's `racer_id`.
  c.name AS champion_name, -- The champion's present name.
  e.fit_id, -- The fit that its odds are from. Null while it has none.
  e.lengths, -- `best_of` for each round, by its name and in order. Empty if all rounds are alike.
  e.third_place, -- True if the semifinals' losers play for third place.
  NOT EXISTS (SELECT FROM store.event_matches m WHERE m.event_id = e.id AND m.state = 'due')
    AS finished -- True once no match is left to play.
FROM store.named_events e LEFT JOIN store.shown_entrants c ON (c.event_id, c.seed) = (e.id, e.champion_seed);

-- One row per stored event and entrant.
CREATE VIEW dashboard.event_entrants AS
SELECT e.league,
  e.name AS event, -- As in `events`.
  n.seed, -- The entrant's place in the seeding, from 1.
  n.racer_id, -- Null for a newcomer, and for a hidden or erased racer.
  n.name, -- The entrant's present name, or `Anonymous`.
  n.order_determined, -- False if the results could not separate this seed from a neighbour.
  n.p_title, -- The chance of winning the event. Null while it has no odds.
  n.seed = ANY(e.withdrawn) AS withdrawn -- True if they have withdrawn.
FROM store.named_events e JOIN store.shown_entrants n ON n.event_id = e.id;

-- One row per stored event that has odds, entrant and round.
CREATE VIEW dashboard.event_rounds AS
SELECT e.league,
  e.name AS event, -- As in `events`.
  n.seed, -- As in `event_entrants`.
  n.racer_id, n.name,
  c.round, -- As in `event_matches`. Pods have only `top four`.
  c.round_order::integer AS round_order, -- Sorts rounds, from 1.
  c.p_reach -- The chance of being in that round. A bye counts.
FROM store.named_events e JOIN store.shown_entrants n ON n.event_id = e.id
CROSS JOIN unnest(e.rounds, n.p_reach) WITH ORDINALITY AS c (round, p_reach, round_order);

-- One row per stored event and match. A bye is no match, and pods show only the rounds that have been dealt.
CREATE VIEW dashboard.event_matches AS
SELECT e.league,
  e.name AS event, -- As in `events`.
  m.match, -- The match's number, in an order of play.
  m.side, -- `winners`, `losers`, `third` (the match for third place), `final` (the grand final and its reset) or `pods`.
  m.round, -- Such as `round 1`, `semifinals` or `losers' final`.
  m.round_order, -- Sorts rounds, from 1.
  m.pod, -- The pod or pairing within the round, from 1. Null in a bracket.
  m.state, -- `waiting` for earlier matches, `due`, `done`, or `skipped` for a reset that is not needed.
  m.seed, -- The racer's place in the seeding. Null until it is known who they are, and if withdrawals left the place empty.
  a.racer_id, a.name,
  m.slot, -- Where the racer comes from, as `seed 1`, `winner of 4` or `loser of 4`. In the top four of pods, `place 1`, or `kept 1` if the standings would now give another four. Null in a pod.
  m.opponent_seed, -- The opponent's `seed`.
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  b.name AS opponent_name, -- The opponent's `name`.
  m.opponent_slot, -- The opponent's `slot`.
  m.wins, -- Games that the racer has won.
  m.losses, -- Games that the opponent has won.
  m.winner_seed, -- The winner's `seed`. Null until it is done, for a level game in a pod, and if both racers withdrew.
  m.winner_to, -- The match that the winner plays next. Null for a final, and in pods.
  m.p_win, -- The racer's chance of the match from this score, given that it has a winner. Null unless it is due.
  coalesce((e.lengths ->> m.round)::integer, e.best_of) AS best_of, -- The most games that count in it.
  m.decided_by, -- `hand` for a score that was entered by hand, `walkover` or `withdrawal`. Null if its games decide.
  ARRAY(SELECT g.race FROM store.event_games_taken g JOIN store.public_races p ON p.name = g.race
        WHERE (g.event_id, g.match) = (e.id, m.match) ORDER BY g.position)
    AS races -- The races that were its games, in order. Empty in pods.
FROM store.named_events e JOIN store.event_matches m ON m.event_id = e.id
LEFT JOIN store.shown_entrants a ON (a.event_id, a.seed) = (e.id, m.seed)
LEFT JOIN store.shown_entrants b ON (b.event_id, b.seed) = (e.id, m.opponent_seed);

-- One row per league and racer, from the latest `seedrank event standings`.
CREATE VIEW dashboard.event_standings AS
SELECT e.league, n.racer_id, r.name,
  (row_number() OVER (PARTITION BY e.league ORDER BY s.seed))::integer AS rank, -- Place in the event, from 1.
  s.component, -- The group of racers who beat one another both ways. No racer beat one of a lower-numbered group.
  s.elo, -- Bradley-Terry strength in Elo points. It compares racers of one component only, whose mean is 1000.
  s.elo_se, -- Its standard error, in Elo points. Null for a racer alone in a component.
  s.p_best_in_component, -- The chance of being the component's strongest racer.
  s.wins, -- Opponents beaten, over all races. A tie is half.
  s.losses, -- Opponents lost to, over all races. A tie is half.
  n.order_determined, -- False if no chain of wins links the component to some other.
  e.created_at AS computed_at, -- When the analysis ran.
  e.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event standings')
    AS out_of_date, -- As in `analyses`.
  s.race_count, -- The races that the standings cover. Null if an earlier release stored them.
  s.first_race_at, -- When the first of them started.
  s.last_race_at -- When the last of them started.
FROM store.events e JOIN store.event_standings s ON s.event_id = e.id
JOIN store.event_entrants n USING (event_id, seed) JOIN store.shown_racers r ON r.id = n.racer_id
WHERE (e.league, 'event standings') NOT IN (SELECT * FROM store.spoilt_analyses);

-- One row per league and game, played or due, from the latest `seedrank event pods`.
CREATE VIEW dashboard.event_games AS
SELECT e.league,
  m.round AS stage, -- `round 1` and so on, `semifinals` or `final`.
  m.round_order AS stage_order, -- Sorts stages, from 1.
  m.pod, -- The pod or bracket match within the stage, from 1.
  a.racer_id, -- Null for a newcomer, and for a hidden or erased racer.
  a.name, -- The racer's present name, or `Anonymous`.
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  b.name AS opponent_name, -- The opponent's `name`.
  CASE WHEN m.state = 'due' THEN NULL WHEN m.wins > 0 THEN 'win' WHEN m.losses > 0 THEN 'loss' ELSE 'level' END
    AS result, -- `win`, `loss` or `level`, from the racer's side. Null if it is still to be played.
  e.created_at AS computed_at, -- When the analysis ran.
  e.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event pods')
    AS out_of_date -- As in `analyses`.
FROM store.events e JOIN store.event_matches m ON m.event_id = e.id
JOIN store.shown_entrants a ON (a.event_id, a.seed) = (e.id, m.seed)
JOIN store.shown_entrants b ON (b.event_id, b.seed) = (e.id, m.opponent_seed)
WHERE e.analysis = 'event pods' AND (e.league, 'event pods') NOT IN (SELECT * FROM store.spoilt_analyses);

-- One row per league and suggested game, from the latest `seedrank event pairings`.
CREATE VIEW dashboard.event_pairings AS
SELECT e.league,
  a.racer_id, -- Null for a newcomer, and for a hidden or erased racer.
  a.name, -- The racer's present name, or `Anonymous`.
  b.racer_id AS opponent_id, -- The opponent's `racer_id`.
  b.name AS opponent_name, -- The opponent's `name`.
  p.p_win, -- The chance that the racer is the faster.
  p.bits, -- What the game is expected to teach about strengths, in bits.
  e.created_at AS computed_at, -- When the analysis ran.
  e.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event pairings')
    AS out_of_date -- As in `analyses`.
FROM store.events e JOIN store.event_pairings p ON p.event_id = e.id
JOIN store.shown_entrants a ON (a.event_id, a.seed) = (e.id, p.seed)
JOIN store.shown_entrants b ON (b.event_id, b.seed) = (e.id, p.opponent_seed);

-- One row per league and entrant, from the latest `seedrank event odds`.
CREATE VIEW dashboard.event_odds AS
SELECT e.league, e.fit_id,
  n.racer_id, -- Null for a newcomer, and for a hidden or erased racer.
  n.name, -- The racer's present name, or `Anonymous`.
  n.seed AS seeding, -- The entrant's place in the seeding, from 1.
  n.p_reach[1] AS p_bracket, -- The chance of reaching the top-four bracket.
  n.p_title, -- The chance of winning the event.
  e.created_at AS computed_at, -- When the analysis ran.
  e.league NOT IN (SELECT league FROM store.current_analyses WHERE analysis = 'event odds')
    AS out_of_date -- As in `analyses`.
FROM store.events e JOIN store.shown_entrants n ON n.event_id = e.id
WHERE e.analysis = 'event odds';

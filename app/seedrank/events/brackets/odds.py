"""Works out a bracket's odds. A simulated event keeps one posterior draw, so doubt about a racer lasts through it.

Counting simulated champions would be noisy. The simulation only estimates each racer's chance in a match given that
they are in it, and those chances are carried through the bracket. So equal racers and certain winners come out exact.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seedrank.events.brackets.play import Played
from seedrank.events.brackets.rules import Round, Slot, matches_of
from seedrank.events.records import EventOdds
from seedrank.model.arrays import Floats, Ints
from seedrank.model.forecasting.series import series_chance

SIMULATIONS = 20_000
# Each move doubles or halves the odds, or more.
_MOST_MOVES = 30


@dataclass(frozen=True)
class _Holder:
    """The racer who fills a slot in each simulated event, and each entrant's chance of filling it."""

    simulated: Ints
    chances: Floats


def bracket_odds(rounds: Sequence[Round], played: Played, games: Sequence[Floats]) -> EventOdds:
    """Return a bracket's odds. `games` has chances as draws x entrants x entrants, for each game of a series.

    A slot has no holder if it is sure to be empty or to hold a racer who has withdrawn. No result can change that.
    """
    draws, entrants = games[0].shape[:2]
    draw, rng = np.repeat(np.arange(draws), -(-SIMULATIONS // draws)), np.random.default_rng(0)
    # The row of each seed is their certainty, and row 0 is nobody's.
    certain = np.eye(entrants + 1)[:, 1:]
    staying = (seed for seed in range(1, entrants + 1) if seed not in played.withdrawals)
    seeded = {seed: _Holder(np.broadcast_to(seed - 1, len(draw)), certain[seed]) for seed in staying}
    holders = {slot: seeded.get(seed) for slot, seed in played.seats.items()}

    def reaching(slot: Slot) -> Floats:
        return holder.chances if (holder := holders[slot]) else certain[played.seats.get(slot, 0)]

    present, p_win, rate = {}, {}, np.full(entrants, 0.5)
    won: Floats = np.zeros((2, entrants))
    chance: Floats = np.ones(len(draw))
    lost, p_title = won, won[0]
    for match in matches_of(rounds):
        series, (one, other) = played.series[match.number], (holders[slot] for slot in match.slots)
        may_reset = match.reset and series.state in ("waiting", "skipped")
        present[match.number] = certain[0] if may_reset else np.sum([reaching(slot) for slot in match.slots], axis=0)
        if series.state in ("done", "skipped"):
            p_title = certain[played.champion or 0]
            continue
        if not (one and other):
            holders |= {Slot("winner", match.number): one or other, Slot("loser", match.number): None}
            p_title = through.chances if (through := one or other) else certain[0]
            continue
        # A reset is played only where the first racer has lost the grand final.
        there = np.array([lost[0], won[1]] if may_reset else [one.chances, other.chances])
        weight, settled = (1 - chance, won[0]) if may_reset else (np.ones(len(draw)), 0)
        # A flat index would copy the whole array for every match, unless it happened to be contiguous.
        cells = draw, one.simulated, other.simulated
        chance = series_chance([game[cells] for game in games[: series.best_of]], series.score)
        sides = zip((one, other), (chance, 1 - chance), strict=True)
        rates = np.array([_rates(holder.simulated, own, weight, rate) for holder, own in sides])
        won = _balanced(there, rates)
        lost, p_title = there - won, settled + won.sum(axis=0)
        if may_reset:
            present[match.number] = there.sum(axis=0)
        if series.state == "due":
            p_win[match.number] = float(chance.mean())
        else:
            rate = np.where(there[0] > 0, rates[0], rates[1])
        first = rng.random(len(draw)) < chance
        winner, loser = (np.where(goes, one.simulated, other.simulated) for goes in (first, ~first))
        holders[Slot("winner", match.number)] = _Holder(winner, won.sum(axis=0))
        holders[Slot("loser", match.number)] = _Holder(loser, lost.sum(axis=0))
    p_reach = {
        each.name: np.sum([present[match.number] for match in each.matches] + list(map(reaching, each.byes)), axis=0)
        for each in rounds
    }
    return EventOdds(_tidy(p_title), {name: _tidy(chances) for name, chances in p_reach.items()}, p_win)


def _rates(racers: Ints, chance: Floats, weight: Floats, otherwise: Floats) -> Floats:
    """Return each entrant's mean chance where they were in the match. One who never was keeps their last rate."""
    seen, total = (np.bincount(racers, values, len(otherwise)) for values in (weight, weight * chance))
    return np.asarray(np.divide(total, seen, out=otherwise.copy(), where=seen > 0))


def _balanced(there: Floats, rates: Floats) -> Floats:
    """Return the chances of being there and winning, with all log odds moved alike so that one racer wins."""
    for _ in range(_MOST_MOVES):
        slack = rates * (1 - rates)
        needed = (there[0].sum() - (there * rates).sum()) / max((there * slack).sum(), 1e-300)
        # A longer move could take a rate past 0 or 1, so it is made in parts.
        rates = rates + slack * np.clip(needed, -1, 1)
        if abs(needed) <= 1:
            break
    return np.asarray(there * rates)


def _tidy(chances: Floats) -> list[float]:
    """Remove rounding error, which would turn what is certain into what is merely likely."""
    return [1.0 if chance > 1 - 1e-12 else max(chance, 0.0) for chance in chances.tolist()]

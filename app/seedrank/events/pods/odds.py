"""Title odds: the rest of an event, played many times over with racers drawn from a fit."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from seedrank.core.errors import InputError
from seedrank.core.progress import task
from seedrank.core.records import Contest, Row
from seedrank.events.pods.rules import POD_SIZE, Recorded, run
from seedrank.events.pods.simulation import Events, qualifiers, recorded_places
from seedrank.model.arrays import Floats, Rng
from seedrank.model.interface import Outcomes

MAX_SIMULATIONS = 100_000
# Events are played in batches whose tables of wins hold this many cells in all.
_BATCH_PAIRS = 500_000


def title_odds(
    seeding: Sequence[str],
    outcomes: Outcomes,
    rounds: int,
    played: Sequence[Contest],
    simulations: int,
    top_four: Sequence[str] = (),
) -> list[Row]:
    """`outcomes` runs over `seeding`. One event keeps one posterior draw, so doubt about a racer lasts through it."""
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"--simulations must be from 1 to {MAX_SIMULATIONS}, not {simulations}.")
    size, known = len(seeding), [*map(seeding.index, run(seeding, rounds, Recorded(played), top_four).qualified)]
    runs = _runs(outcomes, POD_SIZE * rounds + 2, np.random.default_rng(0))
    recorded, batch = recorded_places(seeding, played, rounds + 1), max(1, _BATCH_PAIRS // size**2)
    titles, places = np.zeros(size), np.zeros(size)
    with task("Simulating the event", -(-simulations // batch)) as advance:
        for done in range(0, simulations, batch):
            events = Events(np.stack(list(islice(runs, min(batch, simulations - done)))), recorded)
            wins = events.play_pods(rounds)
            qualified = np.tile(known, (len(wins), 1)) if known else qualifiers(wins)
            titles += np.bincount(events.play_bracket(qualified), minlength=size)
            places += np.bincount(qualified.ravel(), minlength=size)
            advance()
    rows: list[Row] = [
        {
            "racer": racer,
            "seeding": at + 1,
            "p_title": float(titles[at]) / simulations,
            "p_bracket": float(places[at]) / simulations,
        }
        for at, racer in enumerate(seeding)
    ]
    return sorted(rows, key=lambda row: -row["p_title"])


def _runs(outcomes: Outcomes, games: int, rng: Rng) -> Iterator[Floats]:
    """Endless games x entrants of log times, each from one draw."""
    while True:
        times = np.stack([outcomes.sample(rng) for _ in range(games)])
        yield from (times[:, draw] for draw in rng.permutation(times.shape[1]))

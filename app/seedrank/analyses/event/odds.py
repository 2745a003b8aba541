"""Title odds: the rest of an event, played many times over with racers drawn from a fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from seedrank.analyses.event.pods import POD_SIZE, Recorded, check_rounds, run
from seedrank.errors import InputError
from seedrank.model.arrays import Floats, Rng
from seedrank.model.interface import Outcomes
from seedrank.progress import task
from seedrank.records import Row
from seedrank.sources.files.contests import Contest

MAX_SIMULATIONS = 100_000


def title_odds(
    seeding: Sequence[str], outcomes: Outcomes, rounds: int, played: Sequence[Contest], simulations: int
) -> list[Row]:
    """`outcomes` runs over `seeding`. One event keeps one posterior draw, so doubt about a racer lasts through it."""
    if not 1 <= simulations <= MAX_SIMULATIONS:
        raise InputError(f"--simulations must be from 1 to {MAX_SIMULATIONS}, not {simulations}.")
    check_rounds(rounds)
    titles, places = Counter[str | None](), Counter[str]()
    most_games = POD_SIZE * rounds + 2
    with task("Simulating the event", simulations) as advance:
        for _, times in zip(range(simulations), _runs(outcomes, most_games, np.random.default_rng(0)), strict=False):
            runs = dict(zip(seeding, map(iter, times.T.tolist()), strict=True))
            progress = run(seeding, rounds, partial(_referee, Recorded(played), runs))
            titles[progress.champion] += 1
            places.update(progress.qualified)
            advance()
    rows: list[Row] = [
        {
            "racer": racer,
            "seeding": at,
            "p_title": titles[racer] / simulations,
            "p_bracket": places[racer] / simulations,
        }
        for at, racer in enumerate(seeding, 1)
    ]
    return sorted(rows, key=lambda row: -row["p_title"])


def _runs(outcomes: Outcomes, games: int, rng: Rng) -> Iterator[Floats]:
    """Endless games x entrants of log times, each from one draw."""
    while True:
        times = np.stack([outcomes.sample(rng) for _ in range(games)])
        yield from (times[:, draw] for draw in rng.permutation(times.shape[1]))


def _referee(recorded: Recorded, runs: dict[str, Iterator[float]], one: str, other: str) -> Contest:
    return recorded(one, other) or {one: next(runs[one]), other: next(runs[other])}

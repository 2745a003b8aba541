"""The match picker's odds and records, as grids small enough to sit in its page."""

from collections.abc import Callable
from functools import cache, partial

from seedrank import text
from seedrank.records import Row
from seedrank.report.addresses import key
from seedrank.report.league import LeagueReport


def match_grids(league: LeagueReport) -> Row:
    """`grid[i][j]` is for racer i against racer j. Figures are places in `wordings`, so a browser rounds nothing."""
    place = {racer_id: number for number, racer_id in enumerate(league.pairs)}
    wordings: dict[str, int] = {}

    @cache
    def worded(wording: Callable[[float | None], str], value: float | None) -> int:
        return wordings.setdefault(wording(value), len(wordings))

    chance, duration = partial(worded, text.chance), partial(worded, text.duration)
    grids: Row = {name: [] for name in ("beats", "bothForfeit", "forfeit", "typical", "line", "wins", "restsOnPrior")}
    for pair in league.pairs.values():
        columns = (
            *(map(chance, pair[name]) for name in ("p_beats", "p_both_forfeit", "p_forfeit")),
            *(map(duration, pair[name]) for name in ("typical_seconds", "line_seconds")),
            pair["wins"],
            pair["rests_on_prior"],
        )
        for grid, values in zip(grids.values(), columns, strict=True):
            grid.append([0] * len(place))
            for opponent, value in zip(pair["opponents"], values, strict=True):
                grid[-1][place[opponent]] = int(value)
    grids["restsOnPrior"] = [[j for j, unlinked in enumerate(row) if unlinked] for row in grids["restsOnPrior"]]
    return grids | {"wordings": list(wordings), "keys": list(map(key, place))}

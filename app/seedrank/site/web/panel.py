"""Words what an overlay's panel shows at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.core.series import Score
from seedrank.live.matches import Match
from seedrank.live.records import Chance
from seedrank.site.web import wording


@dataclass(frozen=True)
class Series:
    """An event's match, with its racers' `names` in its own order. `p_win` is the first's chance, if it is known."""

    match: Match
    names: Sequence[str]
    score: Score
    p_win: float | None

    def in_words(self) -> Row:
        title = f"{self.match.event}, {self.match.row.round}"
        if self.match.best_of == 1:
            return {"match": text.printable(title), "cells": []}
        one, other = ("", "") if self.p_win is None else map(text.chance, (self.p_win, 1 - self.p_win))
        cells = [self.names[0], one, f"{self.score[0]}-{self.score[1]}", other, self.names[1]]
        return {
            "match": text.printable(f"Best of {self.match.best_of}: {title}"),
            "cells": list(map(text.printable, cells)),
        }


@dataclass(frozen=True)
class Panel:
    """A panel with no `heading` is not shown at all."""

    heading: str = ""
    chances: Sequence[Chance] = ()
    mode: str | None = None
    note: str | None = None
    stale: bool = False
    series: Series | None = None

    def in_words(self, top: int) -> Row:
        """Return what the page's script shows, with at most `top` racers."""
        lines = wording.lines(self.chances)
        # In a large field, early finishers make room for those whose odds still move.
        running = sum(not each.status for each in self.chances)
        done = sum(each.status == "done" for each in self.chances)
        skipped = max(0, done - max(top - running, top // 2))
        kept = (lines[: done - skipped] + lines[done:])[:top]
        return {
            "heading": self.heading,
            "mode": text.printable(self.mode or ""),
            "stake": wording.stake(self.chances) if lines else "",
            "time": ("Expected" if running else "Time") if lines else "",
            "lines": kept,
            "note": self.note or (f"and {len(lines) - len(kept)} more" if len(kept) < len(lines) else ""),
            "series": self.series and self.series.in_words(),
            "stale": self.stale,
        }

"""Puts a room's odds into words, so that a browser rounds nothing."""

from collections.abc import Sequence
from typing import TypedDict

from seedrank.core import text
from seedrank.live.records import Chance, Frame

_STATES = {"invitational": "open", "pending": "starting", "in_progress": "running", "partitioned": "split"}
_CHARTED = 8


class Line(TypedDict):
    number: int
    name: str
    newcomer: bool
    status: str
    chance: str
    share: float
    time: str


class Point(TypedDict):
    series: int
    seconds: float
    p_win: float
    expected: float | None
    tip: str


def state(name: str) -> str:
    return _STATES.get(name, name)


def place(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def stake(chances: Sequence[Chance]) -> str:
    """Name the place that is at stake. Once the race is won, the odds that still move are those of the next."""
    finishers = sum(each.status == "done" for each in chances)
    return "Place" if all(each.status for each in chances) else f"For {place(finishers + 1)}" if finishers else "To win"


def lines(chances: Sequence[Chance]) -> list[Line]:
    times = [each.seconds_q50 or 0 for each in chances if each.status == "done"]

    def chance(each: Chance) -> str:
        if each.status == "done":
            return place(1 + sum(seconds < (each.seconds_q50 or 0) for seconds in times))
        return "out" if each.status else text.chance(each.p_next)

    return [
        {
            "number": each.number,
            "name": text.printable(each.label),
            "newcomer": each.newcomer,
            "status": each.status or "running",
            "chance": chance(each),
            "share": round(each.p_next, 4),
            "time": "" if each.status == "dnf" else text.forecast_time(each.status, each.seconds_q50),
        }
        for each in chances
    ]


def charted(frames: Sequence[Frame]) -> dict[int, Chance]:
    """Return, by colour, the racers of the last frame who were ever likeliest to win."""
    best: dict[int, float] = {}
    for each in (each for frame in frames for each in frame.chances):
        best[each.number] = max(best.get(each.number, 0), each.p_win)
    chosen = sorted(frames[-1].chances, key=lambda each: -best[each.number])[:_CHARTED]
    return dict(enumerate(sorted(chosen, key=lambda each: each.number)))


def points(frames: Sequence[Frame]) -> list[Point]:
    """Return the charts' points from the last odds before the start on. Of frames at one clock, the last stands."""
    colours = {each.number: colour for colour, each in charted(frames).items()}
    by_clock, clock = dict[float, Frame](), 0.0
    for frame in frames:
        by_clock[clock := max(clock, frame.elapsed_seconds)] = frame
    return [
        {
            "series": colours[each.number],
            "seconds": round(seconds, 1),
            "p_win": round(each.p_win, 4),
            "expected": each.seconds_q50 and round(each.seconds_q50),
            "tip": f"{text.printable(each.label)} at {text.duration(seconds)}\n"
            f"{text.chance(each.p_win)} to win, in {text.forecast_time(each.status, each.seconds_q50)}",
        }
        for seconds, frame in by_clock.items()
        for each in frame.chances
        if each.number in colours
    ]

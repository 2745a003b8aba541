"""Changes in lives, from a log of rounds or from a racer's record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from seedrank.core.errors import InputError
from seedrank.core.records import NO_FINISH, Contest, Row
from seedrank.studies.gauntlet.files import LoggedRound

MAX_STAKE = 1000


@dataclass(frozen=True)
class Steps:
    changes: list[int]
    censored: int = 0
    impossible: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Stakes:
    """Lives gained by a win, by any other finish, and by a forfeit."""

    win: int = 1
    finish: int = 0
    forfeit: int = -1

    def __post_init__(self) -> None:
        for name, lives in vars(self).items():
            if abs(lives) > MAX_STAKE:
                raise InputError(f"--{name} must be from -{MAX_STAKE} to {MAX_STAKE}, not {lives}.")


def steps_of_log(log: Sequence[LoggedRound], cap: int, max_gain: int) -> Steps:
    """A round that starts within `max_gain` of the cap could not show its whole gain.

    All such rounds are left out, whatever happened in them: keeping only their losses would bias the rest.
    """
    changes, censored, impossible = [], 0, []
    for each in log:
        if reason := _why_impossible(each, cap, max_gain):
            impossible.append(
                {"row": each.row, "lives_before": each.before, "lives_after": each.after, "reason": reason}
            )
        elif each.before + max_gain > cap:
            censored += 1
        else:
            changes.append(each.after - each.before)
    return Steps(changes, censored, impossible)


def steps_of_record(contests: Sequence[Contest], racer: str, stakes: Stakes) -> Steps:
    """A shared first place is a win."""
    changes = []
    for contest in contests:
        if racer in contest:
            place = contest[racer]
            won = place == min(contest.values()) and len(contest) > 1
            changes.append(stakes.forfeit if place == NO_FINISH else stakes.win if won else stakes.finish)
    return Steps(changes)


def _why_impossible(each: LoggedRound, cap: int, max_gain: int) -> str | None:
    if each.before < 1:
        return "it starts with no lives"
    if each.after < 0:
        return "it ends with fewer than no lives"
    if max(each.before, each.after) > cap:
        return f"it is over the cap of {cap}"
    if each.after - each.before > max_gain:
        return f"it gains more than {max_gain}"
    return None

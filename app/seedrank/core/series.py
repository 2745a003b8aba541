"""The rules on the length and the score of a best-of-N series."""

import re

from seedrank.core.errors import InputError

MAX_BEST_OF = 15
Score = tuple[int, int]


def wins_needed(best_of: int) -> int:
    if not (1 <= best_of <= MAX_BEST_OF and best_of % 2):
        raise InputError(f"--best-of must be an odd number from 1 to {MAX_BEST_OF}, not {best_of}.")
    return best_of // 2 + 1


def typed_score(typed: str | None) -> Score:
    if not (score := re.fullmatch(r"([0-9]{1,2}) ?[-:\u2013] ?([0-9]{1,2})", (typed or "0-0").strip())):
        raise InputError(f"--score {typed!r} must be the first racer's games and then the second's, such as 1-0.")
    return int(score[1]), int(score[2])

"""The rules on the length and the score of a best-of-N series."""

from seedrank.core.errors import InputError

MAX_BEST_OF = 15
Score = tuple[int, int]


def wins_needed(best_of: int) -> int:
    if not (1 <= best_of <= MAX_BEST_OF and best_of % 2):
        raise InputError(f"--best-of must be an odd number from 1 to {MAX_BEST_OF}, not {best_of}.")
    return best_of // 2 + 1

"""Works out the length of each round's matches from `--best-of N` and `--best-of ROUND=N`."""

import re
from collections.abc import Sequence

from seedrank.core.errors import InputError
from seedrank.core.series import MAX_BEST_OF, wins_needed
from seedrank.events.wording import THIRD_PLACE

_SHORT_NAMES = {"semi": "semifinal", "quarter": "quarterfinal", "3rdplace": "thirdplace"}


def lengths_by_round(typed: Sequence[str], rounds: Sequence[str], usual: int) -> tuple[int, dict[str, int]]:
    """Return the first round's length, and each round's unless all are alike. `rounds` are in their order of play.

    A length holds from its round on, but that of the match for third place holds for that match alone.
    """
    given = dict[str, int]()
    for each in typed:
        name, equals, number = each.rpartition("=")
        if not re.fullmatch(r"[0-9]{1,9}", number.strip()):
            raise InputError(f"--best-of must be an odd number from 1 to {MAX_BEST_OF}, or ROUND=N, not {each[:40]!r}.")
        wins_needed(length := int(number))
        if given.setdefault(start := _round_called(name, rounds) if equals else "", length) != length:
            raise InputError(f"--best-of gives {f'the {start}' if start else 'every match'} two lengths.")
    lengths, current = dict[str, int](), given.get("", usual)
    for name in rounds:
        lengths[name] = given.get(name, current)
        if name != THIRD_PLACE:
            current = lengths[name]
    return lengths[rounds[0]], lengths if len(set(lengths.values())) > 1 else {}


def _round_called(typed: str, rounds: Sequence[str]) -> str:
    """Return the round with this name, or else the only one whose name ends with it, as `winners' semifinals` does."""
    wanted = _SHORT_NAMES.get(_plain(typed), _plain(typed))
    found = [name for name in rounds if _plain(name) == wanted]
    found = found or [name for name in rounds if _plain(name.partition(" ")[2]) == wanted != ""]
    if len(found) > 1:
        raise InputError(f"--best-of: the round {typed.strip()!r} could be {' or '.join(found)}. Give its whole name.")
    if not found:
        raise InputError(f"--best-of: this bracket has no round {typed.strip()[:40]!r}. It has {', '.join(rounds)}.")
    return found[0]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()).removesuffix("s")

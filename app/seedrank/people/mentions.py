"""Finds racers' names in organisers' free text. Names are given as digests, since an erased one is not stored."""

import unicodedata
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import pairwise

from seedrank.core.digests import name_digest
from seedrank.core.records import fold

MASK = "(anonymous)"
_LONGEST_NAME = 210
_ORDINARY_WORDS = frozenset(
    """
    about account after again against all also an and anonymous another any are as asked async at autumn be because
    been before best both bracket but by can cheat cheated crash crashed cup day did disqualified division do dnf dq
    event fall ff final finals finish finished first for forfeit friday from game grand group had has have he heat her
    him his if in into is it its ladder last late league losers main match me monday my new night no not of off old on
    once one only open or other our out over played playoff playoffs pod pool practice qualifier quarter race raced
    racer result room round rule rules run same saturday season second seed semi series she so spring stage start
    stream summer sunday swiss team test than that the their them then there they third this three thursday time to too
    tournament tuesday two under up us used versus void vs was we wednesday week weekly were what when which who
    winner winners winter with wrong yes you
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Names:
    withheld: Set[str] = frozenset()
    shown: Set[str] = frozenset()

    def __contains__(self, digest: str) -> bool:
        return digest in self.withheld or digest in self.shown


def masked(text: str, everyone: Names, involved: Names) -> str:
    """Return the text with each withheld name masked. `involved` are those whom it is about, such as a race's field.

    A name that a shown racer shares is taken to mean them, unless its withheld bearer is involved. One that is also an
    ordinary word, a letter or a number is taken for a name only where it stands with another involved racer's.
    """
    found = list(_mentions(text, everyone))
    lists_racers = len({digest for _, _, digest in found if digest in involved}) > 1
    for start, end, digest in reversed(found):
        if _is_ordinary(text[start:end]):
            withheld = digest in involved.withheld and lists_racers
        else:
            withheld = digest in involved.withheld or digest not in everyone.shown
        if withheld:
            text = text[:start] + MASK + text[end:]
    return text


def _mentions(text: str, names: Names) -> Iterator[tuple[int, int, str]]:
    """Yield names that are whole words, from the left and longest first, so that `Ed Lee` is no mention of `Ed`."""
    breaks = [0, *(at for at, pair in enumerate(pairwise(text), 1) if _is_break(*pair)), len(text)]
    ends, reached = [end for end in reversed(breaks) if end and not text[end - 1].isspace()], 0
    for start in breaks[:-1]:
        if text.startswith(MASK, start):
            reached = start + len(MASK)
        if start < reached or text[start : start + 1].isspace():
            continue
        for end in ends:
            if start < end <= start + _LONGEST_NAME and (digest := name_digest(text[start:end])) in names:
                yield start, end, digest
                reached = end
                break


def _is_break(before: str, after: str) -> bool:
    """Return whether a word can end between two characters, as it does twice in `R1Edwina2` and once in `EdwinaCup`."""
    if not (_joins(before) and _joins(after)):
        return True
    is_mark = unicodedata.category(after)[0] == "M"
    return not is_mark and (before.isnumeric() != after.isnumeric() or (before.islower() and after.isupper()))


def _joins(character: str) -> bool:
    """Say whether a character continues a word. Chinese and Japanese have no spaces, so theirs never do."""
    return unicodedata.category(character)[0] in "LMN" and unicodedata.east_asian_width(character) != "W"


def _is_ordinary(name: str) -> bool:
    return (len(name) == 1 and name.isascii()) or name.isdecimal() or fold(name) in _ORDINARY_WORDS

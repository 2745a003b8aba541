"""Reads sequences of symbols, and what is claimed about them."""

import re
import unicodedata
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

from seedrank.core.errors import InputError
from seedrank.imports.files.opening import read_text
from seedrank.imports.files.tables import TableRow, read_rows

# A context is the symbols just before a draw, oldest first.
Context = tuple[str, ...]
Claim = dict[Context, dict[str, float]]
Favourites = dict[Context, set[str]]
MAX_CHARACTERS = 5_000_000
# This matches a comment, or the line in which a spreadsheet names its separator.
_NOTE = re.compile(r'[ "]*(#|sep=.?"?$)')
_CELL_SEPARATOR = re.compile(r"[,;\t]")
# This is enough for seven shares typed as 0.14.
_ROUNDING = 0.025


def read_sequences(path: Path) -> list[list[str]]:
    """Return a file's sequences, split by lines or `|`. Symbols are cells, or else words, or else characters."""
    if len(text := read_text(path)) > MAX_CHARACTERS:
        raise InputError(f"{path.name} is over the limit of {MAX_CHARACTERS:,} characters.")
    text = unicodedata.normalize("NFC", text)
    lines = [part for line in text.splitlines() if not _NOTE.match(line) for part in line.split("|")]
    sequences = [cells for line in lines if (cells := _cells(line))]
    if all(len(cells) == 1 for cells in sequences):
        sequences = [cells[0].split() for cells in sequences]
    if all(len(words) == 1 for words in sequences):
        return [list(words[0]) for words in sequences]
    longest = max(len(symbol) for symbols in sequences if len(symbols) > 1 for symbol in symbols)
    if unsplit := next((symbols[0] for symbols in sequences if len(symbols[0]) > longest), None):
        raise InputError(
            f"{path.name}: some lines have separators between symbols, but not {unsplit[:20]!r}. "
            "Write all lines one way, and start a title with #."
        )
    return sequences


def read_claim(path: Path) -> Claim:
    """Read a claim from `symbol,probability` rows, with a `context` of one or two symbols for a Markov claim."""
    claim: Claim = defaultdict(dict)
    for row in read_rows(path, ("symbol", "probability"), ("context",)):
        try:
            _add(claim[_context(row)], row["symbol"], row["probability"])
        except InputError as error:
            raise row.error(error) from None
    _check_one_length(path, list(claim))
    return {context: _normalised(chances, context) for context, chances in claim.items()}


def parse_claim(text: str) -> Claim:
    """Read a claim that is typed as `A=0.5,B=1/4,C=25%`."""
    chances: dict[str, float] = {}
    for part in filter(str.strip, text.split(",")):
        symbol, _, chance = part.rpartition("=")
        _add(chances, symbol.strip(), chance)
    return {(): _normalised(chances, ())}


def read_favourites(path: Path) -> Favourites:
    """Read `context,symbol` rows, each of which says that the symbol may be favoured after that context."""
    favourites: Favourites = defaultdict(set)
    for row in read_rows(path, ("context", "symbol")):
        if not row["symbol"]:
            raise row.error("its symbol is empty")
        favourites[_context(row)].add(unicodedata.normalize("NFC", row["symbol"]))
    _check_one_length(path, list(favourites))
    return dict(favourites)


def _cells(line: str) -> list[str]:
    return [cell for part in _CELL_SEPARATOR.split(line) if (cell := part.strip().strip('"').strip())]


def _context(row: TableRow) -> Context:
    text = unicodedata.normalize("NFC", row["context"])
    context = tuple(part.strip() for part in text.split(">")) if text else ()
    if len(context) > 2 or not all(context):
        raise row.error("its context is not one symbol, or two as in A>B")
    return context


def _add(chances: dict[str, float], symbol: str, typed: str) -> None:
    symbol, text = unicodedata.normalize("NFC", symbol), "".join(typed.split()).replace(",", ".")
    if not symbol:
        raise InputError(f"The claimed probability {typed[:40]!r} has no symbol: write A=0.5,B=0.5.")
    if symbol in chances:
        raise InputError(f"{symbol!r} is claimed twice.")
    readable = re.fullmatch(r"(\d{1,9}/[1-9]\d{0,8}|\d{0,9}\.?\d{1,20}([eE]-\d\d?)?%?)", text)
    chance = Fraction(text.rstrip("%")) / (100 if "%" in text else 1) if readable else None
    if chance is None or chance > 1:
        raise InputError(f"{typed[:40]!r} is not a probability: write 0.25, 1/4 or 25%.")
    chances[symbol] = float(chance)


def _normalised(chances: dict[str, float], context: Context) -> dict[str, float]:
    total = sum(chances.values())
    if abs(total - 1) > _ROUNDING:
        after = f" after {'>'.join(context)!r}" if context else ""
        raise InputError(f"The claimed probabilities{after} add up to {total:.4g}, not 1.")
    return {symbol: chance / total for symbol, chance in chances.items()}


def _check_one_length(path: Path, contexts: list[Context]) -> None:
    if len({len(context) for context in contexts}) > 1:
        raise InputError(f"{path.name} has contexts of different lengths. Give every row the same number of symbols.")

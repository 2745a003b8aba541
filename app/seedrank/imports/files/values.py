"""Reads names, numbers and statuses from a table's cells."""

import re
import unicodedata
from typing import Literal

from seedrank.core.records import Status, fold
from seedrank.imports.files.faults import FileError
from seedrank.imports.files.tables import TableRow

MAX_NAME_CHARACTERS = 200
# `dns` is someone who did not start, and so no entry.
Outcome = Status | Literal["dns"]
_OUTCOMES: dict[str, Outcome] = {
    **dict.fromkeys(["done", "finished", "finish", "completed", "ok"], "done"),
    **dict.fromkeys(["dnf", "forfeit", "forfeited", "ff", "didnotfinish", "retired", "quit"], "dnf"),
    **dict.fromkeys(["dq", "dsq", "dqd", "disqualified"], "dq"),
    **dict.fromkeys(["dns", "didnotstart", "notstarted", "noshow", "absent", "declined", "invited"], "dns"),
}
_NOTHING = {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}
# These stand in a cell whose formula has failed or not yet answered, in the commoner languages of spreadsheets.
_FORMULA_ERROR = re.compile(
    r"#(?:n/[adb]|nv|getting_data|\u043d/\u0434)!?|#{3,}|err: ?\d{3}"
    r"|#[¡¿]?(?:ref|name|value|div/0|null|num|error|spill|calc|busy|field|blocked|connect|unknown"
    r"|bezug|wert|zahl|nom|nome|nombre|naam|valeur|valor|valore|waarde|verw|rif)[!?]"
    r"|(?:loading|loading data|wird geladen|chargement|chargement en cours|cargando|carregando) ?(?:\.\.\.|\u2026)",
    re.IGNORECASE,
)


def outcome(text: str) -> Outcome | None:
    return _OUTCOMES.get(re.sub(r"[\s._'-]", "", text.casefold())) if text[:1].isalpha() else None


def is_blank(text: str) -> bool:
    """Tell whether a cell is empty, or holds a spreadsheet's way of saying so."""
    return text.casefold() in _NOTHING


def computed(text: str) -> str:
    """Return a cell's text, unless it is a failed formula, which would be taken for a name or for an empty cell."""
    if _FORMULA_ERROR.fullmatch(text):
        problem = "a formula that has failed or is still loading. Mend the formula, or type its value"
        raise FileError(f"{text!r} comes from {problem}", f"it has {problem}")
    return text


def name(text: str) -> str:
    text = computed(unicodedata.normalize("NFC", " ".join(text.split())))
    if len(text) > MAX_NAME_CHARACTERS:
        raise FileError.plain(f"a name is over the limit of {MAX_NAME_CHARACTERS} characters")
    return text


def whole_number(row: TableRow, column: str) -> int:
    # Three decimals could as well be thousands.
    if (value := number(row, column)).is_integer() and abs(value) < 1e9 and not re.search(r"[.,]000$", row[column]):
        return int(value)
    raise row.error(f"its {column} {row[column][:40]!r} is not a whole number of up to nine digits")


def number(row: TableRow, column: str) -> float:
    """Read a number that has a decimal point or a decimal comma."""
    text = row[column].replace("\u2212", "-").replace(",", ".")
    if re.fullmatch(r"[+-]?(\d{1,12}(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?", text):
        return float(text)
    raise row.error(f"its {column} {row[column][:40]!r} is not a number")


class Spellings:
    """Gives every name as it was first typed, whatever its letter case and spacing later."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def __call__(self, typed: str) -> str:
        return self._first.setdefault(fold(typed), typed)

    def of(self, row: TableRow, column: str) -> str:
        return self(row.read(column, name))

"""Reads the games of a row that names two racers and gives their score."""

import re
from collections.abc import Sequence

from seedrank.core.records import NO_FINISH, Contest
from seedrank.events.records import WALKOVER
from seedrank.imports.files.results.duels import sides_of
from seedrank.imports.files.tables import Header, TableRow, find_header
from seedrank.imports.files.values import Spellings, is_blank, outcome

SIDES, _GAMES = ("player 1", "player 2"), ("games 1", "games 2")
# A side's letter needs a whole word before it, since `PB` is a personal best.
_ONE, _OTHER = (f"(?:(?:player|racer|runner|entrant)_?[{marks}]|p_?{marks[0]})" for marks in ("1a", "2b"))
# Each column has a pattern for the headers that it goes by.
_COLUMNS = {
    "player 1": _ONE,
    "player 2": _OTHER,
    "games 1": f"score_?[1a]|{_ONE}_score",
    "games 2": f"score_?[2b]|{_OTHER}_score",
    "score": "scores?",
    "result": "result",
    "winner": "winner",
}
# Challonge writes -1 for a racer who did not turn up.
_ABSENT = r"-1|dq|ff|l"
_SCORE = re.compile(rf"([0-9]|w|{_ABSENT}) ?[-:] ?([0-9]|w|{_ABSENT})")
_NOBODY = ("", "bye", "tbd", "tba")


def rows_with_sides(headers: Sequence[Header]) -> list[TableRow] | None:
    """Return the rows under `Player 1,Player 2,Score`, or None if the file has no such header, or has times too."""

    def columns(header: Header) -> dict[str, str]:
        return {name: key for name, pattern in _COLUMNS.items() for key in header.keys if re.fullmatch(pattern, key)}

    def has_scores(header: Header) -> bool:
        found = columns(header).keys()
        is_decided = bool(found & {"score", "result", "winner"}) or found >= {*_GAMES}
        return found >= {*SIDES} and is_decided and not sides_of(header, {})

    if not (header := find_header(headers, has_scores)):
        return None
    found = columns(header)
    rows = header.rows({name: header.position(key) for name, key in found.items()})
    if "score" in found:
        return list(rows)
    is_split = found.keys() >= {*_GAMES}
    return [row.having({"score": _joined_score(row) if is_split else row["result"]}) for row in rows]


def _joined_score(row: TableRow) -> str:
    games = [row[side] for side in _GAMES if not is_blank(row[side])]
    if len(games) == 1 and not _is_bye(row):
        raise row.error("one side of its score is empty. Write both racers' games, with 0 for none")
    return "-".join(games)


def _is_bye(row: TableRow) -> bool:
    return any(row[side].strip("()").casefold() in _NOBODY for side in SIDES)


def winners_games(row: TableRow, names: Spellings, *, series: bool) -> list[Contest]:
    """Return the games of a row of `winner,loser`, which is one game if it has no score."""
    winner, loser = _pair(row, names, "winner", "loser")
    score = _score(row) if row["score"] else (1, 0)
    if score[0] < score[1]:
        raise row.error(f"its score {row['score'][:40]!r} is not the winner's games and then the loser's, such as 2-1")
    return _games(winner, loser, score, series=series)


def sides_games(row: TableRow, names: Spellings, *, series: bool) -> list[Contest]:
    """Return the games of a row whose score is the first racer's and then the second's. A bye has none.

    A walkover that names no side goes to the row's `winner`, or else to the first racer.
    """
    unplayed = is_blank(row["score"]) and is_blank(row["winner"])
    if unplayed or _is_bye(row):
        return []
    one, other = _pair(row, names, *SIDES)
    winner = None if is_blank(row["winner"]) else names.of(row, "winner")
    if winner not in (None, one, other):
        raise row.error(f"its winner {winner!r} is neither {one!r} nor {other!r}")
    score = (1, 0) if is_blank(row["score"]) else _score(row)
    # An empty score or a bare walkover has no sides, and so follows the winner.
    if winner == other and not _SCORE.fullmatch(_tidy(row["score"])):
        score = score[::-1]
    if score[0] < score[1]:
        one, other, score = other, one, score[::-1]
    if winner and (winner != one or score[0] == score[1]):
        raise row.error(
            f"its score {row['score'][:40]!r}, with the first racer's games first, is no win for {winner!r}"
        )
    return _games(one, other, score, series=series)


def _pair(row: TableRow, names: Spellings, first: str, second: str) -> tuple[str, str]:
    if (one := names.of(row, first)) == (other := names.of(row, second)):
        raise row.error(f"{one!r} is both the winner and the loser")
    return one, other


def _tidy(score: str) -> str:
    return re.sub("[\u2013\u2014\u2212]", "-", " ".join(score.casefold().split())).lstrip("'")


def _score(row: TableRow) -> tuple[int, int]:
    """Return both racers' games. A racer who gave the match away has -1."""
    typed = _tidy(row["score"])
    if re.sub(r"[\s./-]", "", typed) in ("wo", "walkover") or outcome(typed) in ("dnf", "dq", "dns"):
        return 0, -1
    if not (found := _SCORE.fullmatch(typed)):
        advice = "such as 2-1, nor W/O for a walkover. If a spreadsheet made it a date, format the column as text"
        raise row.error(f"its score {row['score'][:40]!r} is not two numbers of games, {advice}")
    first, second = (int(each) if each.isdigit() else 0 if each == "w" else -1 for each in found.groups())
    if first == second == -1:
        raise row.error("its score puts both racers out. Leave the row out, and use `seedrank event withdraw`")
    return first, second


def _games(ahead: str, behind: str, score: tuple[int, int], *, series: bool) -> list[Contest]:
    """Return a series' games, so that the last is its leader's. Without `series`, a row is one game."""
    won, lost = {ahead: 1.0, behind: 2.0}, {behind: 1.0, ahead: 2.0}
    if not series:
        return [won] if score[0] > score[1] else []
    return [{ahead: WALKOVER, behind: NO_FINISH}] if score[1] < 0 else [*[lost] * score[1], *[won] * score[0]]

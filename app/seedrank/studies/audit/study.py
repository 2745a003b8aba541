"""The whole audit of a set of sequences."""

from collections.abc import Sequence

import numpy as np

from seedrank.core.errors import InputError
from seedrank.core.records import Row
from seedrank.model.arrays import Floats
from seedrank.studies.audit.draws import ORDERS, Draws
from seedrank.studies.audit.evidence import claimed_chances, judge_claim, log_bayes_factors, supported_order
from seedrank.studies.audit.files import Claim, Favourites
from seedrank.studies.audit.posteriors import MASS, posterior_rows
from seedrank.studies.audit.signal import signal_of


def audit(
    sequences: Sequence[Sequence[str]],
    claim: Claim | None = None,
    favourites: Favourites | None = None,
    streaks_of: str | None = None,
) -> Row:
    """By default all symbols are claimed equally likely, and the signal is of any repeat.

    With `streaks_of`, nothing is claimed by default, and the signal is of that symbol's repeats.
    """
    draws = Draws.of(sequences, also=[symbol for chances in (claim or {}).values() for symbol in chances])
    if not (claim or streaks_of):
        claim = {(): dict.fromkeys(draws.symbols, 1 / len(draws.symbols))}
    claimed = [claimed_chances(draws, claim, order) if claim else None for order in ORDERS]
    log_factors = log_bayes_factors(draws)
    return {
        "supported_order": supported_order(log_factors),
        "symbols": list(draws.symbols),
        "sequence_count": len(sequences),
        "draw_count": len(draws.drawn),
        "interval_mass": MASS,
        "orders": [{"order": order, "log_bayes_factor": float(log_factors[order])} for order in ORDERS],
        "claim": judge_claim(draws, claim) if claim else None,
        "signal": _favoured(draws, claimed[0], favourites) if favourites else _repeats(draws, streaks_of),
        "posteriors": [row for order in ORDERS for row in posterior_rows(draws, order, claimed[order])],
    }


def _repeats(draws: Draws, only: str | None) -> Row:
    """Streaks are judged against the symbols' own frequencies: a common symbol repeats often by chance."""
    repeats: Favourites = {(symbol,): {symbol} for symbol in ([only] if only else draws.symbols)}
    return {"kind": f"{only} streaks" if only else "repeats"} | signal_of(draws, repeats, draws.shares)


def _favoured(draws: Draws, claimed: Floats | None, favourites: Favourites) -> Row:
    if unknown := sorted(set().union(*favourites, *favourites.values()).difference(draws.symbols)):
        raise InputError(f"The favourites name {unknown[0]!r}, which is never drawn. Write a context of two as A>B.")
    shares = np.full(len(draws.symbols), 1 / len(draws.symbols)) if claimed is None else claimed[0]
    return {"kind": "favourites"} | signal_of(draws, favourites, shares)

"""Ranks the racers who are shown, at each publish and whenever a racer is hidden, merged or erased."""

from collections.abc import Sequence

from sqlalchemy import Connection

from seedrank.db.queries import fits
from seedrank.leagues.queries import leagues
from seedrank.model.draws import RACER
from seedrank.model.packing import as_draws
from seedrank.model.summaries.standings import standings


def restate(connection: Connection, fit_ids: Sequence[int]) -> None:
    """Work out the fits' ranks and `p_best` again from stored draws, so that hiding a racer needs no refit."""
    fits.renumber(connection, fit_ids)
    for fit in fits.current_among(connection, fit_ids):
        racers = [row for row in fits.load_shown_skills(connection, fit["id"]) if row["race_count"]]
        draws = as_draws(fits.load_draws(connection, fit["id"], "skill"))
        skill = draws["skill"][:, draws.locate(RACER, [racer["racer_id"] for racer in racers]).columns]
        rows = standings(racers, skill, leagues.load_site_scores(connection, fit["league"]), fit["min_ess_bulk"])
        fits.save_standings(connection, fit["league"], rows)

"""Declares the tables of how well models describe past races."""

from sqlalchemy import ARRAY, REAL, Double, Index, Integer, Table, Text

from seedrank.db.tables.base import Moment, keys, league_key, metadata, optional, racer_reference, reference, required

# A row is a statistic of the league, a race or a racer. A histogram has an array element per bin, any other just one.
checks = Table(
    "checks",
    metadata,
    reference("league", "leagues.name", nullable=False),
    *required(Text, "model", "kind", "statistic"),
    *optional(Text, "race"),
    racer_reference(),
    *optional(ARRAY(REAL), "edges"),
    *required(ARRAY(REAL), "observed", "q05", "q25", "q50", "q75", "q95", "p_higher"),
    Index(None, "league", "model", "statistic"),
)

model_comparisons = Table(
    "model_comparisons",
    metadata,
    league_key(),
    *keys("model", "outcome"),
    *required(Moment, "compared_at"),
    *required(Integer, "observations", "high_pareto_k"),
    *required(Double, "elpd", "elpd_se", "elpd_difference", "difference_se", "effective_parameters"),
)

# With no racer, the row is the baseline: the median log seconds of an average racer on an average seed.
compared_estimates = Table(
    "compared_estimates",
    metadata,
    reference("league", "leagues.name", nullable=False, index=True),
    *required(Text, "model"),
    racer_reference(),
    *required(Double, "mean", "q05", "q95"),
)

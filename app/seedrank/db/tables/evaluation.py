"""Declares the tables of how well models describe past races, and of how well they forecast later ones."""

from sqlalchemy import ARRAY, REAL, Column, Double, Index, Integer, Table, Text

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

backtest_fits = Table(
    "backtest_fits",
    metadata,
    league_key(),
    *keys("model"),
    Column("races_fitted", Integer, primary_key=True),
    *required(Integer, "races_forecast"),
    *required(Double, "cpu_seconds"),
    *optional(Text, "gate_failures"),
    *required(Moment, "tested_at"),
)

backtest_scores = Table(
    "backtest_scores",
    metadata,
    league_key(),
    *keys("forecaster", "metric"),
    *required(Double, "value"),
    *required(Integer, "count"),
)

backtest_differences = Table(
    "backtest_differences",
    metadata,
    league_key(),
    *keys("forecaster", "against", "metric"),
    *required(Double, "difference"),
    *optional(Double, "low", "high"),
)

backtest_calibration = Table(
    "backtest_calibration",
    metadata,
    league_key(),
    *keys("forecaster", "kind"),
    Column("low", Double, primary_key=True),
    *optional(Double, "high"),
    *required(Integer, "count"),
    *required(Double, "forecast", "observed"),
)

scorecard = Table(
    "scorecard",
    metadata,
    league_key(),
    reference("race", "races.name", primary_key=True),
    *keys("metric"),
    reference("fit_id", "fits.id", Integer, nullable=False),
    Column("digest", Text, nullable=False, comment="Of the race as it was scored."),
    *required(Integer, "count"),
    *required(Double, "total"),
    *optional(Double, "site_total"),
)

"""Declares the tables of how well races were forecast, by the latest backtest and by the fits current at the time."""

from sqlalchemy import Column, Double, Integer, Table, Text

from seedrank.db.tables.base import Moment, keys, league_key, metadata, optional, reference, required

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

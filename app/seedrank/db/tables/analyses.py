"""What each stored analysis rests on, and the latest answer of each study. The views describe the columns."""

from typing import Any

from sqlalchemy import ARRAY, Boolean, Column, Double, Identity, Integer, LargeBinary, Numeric, Table, Text, func

from seedrank.db.tables.base import Moment, metadata, optional, racer_reference, reference, required


def _answer(name: str, *columns: Column[Any]) -> Table:
    league = reference("league", "leagues.name", nullable=False, index=True)
    computed_at = Column("computed_at", Moment, nullable=False, server_default=func.now())
    return Table(name, metadata, league, computed_at, *columns)


analysis_bases = _answer(
    "analysis_bases",
    Column("id", Integer, Identity(), primary_key=True),
    *required(Text, "analysis"),
    racer_reference(),
    *optional(Text, "subject"),
    *required(ARRAY(Text), "leagues"),
    Column("races", ARRAY(LargeBinary), nullable=False, comment="SHA-256 of the names of races that were asked for."),
    *optional(Moment, "since", "until"),
    *optional(Integer, "fit_id"),
    Column("checksum", Numeric, comment="Of those races as they were read."),
)

# The arrays run over 1 to the number of rounds.
gauntlets = _answer(
    "gauntlets",
    racer_reference(nullable=False),
    *required(Integer, "start", "cap", "win", "finish", "forfeit", "rounds_used"),
    *required(Text, "method"),
    *required(Double, "confidence"),
    *required(ARRAY(Double), "p_survive", "low", "high"),
)

# An audit is of a racer's forfeits or of a seed setting.
audits = _answer(
    "audits",
    racer_reference(),
    *optional(Text, "setting", "claim_verdict"),
    *required(Integer, "draw_count", "supported_order"),
    *required(Double, "log_bayes_factor_1", "log_bayes_factor_2"),
    *required(Text, "signal_kind"),
    *required(Double, "signal_mean", "signal_sd", "signal_low", "signal_high"),
)

audit_posteriors = _answer(
    "audit_posteriors",
    racer_reference(),
    *optional(Text, "setting"),
    *required(Integer, "markov_order", "count"),
    *required(Text, "context", "symbol"),
    *required(Double, "mean", "low", "high"),
    *optional(Double, "claimed"),
)

career_fits = _answer(
    "career_fits",
    *required(Text, "variant", "preferred_variant"),
    *required(Integer, "racer_count", "chains", "sweeps"),
    *required(Boolean, "converged"),
    *required(Double, "max_rhat", "min_ess_bulk"),
)

career_variants = _answer(
    "career_variants",
    *required(Text, "variant"),
    *required(Double, "crps", "crps_gain", "crps_gain_se", "interval_score", "coverage", "width"),
    *required(Boolean, "preferred"),
)

career_clusters = _answer(
    "career_clusters",
    *required(Integer, "cluster", "racer_count"),
    *required(Text, "discipline"),
    *required(Double, "pace", "certainty"),
    *optional(Double, "p_join", "p_leave", "p_take_part"),
)

career_trajectories = _answer(
    "career_trajectories",
    *required(Integer, "cluster", "period_order", "racer_count"),
    *required(Text, "discipline", "period"),
    *required(Double, "pace", "pace_q05", "pace_q95"),
)

career_members = _answer(
    "career_members", racer_reference(nullable=False), *required(Integer, "cluster"), *required(Double, "p_member")
)

career_what_ifs = _answer(
    "career_what_ifs",
    *required(Text, "question", "turning_period", "discipline", "period"),
    *required(Integer, "period_order"),
    *required(Double, "pace", "pace_low", "pace_high"),
)

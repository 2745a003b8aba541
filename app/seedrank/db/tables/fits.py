"""Fits. Tables keyed by league hold the current fit alone, and are replaced when the next is published."""

from sqlalchemy import (
    ARRAY,
    REAL,
    Boolean,
    Column,
    Double,
    Identity,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
)

from seedrank.db.tables.base import Moment, keys, league_key, metadata, optional, racer_reference, reference, required


def _informs() -> Column[bool]:
    """Return the column which says that a race only informed the fit, whatever has become of it since."""
    return Column("informs", Boolean, nullable=False, server_default="false")


fits = Table(
    "fits",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    reference("league", "leagues.name", nullable=False),
    *required(Text, "model", "status"),
    Column("fingerprint", Text, nullable=False, comment="Of the data, model and settings."),
    Column("revision", Integer, nullable=False, comment="The latest revision of the league that it fits."),
    Column("backend_pid", Integer, nullable=False, comment="The session that held the league's lock."),
    Column("is_current", Boolean, nullable=False, server_default="false"),
    Column("draws_version", Integer, nullable=False, server_default="1"),
    *required(Moment, "started_at"),
    *optional(Moment, "ended_at", "superseded_at", "as_of"),
    *optional(Text, "reason", "version"),
    *required(Integer, "race_count", "racer_count", "finish_count", "forfeit_count"),
    *optional(Integer, "draws", "divergences", "tree_depth_hits", "heavy_tails"),
    *optional(Double, "sampler_cpu_seconds", "sampler_wall_seconds"),
    *optional(Double, "max_rhat", "min_ess_bulk", "min_ess_tail", "min_efmi", "mean_leapfrogs"),
    *optional(Double, "rhat_gate", "ess_gate", "divergent_share_gate", "efmi_gate"),
    Index("one_current_fit", "league", unique=True, postgresql_where="is_current"),
    Index(None, "league", "id"),
)

# Every published fit's leaderboard, kept for ever.
skills = Table(
    "skills",
    metadata,
    reference("fit_id", "fits.id", Integer, primary_key=True),
    *required(REAL, "skill", "skill_q05", "skill_q95"),
    *required(Integer, "race_count"),
    *optional(Integer, "rank"),
    *required(Boolean, "active", "provisional"),
    racer_reference(primary_key=True, index=True),
)

# Races that some published fit has seen.
rated_races = Table(
    "rated_races", metadata, league_key(), reference("race", "races.name", primary_key=True), _informs()
)

# The rows of `skills` on either side of each entry's first fit. Accounts differ from `racer_id` only through merges.
rated_entries = Table(
    "rated_entries",
    metadata,
    league_key(),
    reference("race", "races.name", primary_key=True),
    racer_reference(primary_key=True),
    reference("fit_id", "fits.id", Integer, nullable=False),
    reference("rated_as", "racers.id", nullable=False),
    reference("earlier_fit_id", "fits.id", Integer, nullable=False),
    reference("earlier_as", "racers.id", on_delete="SET NULL"),
    _informs(),
)

# Draws for forecasts, and of published skills: a row per racer, and one with no racer for the rest.
draws = Table(
    "draws",
    metadata,
    reference("fit_id", "fits.id", Integer, nullable=False),
    *required(Text, "purpose"),
    racer_reference(),
    *required(LargeBinary, "content"),
    Index(None, "fit_id", "purpose", "racer_id"),
)

profiles = Table(
    "profiles",
    metadata,
    league_key(),
    racer_reference(primary_key=True),
    *required(Integer, "forfeit_count", "finishes_known", "component"),
    *required(Moment, "last_raced_at"),
    *required(Text, "recent_results"),
    *required(Double, "typical_seconds", "spread"),
    *optional(Double, "trend", "trend_q05", "trend_q95"),
    *optional(Double, "line_seconds", "p_forfeit", "p_forfeit_easy", "p_forfeit_typical", "p_forfeit_hard"),
)

# What depends on who else is shown, and so is worked out again from the draws when a racer is hidden or erased.
standings = Table(
    "standings",
    metadata,
    league_key(),
    racer_reference(primary_key=True),
    *required(Integer, "skill_rank", "best_first_rank"),
    *optional(Integer, "rank_q05", "rank_q95", "site_rank"),
    *optional(Double, "p_best"),
    *required(Boolean, "tied_with_next", "best_first_tied"),
)

# Each array runs over opponents by slot: 300 rows to write instead of 90,000.
pairs = Table(
    "pairs",
    metadata,
    league_key(),
    racer_reference(primary_key=True),
    *required(Integer, "slot", "component"),
    *required(ARRAY(REAL), "p_more_skilled", "p_beats"),
    *optional(ARRAY(REAL), "p_both_forfeit"),
    *required(ARRAY(SmallInteger), "wins", "losses"),
)

# The rest of a row of `pairs`. Arrays are quick to subscript only while a row fits one page.
match_sides = Table(
    "match_sides",
    metadata,
    league_key(),
    racer_reference(primary_key=True),
    *required(ARRAY(REAL), "typical_seconds", "line_seconds"),
    *optional(ARRAY(REAL), "p_forfeit", "seconds_q05", "seconds_q95"),
)

skill_curves = Table(
    "skill_curves",
    metadata,
    league_key(),
    racer_reference(primary_key=True),
    Column("at", Moment, primary_key=True),
    *required(REAL, "skill", "skill_q05", "skill_q95"),
)

_DIFFICULTY = ("difficulty", "difficulty_q05", "difficulty_q95", "typical_seconds")

race_difficulties = Table(
    "race_difficulties",
    metadata,
    league_key(),
    *keys("race"),
    *required(Text, "seed", "version"),
    *required(Integer, "component"),
    *required(Double, *_DIFFICULTY),
    _informs(),
)

seed_draws = Table("seed_draws", metadata, league_key(), *keys("seed"), *required(LargeBinary, "content"))

version_difficulties = Table(
    "version_difficulties",
    metadata,
    league_key(),
    *keys("version"),
    *required(Integer, "race_count"),
    *required(Double, *_DIFFICULTY),
)

# In these two, the races that have no mode are the mode "".
modes = Table(
    "modes",
    metadata,
    league_key(),
    *keys("mode"),
    *required(Double, "typical_seconds", "seconds_q05", "seconds_q95"),
    *required(Integer, "race_count"),
    Column("informing_race_count", Integer, nullable=False, server_default="0"),
)

mode_skills = Table(
    "mode_skills",
    metadata,
    league_key(),
    *keys("mode"),
    racer_reference(primary_key=True),
    *required(REAL, "skill", "skill_q05", "skill_q95", "typical_seconds"),
    *required(REAL, "mode_offset", "mode_offset_q05", "mode_offset_q95"),
    *required(Integer, "forfeit_count", "finishes_known", "race_count"),
    *required(Boolean, "provisional"),
)

entry_fits = Table(
    "entry_fits",
    metadata,
    league_key(),
    *keys("race"),
    racer_reference(primary_key=True, index=True),
    *required(REAL, "expected_seconds", "skill_effect"),
    *optional(REAL, "percentile", "p_forfeit"),
    # The racer finished, but the model left the time out, as it does for a timer left running.
    Column("untimed", Boolean, nullable=False, server_default="false"),
)

parameters = Table(
    "parameters",
    metadata,
    reference("league", "leagues.name", nullable=False, index=True),
    *required(Text, "name", "axis"),
    *optional(Text, "key", "label"),
    racer_reference("SET NULL"),
    *required(Double, "mean", "sd", "q05", "q50", "q95"),
    *optional(Double, "rhat", "ess_bulk", "ess_tail", "left_tail_shape", "right_tail_shape"),
)

# The values that mixed worst in a league's latest fit, if that was rejected.
suspects = Table(
    "suspects",
    metadata,
    league_key(),
    Column("position", Integer, primary_key=True),
    reference("fit_id", "fits.id", Integer, nullable=False),
    *required(Text, "name", "axis"),
    *optional(Text, "key", "label"),
    racer_reference("SET NULL"),
    *optional(Double, "rhat", "ess"),
)

"""Races, leagues, fits and the state of the service."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alarms",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("raised_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("announced", sa.Boolean(), server_default="false", nullable=False),
        sa.PrimaryKeyConstraint("kind", "subject", name=op.f("alarms_pkey")),
        schema="store",
    )
    op.create_table(
        "crawls",
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column(
            "newest_ended_at",
            sa.DateTime(timezone=True),
            nullable=True,
            comment="With the next column, the span of the listing that has no gap.",
        ),
        sa.Column("oldest_ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_sync_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_full_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_attempt_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("paused_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("reached_end", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("backfilled", sa.Boolean(), server_default="false", nullable=False),
        sa.Column(
            "count_gap",
            sa.Integer(),
            nullable=True,
            comment="The site's count less ours. A change means that the past has changed.",
        ),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("category", name=op.f("crawls_pkey")),
        schema="store",
    )
    op.create_table(
        "job_runs",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("backend_pid", sa.Integer(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("job_runs_pkey")),
        schema="store",
    )
    op.create_index(op.f("job_runs_started_at_index"), "job_runs", ["started_at"], unique=False, schema="store")
    op.create_table(
        "leagues",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("definition", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("history_from", sa.Text(), nullable=True),
        sa.Column("counted_digest", sa.Text(), nullable=True),
        sa.Column("stale", sa.Boolean(), server_default="true", nullable=False),
        sa.Column(
            "revision", sa.Integer(), server_default="0", nullable=False, comment="Rises whenever what counts changes."
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("leagues_pkey")),
        schema="store",
    )
    op.create_table(
        "logins",
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("role", name=op.f("logins_pkey")),
        schema="store",
    )
    op.create_table(
        "racers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("discriminator", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("hidden", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["merged_into"], ["store.racers.id"], name=op.f("racers_merged_into_fkey"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("racers_pkey")),
        schema="store",
    )
    op.create_table(
        "seeds",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("settings_preset", sa.Text(), nullable=True),
        sa.Column("skill_preset", sa.Text(), nullable=True),
        sa.Column("progression_preset", sa.Text(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column(
            "page",
            sa.LargeBinary(),
            nullable=True,
            comment="Compressed with zlib. Kept so that a better parser needs no second request.",
        ),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("seeds_pkey")),
        schema="store",
    )
    op.create_table(
        "unreadable_races",
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("first_seen_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.PrimaryKeyConstraint("race", name=op.f("unreadable_races_pkey")),
        schema="store",
    )
    op.create_table(
        "versions",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("version", name=op.f("versions_pkey")),
        schema="store",
    )
    op.create_table(
        "entry_fits",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.Column("expected_seconds", sa.REAL(), nullable=False),
        sa.Column("skill_effect", sa.REAL(), nullable=False),
        sa.Column("percentile", sa.REAL(), nullable=True),
        sa.Column("p_forfeit", sa.REAL(), nullable=True),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("entry_fits_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("entry_fits_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "race", "racer_id", name=op.f("entry_fits_pkey")),
        schema="store",
    )
    op.create_index(op.f("entry_fits_racer_id_index"), "entry_fits", ["racer_id"], unique=False, schema="store")
    op.create_table(
        "fits",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False, comment="Of the data, model and settings."),
        sa.Column("revision", sa.Integer(), nullable=False, comment="The latest revision of the league that it fits."),
        sa.Column("backend_pid", sa.Integer(), nullable=False, comment="The session that held the league's lock."),
        sa.Column("is_current", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("superseded_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("as_of", sa.DateTime(timezone=True), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("warm_started", sa.Boolean(), nullable=True),
        sa.Column("race_count", sa.Integer(), nullable=False),
        sa.Column("racer_count", sa.Integer(), nullable=False),
        sa.Column("finish_count", sa.Integer(), nullable=False),
        sa.Column("forfeit_count", sa.Integer(), nullable=False),
        sa.Column("draws", sa.Integer(), nullable=True),
        sa.Column("divergences", sa.Integer(), nullable=True),
        sa.Column("tree_depth_hits", sa.Integer(), nullable=True),
        sa.Column("heavy_tails", sa.Integer(), nullable=True),
        sa.Column("sampler_cpu_seconds", sa.Double(), nullable=True),
        sa.Column("sampler_wall_seconds", sa.Double(), nullable=True),
        sa.Column("max_rhat", sa.Double(), nullable=True),
        sa.Column("min_ess_bulk", sa.Double(), nullable=True),
        sa.Column("min_ess_tail", sa.Double(), nullable=True),
        sa.Column("min_efmi", sa.Double(), nullable=True),
        sa.Column("mean_leapfrogs", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["league"], ["store.leagues.name"], name=op.f("fits_league_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("fits_pkey")),
        schema="store",
    )
    op.create_index(op.f("fits_league_id_index"), "fits", ["league", "id"], unique=False, schema="store")
    op.create_index("one_current_fit", "fits", ["league"], unique=True, schema="store", postgresql_where="is_current")
    op.create_table(
        "pairs",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.Column("slot", sa.Integer(), nullable=False),
        sa.Column("component", sa.Integer(), nullable=False),
        sa.Column("p_more_skilled", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("p_beats", sa.ARRAY(sa.REAL()), nullable=False),
        sa.Column("p_both_forfeit", sa.ARRAY(sa.REAL()), nullable=True),
        sa.Column("wins", sa.ARRAY(sa.SmallInteger()), nullable=False),
        sa.Column("losses", sa.ARRAY(sa.SmallInteger()), nullable=False),
        sa.ForeignKeyConstraint(["league"], ["store.leagues.name"], name=op.f("pairs_league_fkey"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("pairs_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "racer_id", name=op.f("pairs_pkey")),
        schema="store",
    )
    op.create_table(
        "parameters",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("axis", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("racer_id", sa.Text(), nullable=True),
        sa.Column("mean", sa.Double(), nullable=False),
        sa.Column("sd", sa.Double(), nullable=False),
        sa.Column("q05", sa.Double(), nullable=False),
        sa.Column("q50", sa.Double(), nullable=False),
        sa.Column("q95", sa.Double(), nullable=False),
        sa.Column("rhat", sa.Double(), nullable=True),
        sa.Column("ess_bulk", sa.Double(), nullable=True),
        sa.Column("ess_tail", sa.Double(), nullable=True),
        sa.Column("left_tail_shape", sa.Double(), nullable=True),
        sa.Column("right_tail_shape", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("parameters_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("parameters_racer_id_fkey"), ondelete="SET NULL"
        ),
        schema="store",
    )
    op.create_index(op.f("parameters_league_index"), "parameters", ["league"], unique=False, schema="store")
    op.create_table(
        "profiles",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.Column("forfeit_count", sa.Integer(), nullable=False),
        sa.Column("finishes_known", sa.Integer(), nullable=False),
        sa.Column("component", sa.Integer(), nullable=False),
        sa.Column("last_raced_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recent_results", sa.Text(), nullable=False),
        sa.Column("typical_seconds", sa.Double(), nullable=False),
        sa.Column("spread", sa.Double(), nullable=False),
        sa.Column("trend", sa.Double(), nullable=False),
        sa.Column("trend_q05", sa.Double(), nullable=False),
        sa.Column("trend_q95", sa.Double(), nullable=False),
        sa.Column("line_seconds", sa.Double(), nullable=True),
        sa.Column("p_forfeit", sa.Double(), nullable=True),
        sa.Column("p_forfeit_easy", sa.Double(), nullable=True),
        sa.Column("p_forfeit_typical", sa.Double(), nullable=True),
        sa.Column("p_forfeit_hard", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("profiles_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("profiles_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "racer_id", name=op.f("profiles_pkey")),
        schema="store",
    )
    op.create_table(
        "race_difficulties",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("component", sa.Integer(), nullable=False),
        sa.Column("difficulty", sa.Double(), nullable=False),
        sa.Column("difficulty_q05", sa.Double(), nullable=False),
        sa.Column("difficulty_q95", sa.Double(), nullable=False),
        sa.Column("typical_seconds", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("race_difficulties_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "race", name=op.f("race_difficulties_pkey")),
        schema="store",
    )
    op.create_table(
        "races",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("imported_into", sa.Text(), nullable=True),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("goal", sa.Text(), nullable=True),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("corrected_seed", sa.Text(), nullable=True),
        sa.Column("custom_goal", sa.Boolean(), nullable=False),
        sa.Column("team_race", sa.Boolean(), nullable=False),
        sa.Column("recorded", sa.Boolean(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("seeds", sa.ARRAY(sa.Text()), nullable=False),
        sa.Column(
            "digest",
            sa.Text(),
            nullable=False,
            comment="Of the race as it was read, so that an unchanged one is skipped.",
        ),
        sa.CheckConstraint("(category IS NULL) <> (imported_into IS NULL)", name=op.f("races_one_source")),
        sa.ForeignKeyConstraint(
            ["imported_into"], ["store.leagues.name"], name=op.f("races_imported_into_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("races_pkey")),
        schema="store",
    )
    op.create_table(
        "seed_draws",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("seed_draws_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "seed", name=op.f("seed_draws_pkey")),
        schema="store",
    )
    op.create_table(
        "seed_settings",
        sa.Column("seed", sa.Text(), nullable=False),
        sa.Column("section", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["seed"], ["store.seeds.name"], name=op.f("seed_settings_seed_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("seed", "section", "label", name=op.f("seed_settings_pkey")),
        schema="store",
    )
    op.create_table(
        "site_scores",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.Column("score", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("site_scores_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("site_scores_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "racer_id", name=op.f("site_scores_pkey")),
        schema="store",
    )
    op.create_table(
        "skill_curves",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("skill", sa.REAL(), nullable=False),
        sa.Column("skill_q05", sa.REAL(), nullable=False),
        sa.Column("skill_q95", sa.REAL(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("skill_curves_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("skill_curves_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "racer_id", "at", name=op.f("skill_curves_pkey")),
        schema="store",
    )
    op.create_table(
        "standings",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.Column("skill_rank", sa.Integer(), nullable=False),
        sa.Column("best_first_rank", sa.Integer(), nullable=False),
        sa.Column("rank_q05", sa.Integer(), nullable=True),
        sa.Column("rank_q95", sa.Integer(), nullable=True),
        sa.Column("site_rank", sa.Integer(), nullable=True),
        sa.Column("p_best", sa.Double(), nullable=True),
        sa.Column("tied_with_next", sa.Boolean(), nullable=False),
        sa.Column("best_first_tied", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("standings_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("standings_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "racer_id", name=op.f("standings_pkey")),
        schema="store",
    )
    op.create_table(
        "version_difficulties",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("race_count", sa.Integer(), nullable=False),
        sa.Column("difficulty", sa.Double(), nullable=False),
        sa.Column("difficulty_q05", sa.Double(), nullable=False),
        sa.Column("difficulty_q95", sa.Double(), nullable=False),
        sa.Column("typical_seconds", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("version_difficulties_league_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "version", name=op.f("version_difficulties_pkey")),
        schema="store",
    )
    op.create_table(
        "corrections",
        sa.Column("id", sa.Integer(), sa.Identity(always=False), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("league", sa.Text(), nullable=True),
        sa.Column("race", sa.Text(), nullable=True),
        sa.Column("racer_id", sa.Text(), nullable=True),
        sa.Column("into_racer_id", sa.Text(), nullable=True),
        sa.Column("seed", sa.Text(), nullable=True),
        sa.Column("made_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("undone_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["into_racer_id"], ["store.racers.id"], name=op.f("corrections_into_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("corrections_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["race"], ["store.races.name"], name=op.f("corrections_race_fkey"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("corrections_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("corrections_pkey")),
        schema="store",
    )
    op.create_table(
        "draws",
        sa.Column("fit_id", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["fit_id"], ["store.fits.id"], name=op.f("draws_fit_id_fkey"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("draws_racer_id_fkey"), ondelete="CASCADE"
        ),
        schema="store",
    )
    op.create_index(
        op.f("draws_fit_id_purpose_racer_id_index"),
        "draws",
        ["fit_id", "purpose", "racer_id"],
        unique=False,
        schema="store",
    )
    op.create_table(
        "entries",
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("place", sa.Integer(), nullable=True),
        sa.Column("site_score", sa.Integer(), nullable=True),
        sa.Column("site_score_change", sa.Integer(), nullable=True),
        sa.CheckConstraint(
            "status IN ('done', 'dnf', 'dq') AND (status = 'done') = (seconds IS NOT NULL)", name=op.f("entries_result")
        ),
        sa.ForeignKeyConstraint(["race"], ["store.races.name"], name=op.f("entries_race_fkey"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("entries_racer_id_fkey"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("race", "position", name=op.f("entries_pkey")),
        schema="store",
    )
    op.create_index(op.f("entries_racer_id_index"), "entries", ["racer_id"], unique=False, schema="store")
    op.create_table(
        "left_out_entries",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("reason_code", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("left_out_entries_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["race"], ["store.races.name"], name=op.f("left_out_entries_race_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "race", "position", name=op.f("left_out_entries_pkey")),
        schema="store",
    )
    op.create_table(
        "race_selection",
        sa.Column("league", sa.Text(), nullable=False),
        sa.Column("race", sa.Text(), nullable=False),
        sa.Column("included", sa.Boolean(), nullable=False),
        sa.Column("reason_code", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("admitted_by", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=True, comment="Of the race as the model sees it; null if it does not."),
        sa.Column(
            "revision", sa.Integer(), nullable=False, comment="The league's revision when the digest last changed."
        ),
        sa.Column("changed_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["league"], ["store.leagues.name"], name=op.f("race_selection_league_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["race"], ["store.races.name"], name=op.f("race_selection_race_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("league", "race", name=op.f("race_selection_pkey")),
        schema="store",
    )
    op.create_table(
        "skills",
        sa.Column("fit_id", sa.Integer(), nullable=False),
        sa.Column("skill", sa.REAL(), nullable=False),
        sa.Column("skill_q05", sa.REAL(), nullable=False),
        sa.Column("skill_q95", sa.REAL(), nullable=False),
        sa.Column("race_count", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("racer_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["fit_id"], ["store.fits.id"], name=op.f("skills_fit_id_fkey"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["racer_id"], ["store.racers.id"], name=op.f("skills_racer_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fit_id", "racer_id", name=op.f("skills_pkey")),
        schema="store",
    )
    op.create_index(op.f("skills_racer_id_index"), "skills", ["racer_id"], unique=False, schema="store")
    # The view subscripts these arrays once per opponent, which must not decompress them each time.
    for column in ("p_more_skilled", "p_beats", "p_both_forfeit", "wins", "losses"):
        op.execute(f"ALTER TABLE store.pairs ALTER COLUMN {column} SET STORAGE PLAIN")
    # These do not compress.
    for table, column in (("draws", "content"), ("seed_draws", "content"), ("seeds", "page")):
        op.execute(f"ALTER TABLE store.{table} ALTER COLUMN {column} SET STORAGE EXTERNAL")


def downgrade() -> None:
    """No table changed."""

    for table in [
        "skills",
        "race_selection",
        "left_out_entries",
        "entries",
        "draws",
        "corrections",
        "version_difficulties",
        "standings",
        "skill_curves",
        "site_scores",
        "seed_settings",
        "seed_draws",
        "races",
        "race_difficulties",
        "profiles",
        "parameters",
        "pairs",
        "fits",
        "entry_fits",
        "versions",
        "unreadable_races",
        "seeds",
        "racers",
        "logins",
        "leagues",
        "job_runs",
        "crawls",
        "alarms",
    ]:
        op.drop_table(table, schema="store")

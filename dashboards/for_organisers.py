"""The panels that judge the forecasts, the model and the service."""

from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models.dashboard import Panel

from dashboards.panels import AGO, CLOCK, OF_LEAGUE, PERCENT, figures, over_time, rows


def scorecard() -> list[Builder[Panel]]:
    return [
        rows(
            "Each race against the fit that was current when it started: lower is better, and coverage should be 0.9",
            f"""SELECT metric, race_count AS races, seedrank, compared_race_count AS "races that the site rated",
                       seedrank_compared AS "seedrank on those", site AS "the site on those"
                FROM dashboard.scorecard WHERE {OF_LEAGUE} ORDER BY metric""",
        ),
        over_time(
            "Pairs in the wrong order, so far",
            f"""SELECT started_at AS time, running_seedrank AS seedrank,
                       running_seedrank_compared AS "seedrank, where the site rated", running_site AS "racetime.gg"
                FROM dashboard.scorecard_races WHERE {OF_LEAGUE} AND metric = 'pair_wrong_order' ORDER BY 1""",
        ),
        rows(
            "Scores of the latest backtest",
            f"""SELECT metric, forecaster, value, count, tested_at FROM dashboard.backtest_scores
                WHERE {OF_LEAGUE} ORDER BY metric, value""",
        )
        .span(12)
        .height(14),
        rows(
            "Its calibration: forecast chances beside how often they came true",
            f"""SELECT kind, forecaster, forecast, observed, count FROM dashboard.backtest_calibration
                WHERE {OF_LEAGUE} AND kind IN ('pair', 'forfeit') ORDER BY kind DESC, forecaster, low""",
            {"forecast|observed": PERCENT},
        )
        .span(12)
        .height(14),
    ]


def health() -> list[Builder[Panel]]:
    return [
        figures(
            "Freshness",
            f"""SELECT last_sync_at AS "last sync", last_fit_at AS "last fit", races_waiting AS "races waiting",
                       coalesce(last_error, 'none') AS "last error" FROM dashboard.freshness WHERE {OF_LEAGUE}""",
            {"last sync|last fit": AGO},
        ),
        rows("Alarms", "SELECT raised_at, kind, subject, message FROM dashboard.alarms ORDER BY 1 DESC").height(5),
        rows(
            "Diagnostics of the current fit",
            f"""SELECT diagnostic, value, gate, passed, explanation FROM dashboard.diagnostics
                WHERE {OF_LEAGUE} AND is_current""",
        ),
        over_time(
            "Time per fit",
            f"""SELECT started_at AS time, wall_seconds AS wall, sampler_cpu_seconds AS "sampler CPU"
                FROM dashboard.fits WHERE {OF_LEAGUE} ORDER BY 1""",
            unit="s",
        ).span(12),
        rows(
            "Fits",
            f"""SELECT fit_id, started_at, model, status, race_count, max_rhat, min_ess_bulk, divergences, reason
                FROM dashboard.fits WHERE {OF_LEAGUE} ORDER BY 1 DESC LIMIT 100""",
        ).span(12),
        rows(
            "Finishes that fit worst",
            f"""SELECT race, name AS racer, seconds AS result, expected_seconds AS expected
                FROM dashboard.worst_entries WHERE {OF_LEAGUE} ORDER BY position LIMIT 20""",
            {"result|expected": CLOCK},
        ).span(12),
        rows(
            "Why races are left out",
            f"""SELECT reason_code, count(*) AS races, count(*) FILTER (WHERE informs) AS "of which inform",
                       min(reason) AS example
                FROM dashboard.race_selection WHERE {OF_LEAGUE} AND NOT included GROUP BY 1 ORDER BY 2 DESC""",
        ).span(12),
        rows(
            "Latest jobs",
            """SELECT started_at, job, subject, status, wall_seconds, detail FROM dashboard.job_runs
               ORDER BY run_id DESC LIMIT 100""",
        ).span(12),
        rows("Pages that could not be read", "SELECT * FROM dashboard.sync_problems ORDER BY kind, subject").span(12),
    ]

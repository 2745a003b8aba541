"""The panels of the leaderboard, a racer, a match, points, and seeds."""

from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models.dashboard import Panel

from dashboards.panels import (
    AGO,
    BAR,
    CLOCK,
    HIDDEN,
    MODE,
    MODE_KEY,
    OF_LEAGUE,
    PERCENT,
    RACER_KEY,
    added,
    figures,
    over_time,
    picked,
    rows,
    saved,
)

_OF_RACER = f"{OF_LEAGUE} AND racer_id = {picked('racer')}"
_SKILL = f"{saved('skill')} AS skill, {saved('skill_q05')} AS low, {saved('skill_q95')} AS high"
_DIFFICULTY = (
    f'{added("difficulty")} AS "time added", {added("difficulty_q05")} AS low, {added("difficulty_q95")} AS high'
)
_FINISH_RATE = '1 - forfeit_count::float8 / nullif(race_count, 0) AS "finish rate"'
_IN_MODE = f"""{_SKILL}, {saved("mode_offset")} AS "offset", typical_seconds AS "typical time", race_count AS races"""
_IN_MODE_STYLES = {"skill": BAR, "low|high": PERCENT, "offset": {**PERCENT, "decimals": 1}, "typical time": CLOCK}
_RACER_PAGE = "/d/seedrank-racer?${league:queryparam}&var-racer=${__data.fields.key}"


def leaderboard() -> list[Builder[Panel]]:
    columns = f"""name AS racer, {_SKILL}, {_FINISH_RATE}, typical_seconds AS "typical time", race_count AS races,
        {RACER_KEY} AS key"""
    styles = {
        "skill": BAR,
        "low|high|finish rate|chance of being best": PERCENT,
        "typical time": CLOCK,
        "key": HIDDEN,
        "racer": {"links": [{"title": "Open this racer", "url": _RACER_PAGE}]},
    }
    return [
        figures(
            "Data",
            f"""SELECT race_count AS races, last_race_at AS "latest race", last_fit_at AS "ratings updated",
                       races_waiting AS "races waiting"
                FROM dashboard.freshness JOIN dashboard.leagues USING (league) WHERE {OF_LEAGUE}""",
            {"latest race|ratings updated": AGO},
        ),
        rows(
            "Ranking: skill is time saved against the average racer, and low to high is its 90% interval",
            f"""SELECT rank, {columns}, p_best AS "chance of being best"
                FROM dashboard.leaderboard WHERE {OF_LEAGUE} AND rank IS NOT NULL ORDER BY rank""",
            styles,
        ).height(20),
        rows(
            "Not ranked",
            f"""SELECT CASE WHEN provisional THEN 'provisional' ELSE 'inactive' END AS why, {columns}
                FROM dashboard.leaderboard WHERE {OF_LEAGUE} AND rank IS NULL ORDER BY skill_rank""",
            styles,
        ),
    ]


def racer() -> list[Builder[Panel]]:
    return [
        figures(
            "Now",
            f"""SELECT rank, {_SKILL}, typical_seconds AS "typical time", {_FINISH_RATE}, p_forfeit AS "forfeit chance",
                       race_count AS races FROM dashboard.leaderboard WHERE {_OF_RACER}""",
            {"skill|low|high|finish rate|forfeit chance": PERCENT, "typical time": CLOCK},
        ),
        over_time(
            "Skill over time, as the current fit sees it",
            f"SELECT at AS time, {_SKILL} FROM dashboard.skill_curves WHERE {_OF_RACER} ORDER BY 1",
        ).span(12),
        over_time(
            "Skill as each fit published it",
            f"SELECT published_at AS time, {_SKILL} FROM dashboard.skill_history WHERE {_OF_RACER} ORDER BY 1",
        ).span(12),
        rows(
            "Results",
            f"""SELECT started_at AS date, race, place, status, seconds AS result, expected_seconds AS expected,
                       {saved("skill_effect")} AS "effect on skill", reason AS "why not counted"
                FROM dashboard.league_results WHERE {_OF_RACER} ORDER BY started_at DESC""",
            {"result|expected": CLOCK, "effect on skill": {**PERCENT, "decimals": 1}},
        )
        .span(16)
        .height(14),
        rows(
            "Rivals (among active racers and regulars)",
            f"""SELECT opponent_name AS opponent, wins, losses, p_beats AS "chance to win"
                FROM dashboard.head_to_head WHERE {_OF_RACER} AND wins + losses > 0
                ORDER BY wins + losses DESC, opponent_name LIMIT 25""",
            {"chance to win": PERCENT},
        )
        .span(8)
        .height(14),
        rows(
            "Races that inform their skill, but do not count",
            f"""SELECT started_at AS date, race, place, status, seconds AS result, expected_seconds AS expected,
                       {saved("skill_effect")} AS "effect on skill", reason AS "why not counted"
                FROM dashboard.informing_results WHERE {_OF_RACER} ORDER BY started_at DESC""",
            {"result|expected": CLOCK, "effect on skill": {**PERCENT, "decimals": 1}},
        ),
        rows(
            "By mode, in a league that has modes",
            f"""SELECT {MODE} AS mode, rank, {_IN_MODE} FROM dashboard.mode_leaderboard WHERE {_OF_RACER}
                ORDER BY race_count DESC, 1""",
            _IN_MODE_STYLES,
        ),
    ]


def match() -> list[Builder[Panel]]:
    pair = f"{_OF_RACER} AND opponent_id = {picked('opponent')}"
    sides = [
        f"""({side}name, {chance}, {side}rank, {saved(f"{side}skill")}, {side}typical_seconds, {side}line_seconds,
             {side}p_forfeit, {wins}, {side}recent_results)"""
        for side, chance, wins in (("", "p_beats", "wins"), ("opponent_", "p_beaten", "losses"))
    ]
    return [
        figures(
            "Odds on a new seed, over the recent mix of any modes",
            f"""SELECT p_beats AS "racer wins", p_beaten AS "opponent wins", p_both_forfeit AS "both forfeit"
                FROM dashboard.match_cards WHERE {pair}""",
            {".*": PERCENT},
        ),
        rows(
            "Side by side",
            f"""SELECT side.*, note FROM dashboard.match_cards, LATERAL (VALUES {", ".join(sides)})
                side (racer, "chance to win", ranked, "time saved", "typical time", "over/under", "forfeit chance",
                      "wins when they met", "latest races") WHERE {pair}""",
            {"chance to win|time saved|forfeit chance": PERCENT, "typical time|over/under": CLOCK},
        ).height(5),
        rows(
            "When they met",
            f"""SELECT a.started_at AS date, race, a.status, a.seconds AS racer,
                       b.status AS "opponent's status", b.seconds AS opponent
                FROM dashboard.league_results a JOIN dashboard.league_results b USING (league, race)
                WHERE {OF_LEAGUE} AND a.racer_id = {picked("racer")} AND b.racer_id = {picked("opponent")}
                  AND a.counted AND b.counted ORDER BY 1 DESC""",
            {"racer|opponent": CLOCK},
        ),
    ]


def modes() -> list[Builder[Panel]]:
    return [
        rows(
            "Modes: an average racer's time on a new seed (par), and its 90% interval. Empty without modes",
            f"""SELECT {MODE} AS mode, race_count AS races, typical_seconds AS par, seconds_q05 AS low,
                       seconds_q95 AS high, informing_race_count AS "races that inform",
                       has_offsets AS "someone's offset is clear"
                FROM dashboard.modes WHERE {OF_LEAGUE} ORDER BY race_count DESC, 1""",
            {"par|low|high": CLOCK},
        ).height(7),
        rows(
            "Ranking in the chosen mode: skill is overall skill plus the racer's offset in it",
            f"""SELECT rank, name AS racer, {_IN_MODE}, overall_rank AS "overall rank" FROM dashboard.mode_leaderboard
                WHERE {OF_LEAGUE} AND {MODE_KEY} = ${{mode:sqlstring}} ORDER BY rank, 3 DESC""",
            _IN_MODE_STYLES,
        ).height(20),
    ]


def points() -> list[Builder[Panel]]:
    two_decimals = {"decimals": 2}
    return [
        rows(
            "Points: the mean or sum of each racer's counted scores. Empty unless the league has `points`",
            f"""SELECT rank, name AS racer, points, race_count AS races, counted_race_count AS counted,
                       forfeit_count AS forfeits FROM dashboard.points WHERE {OF_LEAGUE} ORDER BY position""",
            {"points": two_decimals},
        ).height(20),
        rows(
            "The latest 1,000 scores",
            f"""SELECT started_at, race, place, coalesce(name, 'Anonymous') AS racer, status, seconds AS result,
                       par_seconds AS par, score, counted
                FROM dashboard.race_points WHERE {OF_LEAGUE} ORDER BY started_at DESC, race, place LIMIT 1000""",
            {"result|par": CLOCK, "score": two_decimals},
        ).height(14),
    ]


def seeds() -> list[Builder[Panel]]:
    styles = {"time added": BAR, "low|high": PERCENT, "par|winning time": CLOCK}
    return [
        rows(
            "Versions: time added against the average seed, and an average racer's time (par)",
            f"""SELECT coalesce(version, 'none') AS version, race_count AS races, {_DIFFICULTY}, typical_seconds AS par
                FROM dashboard.version_difficulties WHERE {OF_LEAGUE} ORDER BY version_order DESC""",
            styles,
        ),
        over_time(
            "Each race's seed",
            f"SELECT started_at AS time, {_DIFFICULTY} FROM dashboard.race_difficulties WHERE {OF_LEAGUE} ORDER BY 1",
        ),
        rows(
            "Races",
            f"""SELECT started_at AS date, race, version, mode, {_DIFFICULTY}, entry_count AS racers,
                       forfeit_count AS forfeits, best_seconds AS "winning time"
                FROM dashboard.race_summaries JOIN dashboard.race_selection USING (league, race)
                WHERE {OF_LEAGUE} ORDER BY 1 DESC""",
            styles,
        ).height(14),
    ]

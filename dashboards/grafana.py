"""Writes dashboards/json, which Grafana loads."""

from pathlib import Path

from grafana_foundation_sdk.builders.dashboard import Dashboard, DashboardLink
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import DashboardLinkType, Panel

from dashboards import for_organisers, for_racers
from dashboards.panels import MODE, MODE_KEY, OF_LEAGUE, RACER_KEY, picker

FOLDER = Path(__file__).with_name("json")
_LEAGUES = "SELECT league FROM dashboard.leagues ORDER BY league <> 'main', league"
_RACERS = f"""
    SELECT {RACER_KEY} AS __value, name || coalesce('#' || discriminator, '') AS __text
    FROM dashboard.leaderboard WHERE {OF_LEAGUE}"""
_PICKERS = {
    "mode": f"""
        SELECT {MODE_KEY} AS __value, {MODE} AS __text FROM dashboard.modes WHERE {OF_LEAGUE} AND race_count > 0
          AND has_offsets IS NOT NULL
        ORDER BY race_count DESC, mode""",
    "racer": f"{_RACERS} ORDER BY rank, skill_rank",
    "opponent": f"{_RACERS} AND {RACER_KEY} <> ${{racer:sqlstring}} ORDER BY rank, skill_rank",
}


def files() -> dict[str, str]:
    boards = {
        "leaderboard": _board("Leaderboard", for_racers.leaderboard()),
        "racer": _board("Racer", for_racers.racer(), "racer"),
        "match": _board("Match card", for_racers.match(), "racer", "opponent"),
        "modes": _board("Modes", for_racers.modes(), "mode"),
        "points": _board("Points", for_racers.points()),
        "seeds": _board("Seeds and versions", for_racers.seeds()),
        "scorecard": _board("Forecast scorecard", for_organisers.scorecard()),
        "health": _board("Model and service health", for_organisers.health()).time("now-30d", "now"),
    }
    encoder = JSONEncoder(sort_keys=True, indent=1)
    return {
        f"{name}.json": encoder.encode(each.uid(f"seedrank-{name}").build()) + "\n" for name, each in boards.items()
    }


def _board(title: str, panels: list[Builder[Panel]], *pickers: str) -> Dashboard:
    others = DashboardLink("seedrank").type(DashboardLinkType.DASHBOARDS).tags(["seedrank"]).include_vars(True)
    board = Dashboard(title).tags(["seedrank"]).link(others).timezone("utc").time("now-2y", "now").refresh("5m")
    board.with_variable(picker("league", _LEAGUES))
    for name in pickers:
        board.with_variable(picker(name, _PICKERS[name]))
    for number, panel in enumerate(panels, start=1):
        panel.build().id_val = number
        board.with_panel(panel)
    return board


if __name__ == "__main__":
    for name, content in files().items():
        (FOLDER / name).write_text(content, encoding="utf-8")

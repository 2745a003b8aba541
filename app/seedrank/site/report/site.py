"""Renders every file of the report."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from seedrank.core import explaining, text
from seedrank.core.likeness import PLAIN_LETTERS
from seedrank.events.wording import event_format
from seedrank.public import addresses
from seedrank.site.report import analysis_charts, charts, data, matches, verdicts
from seedrank.site.report.events import event_pages, events_by_racer
from seedrank.site.report.league import LeagueReport, grouped

# Each league's pages, as its menu lists them.
MENU = {
    "index": "Leaderboard",
    "match": "Match",
    "races": "Races",
    "seeds": "Seeds",
    "forecasts": "Forecasts",
    "model": "Model",
    "analyses": "Analyses",
    "data": "Data",
    "guide": "Guide",
}


def menu(league: LeagueReport) -> dict[str, str]:
    optional = {"points": league.points_rule, "events": league.rows["events"]}
    return {"index": MENU["index"], **{page: page.capitalize() for page, shown in optional.items() if shown}, **MENU}


def site_files(
    leagues: Sequence[LeagueReport], written_at: datetime, *, simulated: bool = False
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file. The first league's leaderboard is also the front page."""
    yield from _assets(resources.files(__package__) / "assets", "assets")
    yield "leagues.json", data.league_list(leagues)
    for league in leagues:
        home = addresses.league_folder(league.name)
        shared = {"league": league, "leagues": leagues, "written_at": written_at, "simulated": simulated}
        for name, template, values in _pages(league):
            up = "../" * name.count("/")
            yield home + name, _render(template, root=f"{up}../../", home=up, **shared, **values)
        for name, content in (*matches.match_files(league), *data.data_files(league), _more_racers(league)):
            yield home + name, content
        if league is leagues[0]:
            yield "index.html", _render("index", root="", home=home, **shared)


def _pages(league: LeagueReport) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for page in menu(league):
        yield f"{page}.html", page, {}
    entered = events_by_racer(events := event_pages(league))
    for event in events:
        yield addresses.event_page(event.about["event"]), "event", {"event": event}
    for mode in league.modes.values():
        yield addresses.mode_page(mode["mode"]), "mode", {"mode": mode}
    for racer_id, racer in league.racers.items():
        yield addresses.racer_page(racer_id), "racer", {"racer": racer, "entered": entered[racer_id]}
    for racer_id, racer in league.unrated.items():
        yield addresses.racer_page(racer_id), "unrated", {"racer": racer, "entered": entered[racer_id]}
    for name, race in league.races.items():
        yield addresses.race_page(name), "race", {"race": race}


def _more_racers(league: LeagueReport) -> tuple[str, bytes]:
    """Return the script with the unranked racers, who can far outnumber the ranked and so load on request."""
    rows = _render("board_rows", league=league, home="", racers=league.later_racers).decode()
    racers = [
        [text.printable(racer["label"]), addresses.racer_page(racer_id), racer["why"]]
        for racer_id, racer in league.unrated.items()
    ]
    return "more-racers.js", f"addRacers({json.dumps(rows)},{json.dumps(racers)})".encode()


def _render(template: str, **values: Any) -> bytes:
    return template_environment().get_template(f"{template}.html").render(page=template, **values).encode()


def _assets(folder: Traversable, name: str) -> Iterator[tuple[str, bytes]]:
    for each in folder.iterdir():
        if each.is_dir():
            yield from _assets(each, f"{name}/{each.name}")
        else:
            yield f"{name}/{each.name}", each.read_bytes()


@cache
def template_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("seedrank.site.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_without_controls,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["printable"] = text.printable
    environment.globals.update(
        menu=menu,
        PLAIN_LETTERS=PLAIN_LETTERS,
        text=text,
        addresses=addresses,
        charts=charts,
        analysis_charts=analysis_charts,
        grouped=grouped,
        explaining=explaining,
        event_format=event_format,
        matches=matches,
        verdicts=verdicts,
    )
    return environment


def _without_controls(value: object) -> object:
    """Disarm direction overrides, which survive escaping and let a name turn the rest of its line around."""
    return text.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value

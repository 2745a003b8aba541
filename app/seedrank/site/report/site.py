"""Renders every file of the report."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from seedrank.core import explaining, text
from seedrank.core.likeness import PLAIN_LETTERS
from seedrank.events.wording import event_format
from seedrank.public import addresses
from seedrank.site.report import analysis_charts, charts, data, frames, matches, verdicts
from seedrank.site.report.events import event_pages, events_by_racer
from seedrank.site.report.frames import Content, Menu
from seedrank.site.report.league import LeagueReport, grouped

_ANALYSED = (
    "event_standings",
    "event_odds",
    "event_games",
    "event_pairings",
    "gauntlet_survival",
    "audits",
    "career_fits",
)


def menu(league: LeagueReport, *, has_rooms: bool) -> Menu:
    """Return a league's menu. A page that is empty is still written, since links may lead to it."""
    rows = league.rows
    filled = {
        "points": rows["points"],
        "events": rows["events"],
        "match": len(league.pairs) > 1,
        "live": has_rooms,
        "analyses": any(rows[name] for name in _ANALYSED),
        "forecasts": rows["scorecard"] or rows["backtest_scores"],
    }
    return Menu(league.name, [page for page in (*frames.LEADING, *frames.FURTHER) if filled.get(page, True)])


def site_files(
    leagues: Sequence[LeagueReport], written_at: datetime, *, simulated: bool = False, for_website: bool = False
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file."""
    yield from _assets(resources.files(__package__) / "assets", "assets")
    yield "leagues.json", data.league_list(leagues)
    has_rooms = any(league.about["category"] for league in leagues)
    menus = [menu(league, has_rooms=has_rooms) for league in leagues]
    if for_website:
        yield frames.MENUS_FILE, json.dumps(menus).encode()
    for league in leagues:
        home = addresses.league_folder(league.name)
        for name, content in (*matches.match_files(league), *data.data_files(league), _more_racers(league)):
            yield home + name, content
    for name, page in _contents(leagues, written_at=written_at, simulated=simulated):
        yield name, framed(page, menus)
        if for_website:
            yield frames.CONTENTS_FOLDER + name + ".json", json.dumps(page).encode()


def content_of(template: Template, of_league: str | None, root: str, **values: Any) -> Content:
    """Render the parts of a page, which its base template sets."""
    name = str(template.name).removesuffix(".html")
    parts = template.make_module({"page": name, "root": root, **values})
    return Content(name, of_league, root, *(str(getattr(parts, f"page_{part}")) for part in Content._fields[3:]))


def framed(content: Content, menus: Sequence[Menu], *, is_served: bool = False, notice: str | None = None) -> bytes:
    header = frames.header(content, menus, is_served=is_served)
    return _template("frame").render(content=content, header=header, is_served=is_served, notice=notice).encode()


def _contents(leagues: Sequence[LeagueReport], **shared: Any) -> Iterator[tuple[str, Content]]:
    """Yield each page by its file's name. The first league's leaderboard is also the front page."""
    for league in leagues:
        home, own = addresses.league_folder(league.name), {"league": league, **shared}
        for name, template, values in _pages(league):
            up = "../" * name.count("/")
            yield home + name, content_of(_template(template), league.name, f"{up}../../", home=up, **own, **values)
        if league is leagues[0]:
            yield "index.html", content_of(_template("index"), league.name, "", home=home, **own)


def _pages(league: LeagueReport) -> Iterator[tuple[str, str, dict[str, Any]]]:
    exists = {"points": league.points_rule, "events": league.rows["events"]}
    for page in (*frames.LEADING, *frames.FURTHER):
        if exists.get(page, page not in frames.OF_A_SERVICE):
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
    rows = _template("board_rows").render(league=league, home="", racers=league.later_racers)
    racers = [
        [text.printable(racer["label"]), addresses.racer_page(racer_id), racer["why"]]
        for racer_id, racer in league.unrated.items()
    ]
    return "more-racers.js", f"addRacers({json.dumps(rows)},{json.dumps(racers)})".encode()


def _template(name: str) -> Template:
    return template_environment().get_template(f"{name}.html")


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
        page_label=frames.label,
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

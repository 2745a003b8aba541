"""Serves the match page, which takes any field and any mode. It stands at the address of the report's own."""

from dataclasses import replace
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from seedrank.core import text
from seedrank.core.errors import FitError, InputError
from seedrank.core.records import Row, fold
from seedrank.leagues.context import PublicReader
from seedrank.live.records import chances_of
from seedrank.public import addresses
from seedrank.public import jobs as website
from seedrank.public.jobs import RatedLeague
from seedrank.ratings.jobs.predicting import LARGEST_FIELD, Question, predict
from seedrank.site.report import matches
from seedrank.site.web import odds
from seedrank.site.web.odds import Name
from seedrank.site.web.pages import rated_leagues
from seedrank.site.web.reads import reads_of
from seedrank.site.web.refusals import RefusedError, refusal_for
from seedrank.site.web.replies import Page, page
from seedrank.site.web.report_files import report_file

router = APIRouter(include_in_schema=False)


@router.get("/match")
async def default_match(request: Request, league: Name = "") -> Response:
    if not (names := [each.name for each in await rated_leagues(request)]):
        raise RefusedError(503, "No league has a fit yet.")
    path = f"/{addresses.league_folder(league if league in names else names[0])}match.html"
    return RedirectResponse(request.url.remove_query_params("league").replace(scheme="", netloc="", path=path))


@router.get("/leagues/{folder}/match.html")
async def match(
    request: Request,
    folder: str,
    racer: Annotated[list[Name] | None, Query(max_length=LARGEST_FIELD + 1)] = None,
    allow_new: bool = False,
    mode: Name = "",
) -> Response:
    """Forecast the racers that the address names, or else the best two."""
    try:
        by_folder = {addresses.league_folder(each.name): each for each in await rated_leagues(request)}
    except RefusedError:
        if racer is not None or mode:
            raise
        # The report's stored matches need no database.
        return await report_file(request, f"leagues/{folder}/match.html")
    if not (league := by_folder.get(f"leagues/{folder}/")):
        raise RefusedError(404, "No league with a fit has this address.")
    names = tuple(league.racers[:2]) if racer is None else odds.typed(racer)
    reader, question = reads_of(request).reader, Question(names, allow_new, mode=mode or None)
    key = ("field", league.name)
    return (await odds.forecast(request, key, question, lambda: _page(reader, league, question))).to(request)


def _page(reader: PublicReader, league: RatedLeague, question: Question) -> Page:
    forecast, status, fault = None, 200, None
    try:
        forecast = predict(reader, question, league.name) if question.names else None
    except (InputError, FitError) as error:
        refusal = refusal_for(error)
        status, fault = refusal.status, str(refusal).replace("add allow_new=true", "tick the box")
    starters = forecast["racers"] if forecast else []
    names = [league.labels.get(each["racer_id"], each["name"]) for each in starters] or list(question.names)
    # The menu must hold the mode that was asked for, even one that it would not offer.
    asked = forecast["mode"] if forecast else question.mode
    mode = (
        asked
        if asked in league.modes
        else next((each for each in league.modes if fold(each) == fold(asked or "")), asked)
    )
    query = {"racer": names, "mode": mode, "allow_new": question.allow_new and "true"}
    shown = page(
        "field",
        league=league,
        choices=[matches.choice(row) for row in league.board.values()],
        names=names,
        allow_new=question.allow_new,
        mode=mode or "",
        modes=list(filter(None, dict.fromkeys((*league.modes, mode)))),
        query=urlencode({name: value for name, value in query.items() if value}, doseq=True),
        forecast=forecast,
        chances=chances_of(forecast, names, range(len(names))) if forecast else (),
        sides=_sides(reader, league, starters, names) if len(starters) == 2 else None,
        fault=fault,
    )
    return replace(shown, status=status)


def _sides(reader: PublicReader, league: RatedLeague, starters: list[Row], names: list[str]) -> list[Row]:
    """Word the figures of two racers side by side, as the report does for its stored matches."""
    records = website.head_to_head(reader, league.name, [each["racer_id"] for each in starters])
    sides = []
    for starter, name, (wins, form) in zip(starters, names, records, strict=True):
        rated = league.board.get(starter["racer_id"])
        low, high = starter["seconds_q05"], starter["seconds_q95"]
        side = {
            "name": name,
            "page": rated and addresses.racer_page(starter["racer_id"]),
            "standing": matches.standing(rated) if rated else "newcomer" if starter["newcomer"] else "not rated",
            "skill": rated and text.time_saved(rated["skill"]),
            "finish_rate": rated and text.finish_rate(rated),
            "p_win": starter["p_win"],
            "p_forfeit": text.chance(starter["p_forfeit"]),
            "typical_seconds": text.duration(starter["seconds_q50"]),
            "line_seconds": text.duration(starter["line_seconds"]),
            "range": low and f"{text.duration(low)} to {text.duration(high)}",
            "wins": wins is not None and str(wins),
            "form": form,
        }
        sides.append(side)
    return sides

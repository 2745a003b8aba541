"""Works out what an overlay shows. Rooms, events and fits are all read as they stood at one moment."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial

from fastapi import Request

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.core.errors import FitError, InputError
from seedrank.core.series import Score
from seedrank.leagues.names import Directory
from seedrank.live.jobs.leagues import StreamedLeague, series_odds, streamed_league
from seedrank.live.matches import NOBODY_SHOWN, Match, Side, Standing, chance_during_game, sides_of
from seedrank.live.on_air import room_on_air
from seedrank.live.records import UNNAMED, Attendance, Chance, Frame, Roster
from seedrank.ratings.jobs.predicting import Question, predict
from seedrank.site.web import odds, wording
from seedrank.site.web.overlay_options import LeagueOptions
from seedrank.site.web.panel import Panel, Series
from seedrank.site.web.reads import T, reads_of
from seedrank.site.web.refusals import RefusedError, refusal_for


class Stream:
    """One request of an overlay, whose stream is showing the moment `at`."""

    def __init__(self, request: Request, at: datetime) -> None:
        self._request, self._reads, self._at = request, reads_of(request), at

    async def room(self, name: str, events: Sequence[Standing] | None = None) -> Panel:
        """Show a room, with its series if it is a match of one of some events, or else of any."""
        category, _, slug = name.partition("/")
        watched = await odds.watch(self._reads, category, slug, self._at)
        frame, name, series = watched.frame, watched.room.name, None
        if frame.state == "in_progress" and frame.started_at:
            heading = text.duration(max(0, (self._at - frame.started_at).total_seconds()) // 1)
        else:
            heading = wording.state(frame.state)
        if len(sides := _sides(frame.chances)) == 2:
            events = events or await self._events_of(category.lower())
            found = (event.match_in(name, sides, frame.started_at or self._at) for event in events)
            if match := next(filter(None, found), None):
                series = await self._series_in_room(match, name, frame)
        return Panel(heading, frame.chances, frame.mode, frame.refusal, watched.is_stale(self._at), series)

    async def of_league(self, name: str, options: LeagueOptions) -> Panel:
        """Show a fixed card, or else the room of the racers or the event that is followed, and between rooms a card."""
        league, mode = await self._league(name), options.mode or None
        if options.racer:
            card = await self._card(league, Question(tuple(options.racer), options.allow_new, mode=mode))
            return await self._with_series(card, await self._match_between(league, _sides(card.chances)))
        events = league.events_at(self._at, options.event) if options.event else None
        rooms = await odds.attendance(self._reads, league.category)
        racers = await self._followed(league, options, rooms)
        ids = {racer.racer_id or "" for racer in racers}

        def is_wanted(room: str, roster: Roster, events: Sequence[Standing] | None = events) -> bool:
            started_at = roster.started_at or self._at
            return ids <= roster.ids and not (events and not events[0].match_in(room, sides_of(roster), started_at))

        # A room is watched from now on, so that its past is there when the stream comes to it.
        at_present = events and league.events_at(now(), options.event)
        for room, attendance in rooms.items():
            if (latest := attendance.rosters[-1]).state != "finished" and is_wanted(room, latest, at_present):
                self._reads.link.watch(room)
        if on_air := room_on_air(rooms, is_wanted, self._at, ids):
            return await self.room(on_air, events)
        match = events[0].match_to_come(racers) if events else await self._match_between(league, racers)
        if len(field := match.sides if match and events else racers) < 2:
            return Panel()
        names = tuple(
            each.racer_id if each.racer_id and league.racers.matches(each.racer_id) else each.name for each in field
        )
        of_match = match.next_mode if match and match.league == league.name else None
        return await self._with_series(await self._card(league, Question(names, True, mode=mode or of_match)), match)

    async def _followed(
        self, league: StreamedLeague, options: LeagueOptions, rooms: Mapping[str, Attendance]
    ) -> list[Side]:
        """Find the racers to follow. Someone in their first race is known only to its room."""
        present = cache(lambda: Directory({racer for room in rooms.values() for racer in room.everyone}))
        sides: list[Side] = []
        for name in options.follow:
            racer = league.racers.find(name) or present().find(name)
            if not (racer or options.allow_new):
                job = partial(league.racers.require, name, "To wait for a newcomer, add --allow-new.")
                racer = await self._answer(("unknown racer", league.name, name), job)
            if (side := Side(racer.id, racer.name) if racer else Side(None, name.strip())) in sides:
                raise RefusedError(400, f"{side.name} is named twice.")
            sides.append(side)
        return sides

    async def _card(self, league: StreamedLeague, question: Question) -> Panel:
        """Forecast named racers from the fit of the moment, since a later one may know the result."""

        def job() -> Panel:
            answer = predict(self._reads.reader, question, league.name, self._at)
            is_mix = answer["models_modes"] and answer["mode"] is None
            return Panel("forecast", odds.chances(answer), "The recent mix of modes" if is_mix else answer["mode"])

        key = ("card", league.name, league.fit_time_at(self._at), question)
        return await self._answer(key, job, odds.cost_of(question))

    async def _match_between(self, league: StreamedLeague, racers: Sequence[Side]) -> Match | None:
        if len(racers) != 2:
            return None
        events = league.events_at(self._at) + (await self._events_of(league.category) if league.category else [])
        return next(filter(None, (event.match_to_come(racers) for event in events)), None)

    async def _with_series(self, card: Panel, match: Match | None) -> Panel:
        if not (match and (places := match.places_among(_sides(card.chances)))):
            return card
        score, names = (match.row.wins, match.row.losses), [card.chances[place].label for place in places]
        return replace(card, series=Series(match, names, score, (await self._series_odds(match)).get(score)))

    async def _series_in_room(self, match: Match, room: str, frame: Frame) -> Series:
        """Return a series as its room shows it, so that the score moves with the first finish and never before."""
        one, other = (frame.chances[place] for place in match.places_among(_sides(frame.chances)) or ())
        times = [each.seconds_q50 or 0 if each.status == "done" else math.inf for each in (one, other)]
        is_decided = min(times) < math.inf
        decided_at = frame.started_at + timedelta(seconds=min(times)) if frame.started_at and is_decided else self._at
        wins, losses = before = match.score_without(room, decided_at)
        score = wins + (times[0] < times[1]), losses + (times[1] < times[0])
        p_win = (chances := await self._series_odds(match)).get(score)
        if chances and frame.state == "in_progress" and not is_decided:
            p_win = chance_during_game(chances, before, one.p_win, other.p_win)
        return Series(match, (one.label, other.label), score, p_win)

    async def _series_odds(self, match: Match) -> Mapping[Score, float]:
        """Return no odds where they would be one game's, or where a racer is hidden or the league has none to give."""
        if match.best_of == 1 or NOBODY_SHOWN in match.sides:
            return {}
        fit_time = (await self._league(match.league)).fit_time_at(self._at)
        key = ("series", match.league, fit_time, match.sides, match.best_of, match.modes)
        # It counts against no limit, since a visitor cannot make up matches.
        answer = await self._outcome(key, partial(series_odds, self._reads.reader, match, self._at), 0)
        return {} if isinstance(answer, RefusedError) else answer

    async def _events_of(self, category: str) -> list[Standing]:
        served = (self._reads.link.state and self._reads.link.state.leagues) or ()
        leagues = [await self._league_or_refusal(name) for name in served]
        own = (each for each in leagues if isinstance(each, StreamedLeague) and each.category == category)
        return [event for league in own for event in league.events_at(self._at)]

    async def _league(self, name: str) -> StreamedLeague:
        return _unless_refused(await self._league_or_refusal(name))

    async def _league_or_refusal(self, name: str) -> StreamedLeague | RefusedError:
        job = partial(streamed_league, self._reads.reader, name)
        return await self._reads.current(self._request, ("streamed league", name), lambda: _or_refusal(job))

    async def _answer(self, key: Hashable, job: Callable[[], T], cost: int = 1) -> T:
        return _unless_refused(await self._outcome(key, job, cost))

    async def _outcome(self, key: Hashable, job: Callable[[], T], cost: int) -> T | RefusedError:
        """Return what a job gives, which outlasts a sync. `key` must name all else that it rests on, as a fit."""
        key = (await self._reads.checksums()).withheld, key
        return await self._reads.cached_in_turn(self._request, key, lambda: _or_refusal(job), cost)


def _sides(chances: Sequence[Chance]) -> list[Side]:
    return [NOBODY_SHOWN if each.label == UNNAMED else Side(each.racer_id, each.label) for each in chances]


def _or_refusal(job: Callable[[], T]) -> T | RefusedError:
    """Make a refusal an answer that is cached, since a mistyped overlay would else use up its neighbours' limit."""
    try:
        return job()
    except (InputError, FitError) as error:
        return refusal_for(error)


def _unless_refused(answer: T | RefusedError) -> T:
    if isinstance(answer, RefusedError):
        raise RefusedError(answer.status, str(answer), answer.close)
    return answer

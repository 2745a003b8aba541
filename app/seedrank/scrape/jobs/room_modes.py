"""Matches rooms against leagues' `modes` and `info` while their info text is at hand.

The text can name racers, so it is never stored. What was found is kept apart from the races, because an edited
race is replaced whole.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.digests import digest
from seedrank.core.records import Race
from seedrank.db.queries import mode_boards
from seedrank.leagues.context import stored_leagues
from seedrank.leagues.league import League
from seedrank.leagues.modes import BY_GOAL, mode_of, text_rules
from seedrank.leagues.patterns import is_found
from seedrank.leagues.queries import leagues, picks

_NO_MODES, _PART_WAY = digest(()), ""


@dataclass(frozen=True)
class ModeRules:
    """The rules of a category's leagues as a crawl began. `edited` names the leagues that need a full crawl."""

    rules: Mapping[str, League]
    edited: Sequence[str]

    @classmethod
    def for_crawl(cls, connection: Connection, category: str) -> "ModeRules":
        stored = stored_leagues(connection).values()
        rules = {each.name: each for each in stored if each.category == category}
        crawled = mode_boards.crawled_with(connection)
        edited = [name for name, rule in rules.items() if crawled.get(name, _NO_MODES) != _patterns_digest(rule)]
        # If the crawl is stopped, its rooms are matched in two ways, even should the edit be taken back.
        for name in edited:
            mode_boards.save_crawled_with(connection, name, _PART_WAY)
        return cls(rules, edited)

    def match(self, connection: Connection, found: Sequence[Race], info: Mapping[str, str]) -> None:
        """Store the modes of those races whose text is given, and which leagues' `info` each matches."""
        rooms = [(race, info[race.name]) for race in found if race.name in info]
        reading = [each for each in self.rules.values() if each.info or text_rules(each.modes) not in ((), BY_GOAL)]
        known = leagues.load_leagues(connection) if reading else {}
        for league in (each for each in reading if each.name in known):
            rule = () if league.modes == BY_GOAL else league.modes
            modes = {race.name: mode_of(rule, race.goal or "", text, custom_goal=False) for race, text in rooms}
            matches = {race.name: is_found(league.info, text) for race, text in rooms}
            has_new_modes = mode_boards.save_modes(connection, league.name, modes)
            if picks.save_matches(connection, league.name, matches) or has_new_modes:
                leagues.mark_stale(connection, league=league.name)

    def note_all_matched(self, connection: Connection) -> None:
        for league in leagues.load_leagues(connection).keys() & self.edited:
            mode_boards.save_crawled_with(connection, league, _patterns_digest(self.rules[league]))


def _patterns_digest(league: League) -> str:
    modes = text_rules(league.modes)
    return digest({"modes": modes, "info": league.info} if league.info else modes)

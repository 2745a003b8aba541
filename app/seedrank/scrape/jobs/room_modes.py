"""Matches rooms against leagues' `modes` while their info text is at hand.

The text can name racers, so it is never stored. The modes are kept apart from the races, because an edited race is
replaced whole.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from seedrank.core.digests import digest
from seedrank.core.records import Race
from seedrank.db.queries import mode_boards
from seedrank.leagues.context import stored_leagues
from seedrank.leagues.modes import BY_GOAL, ModeRule, mode_of, text_rules
from seedrank.leagues.queries import leagues

_NO_MODES, _PART_WAY = digest(()), ""


@dataclass(frozen=True)
class ModeRules:
    """The mode rules of a category's leagues as a crawl began. `edited` names the leagues that need a full crawl."""

    rules: Mapping[str, ModeRule]
    edited: Sequence[str]

    @classmethod
    def for_crawl(cls, connection: Connection, category: str) -> "ModeRules":
        stored = stored_leagues(connection).values()
        rules = {each.name: text_rules(each.modes) for each in stored if each.category == category}
        crawled = mode_boards.crawled_with(connection)
        edited = [name for name, rule in rules.items() if crawled.get(name, _NO_MODES) != digest(rule)]
        # If the crawl is stopped, its rooms are matched in two ways, even should the edit be taken back.
        for name in edited:
            mode_boards.save_crawled_with(connection, name, _PART_WAY)
        return cls(rules, edited)

    def match(self, connection: Connection, found: Sequence[Race], info: Mapping[str, str]) -> None:
        """Store the modes of those races whose text is given."""
        known = leagues.load_leagues(connection) if any(self.rules.values()) else {}
        for league, rule in self.rules.items():
            if rule and rule != BY_GOAL and league in known:
                matched = {
                    race.name: mode_of(rule, race.goal or "", info[race.name], custom_goal=race.custom_goal)
                    for race in found
                    if race.name in info
                }
                if mode_boards.save_modes(connection, league, matched):
                    leagues.mark_stale(connection, league=league)

    def note_all_matched(self, connection: Connection) -> None:
        for league in leagues.load_leagues(connection).keys() & self.edited:
            mode_boards.save_crawled_with(connection, league, digest(self.rules[league]))

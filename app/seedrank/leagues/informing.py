"""Decides which rooms inform skills although they do not count, and gives them modes of their own."""

from collections.abc import Mapping, Set

from seedrank.core.records import HEADLINE, MAP_RANDO_CATEGORY, Race, Seed, fold
from seedrank.leagues.league import League
from seedrank.leagues.rules import objections, seed_of

UNKNOWN_SEED = "Unknown seed"
_ABOUT_THE_SEED = {
    "no_seed",
    "several_seeds",
    "seed_unread",
    "other_skill",
    "other_progression",
    "other_preset",
    "other_setting",
}
_ABOUT_THE_GOAL = {"other_goal", "custom_goal"}


def informs(league: League, rule: League, race: Race, seeds: Mapping[str, Seed], unreadable: Set[str]) -> bool:
    """Say whether a room that `rule` leaves out informs the league. Before a season, the rule is that of its parent."""
    if not (race.category and league.learns_from_others):
        return False
    has_one_seed = race.category == MAP_RANDO_CATEGORY and len(race.seeds) == 1
    if has_one_seed and race.seeds[0] not in seeds and race.seeds[0] not in unreadable:
        # Its page is still being fetched, and may yet make it count.
        return False
    forgiven = _ABOUT_THE_SEED | _ABOUT_THE_GOAL if _further_goal(league, race) else _ABOUT_THE_SEED
    return all(reason.code in forgiven for reason in objections(rule, race, seeds))


def informing_mode(league: League, race: Race, seeds: Mapping[str, Seed], own_modes: Set[str]) -> str:
    """Return the mode of a race that informs. It is never one of `own_modes`, those of the league's own races."""
    if race.mode and race.mode not in own_modes:
        return race.mode
    if not (seed := seed_of(race, seeds)):
        kind = _further_goal(league, race) or UNKNOWN_SEED
    elif (kind := seed.settings.get((HEADLINE, "Settings preset"), "Custom")) == "Custom":
        kind = " ".join(seed.settings[HEADLINE, label] for label in ("Skill assumption", "Item progression"))
    mode = f"{race.mode}, {kind}" if race.mode else kind
    return f"{mode}, not counted" if mode in own_modes else mode


def _further_goal(league: League, race: Race) -> str | None:
    """Return the race's goal as `learn_from` spells it, since a custom goal's own text is never shown."""
    further = () if isinstance(league.learn_from, str) else league.learn_from
    return next((goal for goal in further if fold(goal) == fold(race.goal or "")), None)

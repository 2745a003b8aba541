"""Decides which rooms inform skills although they do not count, and gives them modes of their own."""

from collections.abc import Mapping, Set

from seedrank.core.records import HEADLINE, Race, Seed, fold
from seedrank.leagues.league import League
from seedrank.leagues.rules import is_of_goal, objections, other_map, seed_of, version_objections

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
_ABOUT_THE_GOAL = {"other_goal", "custom_goal", "not_picked"}


def informs(league: League, rule: League, race: Race, seeds: Mapping[str, Seed], version: str | None) -> bool:
    """Say whether a room that `rule` leaves out informs the league. Before a season, the rule is that of its parent.

    `version` is that of the room's seed, or else the one that was current at its time, if either is known.
    """
    if not (race.category and league.learns_from_others):
        return False
    if rule.has_version_rule and (not version or any(version_objections(rule, version))):
        return False
    forgiven = _ABOUT_THE_SEED | _ABOUT_THE_GOAL if further_goal(league, race) else _ABOUT_THE_SEED
    return all(reason.code in forgiven for reason in objections(rule, race, seeds))


def further_goal(league: League, race: Race) -> str | None:
    """Return the race's goal as `learn_from` spells it, since a custom goal's own text is never shown."""
    return next((goal for goal in league.further_goals if is_of_goal(league, race, goal)), None)


def informing_mode(league: League, race: Race, seeds: Mapping[str, Seed], own_modes: Set[str]) -> str:
    """Return the mode of a race that informs. It is never one of `own_modes`, those of the league's own races."""
    if race.mode and race.mode not in own_modes:
        return race.mode
    seed = seed_of(race, seeds)
    mode = _kind(seed) if seed else further_goal(league, race) or UNKNOWN_SEED
    if race.mode and not f"{fold(mode)} ".startswith(f"{fold(race.mode)} "):
        mode = f"{race.mode}, {mode}"
    while mode in own_modes:
        mode += ", not counted"
    return mode


def _kind(seed: Seed) -> str:
    if (preset := seed.settings.get((HEADLINE, "Settings preset")) or "Custom") != "Custom":
        return preset
    kind = " ".join(seed.settings[HEADLINE, label] for label in ("Skill assumption", "Item progression"))
    return f"{kind}, {layout} map" if (layout := other_map(seed)) else kind


def seed_in_mode(seed: str, mode: str) -> str:
    """Return the key of a seed in an informing mode, where a race of another mode has the seed's own name."""
    return f"{seed} ({mode})"

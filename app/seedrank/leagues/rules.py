"""Says why a race does not meet a league's rule."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from seedrank.core.digests import name_digest
from seedrank.core.records import HEADLINE, PROGRESSION_DETAILS, Race, Seed, fold, version_key
from seedrank.leagues.league import TRICKY_LIKE, League, either
from seedrank.leagues.modes import seed_rules
from seedrank.leagues.seed_rule import SeedRule

_SEASON = re.compile(r" (?:[-:] )?\(?(?:s|seasons? ?)\d+(?:\.\d+)?(?: ?[-\u2013] ?(?:s|season ?)?\d+)?\)?")
_FIRST_CUSTOM_SEASON_VERSION = 117
_MAP_LAYOUT, _OTHER_MAPS = "Map layout", ("Small", "Vanilla")
_TRICKY_FILLER = "ETank, ReserveTank, Super, PowerBomb, Charge, Ice, Wave, Spazer, Plasma, XRayScope"
# Tricky and the presets of seasons 2 to 5 share these detail rows. Lists of items may come in any order.
_TRICKY_DETAILS = {
    "Progression rate": ["Uniform"],
    "Item placement": ["Forced", "Local"],
    "Stop item placement early": ["No"],
    "Starting items": ["", "None"],
    "Late key item priority": ["Varia, Gravity"],
    "Filler items": [_TRICKY_FILLER],
}


@dataclass(frozen=True, slots=True)
class Reason:
    """A reason has a stable code and a sentence. `admitted_by` is the setting that would count such races."""

    code: str
    sentence: str
    admitted_by: str | None = None


SEED_PENDING = Reason("seed_unread", "Its seed's page has not been read yet.")
SEED_UNREADABLE = Reason("seed_unread", "Its seed's page could not be read.")
NOT_PICKED = Reason("not_picked", "It is not among the races that the league picks by name or by info text.")


def settings_read_by(league: League) -> list[str]:
    """Return the labels, beyond the headline rows, that this league's rule and modes look at."""
    rules = (league, *seed_rules(league.modes).values())
    return [*_TRICKY_DETAILS, *(_split_label(key)[1] for rule in rules for key in rule.settings)]


def objection(league: League, race: Race, seeds: Mapping[str, Seed]) -> Reason | None:
    """Return the first part of the rule that the race fails. Imported races skip the goal and seed rules."""
    return next(objections(league, race, seeds), None)


def names_of(race: str) -> tuple[str, str]:
    """Return a race's full name, and its short one: a room's slug, or an imported race's name in its file."""
    return race, race.split("/", 2 if race.startswith("import/") else 1)[-1]


def has_goal(league: League, race: Race) -> bool:
    return not league.goal or any(is_of_goal(league, race, wanted) for wanted in league.goal)


def is_of_goal(league: League, race: Race, wanted: str) -> bool:
    """Say whether the race has the wanted goal, or a season of it where the league takes those."""
    goal, wanted = fold(race.goal or ""), fold(wanted)
    is_season = league.goal_seasons and goal.startswith(wanted) and _SEASON.fullmatch(goal, len(wanted))
    return goal == wanted or bool(is_season)


def league_mode(league: League, race: Race, seeds: Mapping[str, Seed]) -> str | None:
    """Return the first of the league's modes that the room's text gave the race, or whose rows its seed has.

    An imported race keeps the mode that its file gave it.
    """
    if isinstance(league.modes, str) or (race.mode and not race.category) or not (seed := seed_of(race, seeds)):
        return race.mode
    for name, rule in league.modes:
        if not any(_settings_objections(rule, seed)) if isinstance(rule, SeedRule) else name == race.mode:
            return name
    return race.mode


def other_map(seed: Seed) -> str | None:
    """Return the seed's map layout if that makes it another game."""
    return layout if (layout := seed.settings.get((HEADLINE, _MAP_LAYOUT))) in _OTHER_MAPS else None


def seed_of(race: Race, seeds: Mapping[str, Seed]) -> Seed | None:
    return seeds.get(race.seeds[0]) if len(race.seeds) == 1 else None


def version_of(race: Race, seeds: Mapping[str, Seed]) -> str | None:
    seed = seed_of(race, seeds)
    return seed.version if seed else race.version


def objections(league: League, race: Race, seeds: Mapping[str, Seed]) -> Iterator[Reason]:
    """Yield each part of the rule that the race fails. One that the league names may have any goal and seed."""
    is_named = bool(league.races) and any(name_digest(name) in league.race_digests for name in names_of(race.name))
    if race.category:
        is_matched = bool(league.info) and league.name in race.picked_by
        is_passed_over = league.picks_races and not (is_named or is_matched)
    else:
        is_named = is_named or league.name in race.picked_by
        is_passed_over = bool(league.races) and not is_named
    goes_by_settings = not (is_named or is_passed_over)
    if race.category and goes_by_settings:
        yield from _goal_objections(league, race)
    if race.team_race:
        yield Reason("team_race", "It is a team race.")
    day = race.started_at.date()
    if league.since and day < league.since:
        yield Reason("before_start", f"It was raced before the league began on {league.since}.")
    if league.until and day > league.until:
        yield Reason("after_end", f"It was raced after the league ended on {league.until}.")
    if is_passed_over:
        yield NOT_PICKED
    if not goes_by_settings:
        return
    if race.category and (league.has_seed_rule or league.has_version_rule):
        yield from _seed_objections(league, race, seeds)
    version = version_of(race, seeds)
    if league.has_version_rule and (version or not league.category):
        yield from version_objections(league, version or "unknown")


def _goal_objections(league: League, race: Race) -> Iterator[Reason]:
    if not has_goal(league, race):
        # A custom goal is anyone's free text, and can name a hidden racer, so no reason quotes it.
        goal, admitted_by = ("a custom one", None) if race.custom_goal else (race.goal, _setting("goal", race.goal))
        yield Reason("other_goal", f"Its goal is {goal}, not {either(league.goal)}.", admitted_by)
    # A league that goes by info text alone takes a room whatever its goal.
    if race.custom_goal and not (league.custom_goals or (league.info and not league.goal)):
        yield Reason("custom_goal", "Its goal is a custom one, not one of the category's.", "custom_goals = true")


def _seed_objections(league: League, race: Race, seeds: Mapping[str, Seed]) -> Iterator[Reason]:
    seed = seed_of(race, seeds)
    if not race.seeds:
        yield Reason("no_seed", "Its room links no seed.")
    elif len(race.seeds) > 1:
        yield Reason("several_seeds", f"Its room links {len(race.seeds)} different seeds.")
    elif not seed:
        yield SEED_PENDING
    else:
        yield from _settings_objections(league, seed)


def _settings_objections(rule: SeedRule, seed: Seed) -> Iterator[Reason]:
    tricky_like = _is_among(TRICKY_LIKE, rule.progression)
    admits_any = tricky_like and (_is_tricky(seed) or _is_built_on_tricky(seed))
    rows = [
        ("other_skill", "skill", "Skill assumption", rule.skill),
        ("other_progression", "progression", "Item progression", () if admits_any else rule.progression),
        ("other_preset", "settings_preset", "Settings preset", rule.settings_preset),
        *(("other_setting", f"settings.{json.dumps(key)}", key, wanted) for key, wanted in rule.settings.items()),
    ]
    preset = seed.settings.get((HEADLINE, "Settings preset"), "Custom")
    for code, setting, key, wanted in rows:
        value = _row(seed, key)
        if wanted and (value is None or not _is_among(value, wanted)):
            sentence = (
                f"Its seed's {key} is {'not stated' if value is None else value or 'empty'}, not {either(wanted)}"
            )
            sentence += "." if preset in ("Custom", value) else f" (preset {preset})."
            yield Reason(code, sentence, None if value is None else _setting(setting, value))
    # A rule that admits any Custom progression, or that names map layouts itself, has decided already.
    by_details = admits_any and not _is_tricky(seed) and not _is_among("Custom", rule.progression)
    names_layouts = _is_among(_MAP_LAYOUT, tuple(_split_label(key)[1] for key in rule.settings))
    if by_details and not names_layouts and (layout := other_map(seed)):
        sentence = f"Its seed's {_MAP_LAYOUT} is {layout}, which {TRICKY_LIKE} leaves out."
        yield Reason("other_setting", sentence, _setting(f"settings.{json.dumps(_MAP_LAYOUT)}", layout))


def version_objections(league: League, version: str) -> Iterator[Reason]:
    key, sentence = version_key(version), f"Its version, {version}, is outside the league's."
    if league.versions and not _is_among(version, league.versions):
        yield Reason("other_version", sentence, _setting("versions", version))
    if league.min_version and key < version_key(league.min_version):
        yield Reason("other_version", sentence, _setting("min_version", version))
    if league.max_version and key > version_key(league.max_version):
        yield Reason("other_version", sentence, _setting("max_version", version))


def _is_tricky(seed: Seed) -> bool:
    """Say whether the seed is Tricky or a community preset. From season 3 on, those show a Custom progression."""
    preset = seed.settings.get((HEADLINE, "Settings preset"), "")
    return seed.settings.get((HEADLINE, "Item progression")) == "Tricky" or preset.startswith("Community Race Season")


def _is_built_on_tricky(seed: Seed) -> bool:
    """Say whether the seed has a community preset's details, as it does if a change of one setting lost the name."""
    return (
        version_key(seed.version)[0] >= (_FIRST_CUSTOM_SEASON_VERSION,)
        and seed.settings.get((HEADLINE, "Item progression")) == "Custom"
        and seed.settings.get((HEADLINE, "Objectives")) == "Bosses"
        and all(_has_detail(seed, label, allowed) for label, allowed in _TRICKY_DETAILS.items())
    )


def _has_detail(seed: Seed, label: str, allowed: list[str]) -> bool:
    value = seed.settings.get((PROGRESSION_DETAILS, label))
    return value is not None and any(set(value.split(", ")) == set(each.split(", ")) for each in allowed)


def _row(seed: Seed, key: str) -> str | None:
    """Return a setting's value. `Label` prefers a headline row to a detail row, and `Section: Label` names one."""
    if (value := seed.settings.get((HEADLINE, key))) is not None:
        return value
    section, label = map(fold, _split_label(key))
    found = {fold(s): value for (s, name), value in seed.settings.items() if fold(name) == label}
    return found.get(section) if section else found.get(fold(HEADLINE), next(iter(found.values()), None))


def _split_label(key: str) -> tuple[str, str]:
    section, _, label = key.strip().removesuffix(":").rpartition(": ")
    return section, label


def _is_among(value: str, choices: tuple[str, ...]) -> bool:
    return fold(value) in map(fold, choices)


def _setting(name: str, value: str | None) -> str:
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"

"""Checks a league's `modes` setting, and finds the mode that it gives a room."""

import difflib
from itertools import chain
from typing import Annotated, Literal

from pydantic import BeforeValidator, ValidationError

from seedrank.core.records import fold
from seedrank.leagues.patterns import checked_patterns, is_found
from seedrank.leagues.seed_rule import SeedRule

BY_GOAL: Literal["goal"] = "goal"
MOST_MODES, LONGEST_NAME = 100, 63

# The table pairs names with patterns or seeds' rows. It is no mapping, since the order decides and JSONB would lose it.
ModeTable = tuple[tuple[str, tuple[str, ...] | SeedRule], ...]
ModeRule = Literal["goal"] | ModeTable


def mode_of(modes: ModeRule, goal: str, info: str, *, custom_goal: bool) -> str | None:
    """Return the first mode whose pattern is found. A custom goal is free text, and so is never a mode itself."""
    if isinstance(modes, str):
        return None if custom_goal else goal or None
    for name, patterns in modes:
        if isinstance(patterns, tuple) and (is_found(patterns, goal) or is_found(patterns, info)):
            return name
    return None


def seed_rules(modes: ModeRule) -> dict[str, SeedRule]:
    """Return the modes that name rows of the seed's page."""
    return {} if isinstance(modes, str) else {name: rule for name, rule in modes if isinstance(rule, SeedRule)}


def text_rules(modes: ModeRule) -> ModeRule:
    """Return the modes that are found in a room's text, which only a crawl has at hand."""
    return modes if isinstance(modes, str) else tuple(mode for mode in modes if isinstance(mode[1], tuple))


def _validated(value: object) -> ModeRule:
    if value == BY_GOAL:
        return BY_GOAL
    pairs = list(value.items()) if isinstance(value, dict) else value
    if not (isinstance(pairs, list | tuple) and all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs)):
        raise ValueError('it must be "goal", or a table of names and patterns such as { Open = "open" }')
    if len(pairs) > MOST_MODES:
        raise ValueError(f"{len(pairs)} modes are over the limit of {MOST_MODES}")
    table = tuple(
        (_name(name), _rows(name, rule) if isinstance(rule, dict) else checked_patterns(rule, repr(name)))
        for name, rule in pairs
    )
    if len({fold(name) for name, _ in table}) < len(table):
        raise ValueError("two modes have names that differ only in case or spacing")
    return table


def _name(name: object) -> str:
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= LONGEST_NAME):
        raise ValueError(f"a mode's name must be 1 to {LONGEST_NAME} printable characters")
    return name.strip()


def _rows(name: str, given: dict[str, object]) -> SeedRule:
    """Check a mode's rows. A key that is not one of the rule's is a label of the page, unless it looks like a slip."""
    keys = {key: value for key, value in given.items() if key in SeedRule.model_fields}
    labels = {key: value for key, value in given.items() if key not in keys}
    for key in labels:
        is_close = difflib.get_close_matches(key, [*SeedRule.model_fields, "goal", "versions"], cutoff=0.8)
        if "_" in key or (is_close and " " not in key and fold(key) != "version"):
            known = ", ".join(SeedRule.model_fields)
            raise ValueError(f'{name!r} has the unknown key {key}. Give {known}, or a label such as "Map layout"')
    if isinstance(settings := keys.get("settings", {}), dict):
        keys["settings"] = settings | labels
    try:
        rule = SeedRule.model_validate(keys)
    except ValidationError:
        rule = SeedRule()
    values = [*rule.skill, *rule.progression, *rule.settings_preset, *chain(*rule.settings.values())]
    if not (values and all(each.isprintable() for each in (*values, *rule.settings))):
        raise ValueError(f'{name!r} needs rows with a value or a list of them, such as {{ skill = "Very Hard" }}')
    return rule


Modes = Annotated[ModeRule, BeforeValidator(_validated)]

"""Why a race does not count, in fixed words."""

from seedrank.core.records import Row

_REASONS = {
    "after_end": "It was raced after the league ended.",
    "before_start": "It was raced before the league began.",
    "custom_goal": "It has a custom goal.",
    "excluded": "An organiser excluded it.",
    "history": "It was raced before the season, and only informs skills.",
    "no_entries": "None of its entries counts.",
    "no_seed": "Its room links no seed.",
    "other_goal": "Its goal is not the league's.",
    "other_preset": "Its seed's settings preset is not the league's.",
    "other_progression": "Its seed's item progression is not the league's.",
    "other_setting": "Its seed's settings are not the league's.",
    "other_skill": "Its seed's skill assumption is not the league's.",
    "other_version": "Its version is outside the league's.",
    "scraped": "It is the export of a room that counts already.",
    "seed_unread": "Its seed's page has not been read yet.",
    "several_seeds": "Its room links several seeds.",
    "team_race": "It is a team race.",
}


def why_not_counted(reason_code: str) -> str:
    return _REASONS.get(reason_code, "It does not meet the league's rule.")


def why_on_its_page(race: Row) -> str:
    """Return the fixed words, or for an exclusion the stored sentence, which quotes a reason that was made public."""
    return str(race["reason"]) if race["reason_code"] == "excluded" else why_not_counted(race["reason_code"])

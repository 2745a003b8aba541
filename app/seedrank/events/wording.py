"""The sentences about events that commands and pages share."""

from itertools import pairwise

from seedrank.core import text
from seedrank.core.records import Row

THIRD_PLACE = "third place"


def event_format(rules: Row) -> str:
    """Word an event's rules, which have the columns of the view `events`."""
    if pod_rounds := rules["pod_rounds"]:
        return f"{text.counted(pod_rounds, 'round')} of pods, then the top four"
    lengths, listed = dict(rules["lengths"]), ", ".join(map(text.mode, rules["modes"]))
    for_third = lengths.pop(THIRD_PLACE, None)
    parts = [f"{rules['format']} elimination", f"best of {rules['best_of']}"]
    for (_, before), (name, length) in pairwise(lengths.items()):
        if length != before:
            where = "in the final" if name == "final" else f"from {name if name[-1].isdigit() else f'the {name}'}"
            parts.append(f"best of {length} {where}")
    third = (
        f", with a {f'best of {for_third}' if for_third else 'match'} for third place" if rules["third_place"] else ""
    )
    return ", ".join(parts) + (f" ({listed})" if listed else "") + third


def how_the_four_were_chosen(*, kept: bool) -> str:
    if kept:
        return (
            "The top four were taken from the standings as they stood before their games, "
            "and are kept because the event has played on from them."
        )
    return (
        "The top four lead the standings of all pod games. Where wins link two racers, who beat whom decides. "
        "Racers of groups that never met go by their own record: share of wins, then wins less losses. "
        "Level records go to the higher seed."
    )

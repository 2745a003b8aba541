"""The sentences about events that commands and pages share."""

from collections.abc import Iterable

from seedrank.core import text


def event_format(kind: str, best_of: int, pod_rounds: int | None, modes: Iterable[str] = ()) -> str:
    if pod_rounds:
        return f"{text.counted(pod_rounds, 'round')} of pods, then the top four"
    listed = ", ".join(map(text.mode, modes))
    return f"{kind} elimination, best of {best_of}" + (f" ({listed})" if listed else "")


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

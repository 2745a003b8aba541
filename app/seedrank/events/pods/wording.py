"""How an event's command and its page explain the top four of pods."""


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

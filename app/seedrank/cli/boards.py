"""Prints leaderboards, a racer and a race as tables for people."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from seedrank.cli.output import print_table, say, seed_label, seed_note
from seedrank.core import explaining, text
from seedrank.core.fit_rows import ModeStanding
from seedrank.core.records import Row

if TYPE_CHECKING:
    from seedrank.events.jobs.seeding import EntrantOrder
    from seedrank.ratings.jobs.reading import Leaderboard, ModeLeaderboard, PastLeaderboard
_MOST_MODES_OF_A_RACER = 8
_LEGEND = (
    "Expected is the racer's median on that seed. Effect is how far the result moves their skill on that day.",
    "Change is what the update that first saw the race did to their published skill and rank.",
)


def print_leaderboard(board: "Leaderboard", top: int | None = None) -> None:
    fit = board.fit
    say(
        f"{board.league.name}: {text.counted(fit['race_count'], 'race')} up to {text.day(fit['as_of'])}. "
        f"Fit {fit['id']} ({fit['model']}), published {text.age(fit['ended_at'])}.",
        "",
    )
    week = {racer: explaining.week_mark(moved) for racer, moved in board.weeks.items()}
    columns: dict[str, Callable[[Row], object]] = {
        "Finishes": text.finish_rate,
        "Typical": lambda row: text.duration(row["typical_seconds"]),
        "Races": itemgetter("race_count"),
    }
    if any(week.values()):
        columns["Week"] = lambda row: week[row["racer_id"]]
    _print_ranking(board.rows, top, columns)
    version = f" of version {fit['version']}" if fit["version"] else ""
    say("", f"Skill +10% is 10% less time than average. Typical is that skill as a time on a new seed{version}.")
    if named := [row["mode"] for row in board.modes if row["mode"]]:
        say(f"Skill and times are for the recent mix of modes. --mode ranks one, such as {named[0]}.")
    if any(week.values()):
        say(f"Week is places gained since {text.day(next(iter(board.weeks.values()))['since'])}.")
    if not any(row["rank"] for row in board.rows):
        say(f"Nobody is ranked yet: that takes {board.league.min_finishes} finishes.")
    if len({row["component"] for row in board.rows if row["finishes_known"]}) > 1:
        say(text.GROUPS_NEVER_MET)
    if board.recent_races:
        say(explaining.recent_races_in_words(board.recent_races))
    if board.freshness["backfilling"]:
        say("Older races are not all fetched yet.")
    if waiting := board.freshness["races_waiting"]:
        say(f"Waiting for the next fit: {text.counted(waiting, 'race')}.")


def print_past_leaderboard(board: "PastLeaderboard", top: int | None = None) -> None:
    _print_fit(board.fit)
    _print_ranking(board.rows, top, {"Races": itemgetter("race_count")})
    say(
        "",
        f"As it stood then, on races up to {text.day(board.fit['as_of'])}. Skill +10% is 10% less time than average.",
    )


def print_entrant_order(order: "EntrantOrder") -> None:
    _print_fit(fit := order.fit)
    rows = [
        [
            seed_label(row),
            row["name"],
            *(text.NONE if row[name] is None else text.time_saved(row[name], 1) for name in ("skill_q05", "skill")),
            "" if row["standing"] == "established" else f"{row['standing']}. {row['note']}".removesuffix(". "),
        ]
        for row in order.rows
    ]
    print_table(["Seed", "Racer", "At least", "Skill", ""], rows, left=["Racer", ""])
    say(
        "",
        "Seeded by the low end of each 90% skill interval, so a thin record seeds lower. Unknown entrants come last.",
        *seed_note(order.rows),
        f"--fit {fit['id']} gives this list again.",
    )


def print_racer(racer: Row, last: int) -> None:
    ranked = (
        f"rank {racer['rank']} (90% interval {racer['rank_q05']} to {racer['rank_q95']})"
        if racer["rank"]
        else "unranked"
    )
    say(f"{text.full_name(racer)} in {racer['league']}: {ranked}. {racer['unranked_reason'] or ''}".rstrip(), "")
    if "skill" in racer:
        say(*_rating_in_words(racer), "")
    alike = racer["modes_without_offsets"]
    if distinct := [row for row in racer["modes"] if row["mode"] not in alike]:
        _print_modes_of_racer(distinct)
    if alike:
        say(text.no_offsets(alike), "")
    results = racer["results"]
    print_table(
        ["Date", "Race", "Place", "Result", "Expected", "Effect", "Change", "Not counted"],
        [
            [text.day(row["started_at"]), text.short_race(row["race"]), *_entry_cells(row)]
            for row in results[: last or None]
        ],
        left=["Date", "Race", "Change", "Not counted"],
    )
    if 0 < last < len(results):
        say(f"... and {len(results) - last} earlier; --last 0 shows them all.")
    left_out = Counter(row["reason_code"] for row in results if not row["counted"])
    informing = sum(row["informs"] for row in results)
    also = f" The fit also learns from {text.counted(informing, 'informing race')} of theirs." if informing else ""
    say("", f"{len(results) - left_out.total()} of {text.counted(len(results), 'race')} count.{also}")
    if left_out:
        say(f"Not counted: {text.tally(left_out)}.")
    say(*_LEGEND)


def _rating_in_words(racer: Row) -> list[str]:
    finishes = racer["race_count"] - racer["forfeit_count"]
    forfeits = "This model does not forecast forfeits."
    if racer["p_forfeit"] is not None:
        easy, hard = (text.chance(racer[f"p_forfeit_{kind}"]) for kind in ("easy", "hard"))
        forfeits = f"Forfeit chance {text.chance(racer['p_forfeit'])}: {easy} on an easy seed, {hard} on a hard one."
    return [
        f"Pace         {text.pace(racer['skill'])} (skill "
        f"{text.skill_interval(racer)}). Typically {text.duration(racer['typical_seconds'])} on a new seed.",
        f"Consistency  Four finishes in five are within about {racer['spread']:.0%} of their expected time.",
        f"Finish rate  {finishes} of {racer['race_count']} ({text.finish_rate(racer)}). {forfeits}",
        f"Trend        {text.trend(racer)}",
        *([f"Week         {racer['week_in_words']}"] if racer["week_in_words"] else []),
    ]


def print_race(race: Row) -> None:
    facts = [f"{race['started_at']:%Y-%m-%d %H:%M} UTC", race["goal"], race["version"] and f"version {race['version']}"]
    presets = [race[name] for name in ("settings_preset", "skill_preset", "progression_preset")]
    facts.append(race["mode"] and f"mode {race['mode']}")
    say(f"{race['race']}: {', '.join(filter(None, facts + presets))}")
    say(
        f"It counts in {race['league']}."
        if race["included"]
        else f"It does not count in {race['league']}{', but informs skills' * race['informs']}. {race['reason']}"
    )
    if race["difficulty"] is not None:
        low, high = text.time_added(race["difficulty_q05"]), text.time_added(race["difficulty_q95"])
        pace, typical = text.pace(-race["difficulty"]), text.duration(race["typical_seconds"])
        say(f"Its seed takes {pace} ({low} to {high}): {typical} for an average racer.")
    elif race["included"]:
        say("It is waiting for the next fit.")
    say()
    rows = [row | {"reason": None} if row["reason"] == race["reason"] else row for row in race["results"]]
    print_table(
        ["Racer", "Place", "Result", "Expected", "Effect", "Change", "Not counted"],
        [[row["label"] or "(deleted account)", *_entry_cells(row)] for row in rows],
        left=["Racer", "Change", "Not counted"],
    )
    say("", *_LEGEND)


def _entry_cells(row: Row) -> list[str]:
    return [
        f"{row['place']}/{row['entrants']}" if row["place"] else text.NONE,
        text.result(row),
        text.duration(row["expected_seconds"]),
        text.NONE if row["skill_effect"] is None else text.time_saved(row["skill_effect"], 1),
        _change_cell(row["change"]),
        f"Informs. {row['reason'] or ''}" if row["informs"] else row["reason"] or "",
    ]


def _change_cell(change: explaining.RatingChange | None) -> str:
    parts = (explaining.skill_move, explaining.rank_move, explaining.sharing)
    return ", ".join(filter(None, (part(change) for part in parts))) if change else text.NONE


def print_mode_leaderboard(board: "ModeLeaderboard", top: int | None = None) -> None:
    _print_fit(board.fit)
    say(f"{text.mode(board.mode['mode'])}: {text.mode_in_words(board.mode)}", "")
    if board.mode["has_offsets"] is False:
        say(
            text.no_offsets([board.mode["mode"]]),
            "`seedrank leaderboard` has the ranking, and --json this mode's rows.",
        )
        return
    columns: dict[str, Callable[[Row], object]] = {
        "Offset": lambda row: text.time_saved(row["mode_offset"], 1),
        "Finishes": text.finish_rate,
        "Typical": lambda row: text.duration(row["typical_seconds"]),
        "Races": itemgetter("race_count"),
        "Overall": lambda row: row["overall_rank"] or text.NONE,
    }
    _print_ranking([dict(row) for row in board.rows], top, columns)
    needed = text.counted(board.league.min_finishes, "finish")
    say("", f"Skill is overall skill plus the racer's offset in this mode. A rank takes {needed} in it.")


def _print_modes_of_racer(modes: Sequence[ModeStanding]) -> None:
    cells = [
        [
            text.mode(row["mode"]),
            row["rank"] or text.NONE,
            text.time_saved(row["skill"]),
            text.skill_interval(dict(row)),
            text.time_saved(row["mode_offset"], 1),
            text.duration(row["typical_seconds"]),
            row["race_count"],
        ]
        for row in modes[:_MOST_MODES_OF_A_RACER]
    ]
    print_table(["Mode", "Rank", "Skill", "90% interval", "Offset", "Typical", "Races"], cells, left=["Mode"])
    if rest := len(modes) - len(cells):
        say(f"... and {rest} more; --json has them all.")
    say()


def _print_fit(fit: Row) -> None:
    say(f"{fit['league']}: fit {fit['id']} ({fit['model']}), published {fit['ended_at']:%Y-%m-%d %H:%M} UTC.", "")


def _print_ranking(rows: list[Row], top: int | None, columns: dict[str, Callable[[Row], object]]) -> None:
    labels = text.labels(rows)
    cells = [
        [
            row["rank"] or text.NONE,
            labels[row["racer_id"]],
            text.time_saved(row["skill"]),
            text.skill_interval(row),
            *(cell(row) for cell in columns.values()),
            "provisional" if row["provisional"] else "" if row["active"] else "inactive",
        ]
        for row in rows[:top]
    ]
    rest, ranked = len(rows) - len(cells), sum(bool(row["rank"]) for row in rows)
    headings = ["Rank", "Racer", "Skill", "90% interval", *columns, ""]
    if 0 < ranked < len(cells):
        # The unranked are a list of their own, which starts again from the fastest.
        cells.insert(ranked, [""] * len(headings))
    print_table(headings, cells, left=["Racer", ""])
    if rest:
        say(f"... and {rest} more.")

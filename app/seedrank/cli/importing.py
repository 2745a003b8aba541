"""Defines `import`, which loads results files."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seedrank.cli.app import JsonOption, app, changing_races
from seedrank.cli.output import print_json, say, warn
from seedrank.core import text
from seedrank.core.clock import BlankTimes, DateOrder, ShortTimes
from seedrank.core.errors import InputError

if TYPE_CHECKING:
    from seedrank.imports.records import Difference, Imported, ShownEntry

_NAMES_LISTED = 10


@app.command("import")
def import_(
    ctx: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="CSV, .xlsx or .ods files, or - for standard input.")],
    league: Annotated[str, typer.Option(metavar="NAME", help="Created if need be.")],
    column: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=HEADER", help='Name a header, as in racer="Discord name".')
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    race: Annotated[
        str | None, typer.Option(metavar="NAME", help="With no race column: all rows are this race.")
    ] = None,
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="With no date column: when.")] = None,
    short_times: Annotated[ShortTimes | None, typer.Option(help="What the 55 of 55:12 is.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How 01/02/2025 reads.")] = None,
    blank_times: Annotated[BlankTimes | None, typer.Option(help="What a row with no time or status is.")] = None,
    new: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="In a scraped league: a racer who is new.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Join late results to a stored race.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a stored race, whatever it loses.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Accept odd times, dates and repeats as true.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show every change, and make none.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Load results files, all of them or none. A corrected copy of a race replaces it."""
    from seedrank.imports.files.opening import or_piped
    from seedrank.imports.files.results.columns import named_columns
    from seedrank.imports.files.results.layouts import Hints
    from seedrank.imports.jobs.importing import import_results
    from seedrank.leagues.jobs.doubts import configured_doubts, too_fast_doubts

    if add and replace:
        raise InputError("Give --add or --replace, not both.")
    if unpaired := [each for each in column or [] if "=" not in each]:
        raise InputError(f'--column {unpaired[0]!r} needs a column and a header, as in racer="Discord name".')
    columns = named_columns(dict(each.split("=", 1) for each in column or []))
    hints = Hints(columns, sheet, short_times, date_order, race, date, blank_times)
    with changing_races(ctx) as context:
        done = import_results(
            context,
            or_piped(*files),
            league,
            new or [],
            hints=hints,
            stored="add" if add else "replace" if replace else None,
            force=force,
            dry_run=dry_run,
        )
    if not dry_run:
        stored = {*done.added, *done.replaced}
        for doubt in (*configured_doubts(context, done.league), *too_fast_doubts(context, done.league, stored)):
            warn(doubt)
    if as_json:
        return print_json(asdict(done) | {"dry_run": dry_run})
    say(*_summary(done, None if dry_run else _NAMES_LISTED))
    replaced, program = set(done.replaced), "seedrank --demo" if context.demo else "seedrank"
    for each in done.differences:
        for line in _changes(each, with_new=dry_run or each.race in replaced):
            say(f"  {text.short_race(each.race)}: {line}")
    for name, others in done.lookalikes.items():
        merge = shlex.join(["--racer", name, "--into", others[0], "--league", done.league])
        say(f"{name} is a new racer. Did you mean {' or '.join(others)}?")
        say(f"  If so, correct the file, or run: {program} correct merge {merge} --reason spelling")
    for old, name in (done.renamed_races | done.renamed_racers).items():
        say(f"{text.short_race(old)} is now {text.short_race(name)}.")
    for number in done.hidden:
        say(f"A new name may be a hidden racer's, and is hidden too. If it is not: {program} correct undo {number}")
    for doubt in done.forced:
        say(f"Accepted: {doubt}.")
    for until, count in sorted(Counter(done.held_until.values()).items()):
        say(f"{text.counted(count, 'race')} will show nowhere until {until.astimezone(UTC):%Y-%m-%d %H:%M} UTC.")
    if dry_run:
        say("This was a dry run: nothing has changed.")
    elif done.added or done.replaced:
        say(f"Next: {program} refit --league {shlex.quote(done.league)}")
    return None


def _summary(done: "Imported", most: int | None) -> Iterator[str]:
    added, racers = text.counted(len(done.added), "race"), text.counted(len(done.new_racers), "new racer")
    yield f"{done.league}: {added} added, {len(done.replaced)} replaced, {len(done.unchanged)} unchanged; {racers}."
    for label, names in (("Added", done.added), ("Replaced", done.replaced), ("New racers", done.new_racers)):
        if shown := [name.removeprefix(f"import/{done.league}/") for name in names[:most]]:
            yield f"  {label}: {', '.join(shown)}" + (", ..." if len(names) > len(shown) else "")


def _changes(race: "Difference", *, with_new: bool) -> Iterator[str]:
    if with_new and race.new:
        entries = ", ".join(f"{each.racer} ({_result(each)})" for each in race.new)
        yield f"on {text.day(race.started_at)}, added {entries}"
    for each in race.gone:
        yield f"removed {each.racer} ({_result(each)})"
    for was, now in race.corrected:
        yield f"{now.racer} from {_result(was)} to {_result(now)}"
    for fact, values in race.facts.items():
        before, after = (", ".join(each) if isinstance(each, tuple) else each for each in values)
        yield f"{fact} from {before or 'none'} to {after or 'none'}"


def _result(entry: "ShownEntry") -> str:
    after = f" after {text.result_time(entry.forfeit_seconds)}" if entry.forfeit_seconds else ""
    return text.result({"status": entry.status, "seconds": entry.seconds}) + after

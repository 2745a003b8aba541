"""Studies the careers in files or in leagues. Each results file or league is one discipline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seedrank.core.clock import now
from seedrank.core.errors import InputError
from seedrank.core.records import Row
from seedrank.db.queries.analyses import Basis, shown_names
from seedrank.imports.files.values import Spellings
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import namer, save, season_races
from seedrank.studies.careers.chains import Effort
from seedrank.studies.careers.files import holds_paces, read_paces, read_timed_races
from seedrank.studies.careers.histories import VARIANTS, Histories, histories
from seedrank.studies.careers.paces import Period, histories_of_races
from seedrank.studies.careers.study import study


@dataclass(frozen=True)
class Plan:
    period: Period | None
    variant: str
    effort: Effort

    def carry_out(self, careers: Histories, shown: dict[str, str]) -> Row:
        answer = study(careers, next(each for each in VARIANTS if each.name == self.variant), self.effort)
        return answer | {"members": list(map(namer(shown), answer["members"]))}


def of_files(files: Sequence[Path], plan: Plan) -> Row:
    if any(map(holds_paces, files)):
        if len(files) > 1 or plan.period:
            raise InputError("A file of paces has its own periods and disciplines: give it alone, without --period.")
        return plan.carry_out(histories(read_paces(files[0])), {})
    spellings = Spellings()
    races = {file.stem: read_timed_races(file, now(), spellings) for file in files}
    if len(races) < len(files):
        raise InputError("Each file's name names its discipline, so no two may be the same.")
    return plan.carry_out(histories_of_races(races, plan.period), {})


def of_leagues(context: Context, names: Sequence[str], plan: Plan) -> Row:
    """Study the careers in some leagues, and store the answer under the first of them."""
    read_at = now()
    with context.reading(names[0] if names else None) as (connection, first):
        leagues = [first, *(context.league(connection, name) for name in names[1:])]
        races = {league.name: season_races(connection, league) for league in leagues}
        shown = shown_names(connection)
    answer: Row = {"league": first.name} | plan.carry_out(histories_of_races(races, plan.period), shown)
    clusters = [
        row | {"discipline": discipline, "p_take_part": chance}
        for row in answer["clusters"]
        for discipline, chance in row["p_take_part"].items()
    ]
    tables = {
        "career_fits": [answer | answer["convergence"]],
        "career_variants": answer["variants"],
        "career_clusters": clusters,
        "career_trajectories": answer["trajectories"],
        "career_members": answer["members"],
        "career_what_ifs": answer["what_if"],
    }
    save(context, Basis("careers", list(races), read_at), tables)
    return answer

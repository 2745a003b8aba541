"""Runs a gauntlet on a log of lives or on a racer's record."""

from dataclasses import asdict
from pathlib import Path

from seedrank.core.clock import now
from seedrank.core.records import Racer, Row
from seedrank.db.queries.analyses import Basis
from seedrank.events.files.contests import read_contests
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import save, season_contests
from seedrank.leagues.jobs.lookup import directory
from seedrank.leagues.names import Directory
from seedrank.studies.gauntlet.estimate import Gauntlet, Stakes, estimate, steps_of_log, steps_of_record
from seedrank.studies.gauntlet.files import read_lives


def of_log(file: Path, gauntlet: Gauntlet, max_gain: int) -> Row:
    return estimate(steps_of_log(read_lives(file), gauntlet.cap, max_gain), gauntlet)


def of_record_in_file(file: Path, name: str, gauntlet: Gauntlet, stakes: Stakes) -> Row:
    contests = read_contests(file, now())
    racer = Directory(Racer(each, each) for each in set().union(*contests)).require(name)
    return {"name": racer.name, **asdict(stakes)} | estimate(steps_of_record(contests, racer.id, stakes), gauntlet)


def of_stored_record(context: Context, league: str | None, name: str, gauntlet: Gauntlet, stakes: Stakes) -> Row:
    read_at = now()
    with context.reading(league) as (connection, chosen):
        racer = directory(connection, chosen).require(name)
        steps = steps_of_record(season_contests(connection, chosen), racer.id, stakes)
    answer = {"league": chosen.name, "racer_id": racer.id, "name": racer.name, **asdict(stakes)}
    answer |= estimate(steps, gauntlet)
    curves = {column: [row[column] for row in answer["curve"]] for column in ("p_survive", "low", "high")}
    basis = Basis("gauntlet", [chosen.name], read_at, racer_id=racer.id)
    save(context, basis, {"gauntlets": [answer | curves]}, racer_id=racer.id)
    return answer

"""Fits a league's races and publishes the result."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import timedelta
from functools import partial
from importlib.metadata import version
from typing import TypeVar

from sqlalchemy import Connection

from seedrank.core import text
from seedrank.core.clock import now
from seedrank.core.digests import digest
from seedrank.core.errors import FitError, SeedrankError, describe
from seedrank.core.processes import stopping
from seedrank.core.processes.isolation import run_isolated
from seedrank.core.processes.programs import executable
from seedrank.core.progress import task
from seedrank.core.records import ModelRace, Row
from seedrank.db.bulk import analyze_grown_tables
from seedrank.db.queries import fits
from seedrank.db.runs import recorded
from seedrank.leagues.context import Context, stored_leagues
from seedrank.leagues.jobs import ranking
from seedrank.leagues.jobs.selecting import (
    apply_config,
    compute_selection,
    refresh_selections,
    withdraw_if_irreplaceable,
)
from seedrank.leagues.league import League
from seedrank.leagues.queries import leagues
from seedrank.model.fingerprint import code_of
from seedrank.model.models import model_named
from seedrank.model.sampling.fitting import FitOptions, require_a_finish, seen_by
from seedrank.ratings.jobs.sampling import Findings, fit_and_summarise
from seedrank.ratings.queries import evaluations, publishing

T = TypeVar("T")
_DAY = timedelta(days=1)
# Pages come first when the cores are short, and four chains together still outweigh them.
_NICENESS_BESIDE_A_WEBSITE = 5


class RejectedError(FitError):
    pass


@dataclass(frozen=True)
class Refit:
    """`outcome` is `published`, or `unchanged` where the current fit already has these inputs."""

    league: str
    outcome: str
    fit_id: int
    model: str
    message: str


def refit(context: Context, league: str | None = None, *, model: str | None = None, force: bool = False) -> Refit:
    """Fit and publish a league. This raises FitError if nothing could be published, and the last fit then stays."""
    if model:
        model_named(model)
    apply_config(context, league)
    with context.reading(league) as (_, chosen):
        name = chosen.name
    with context.database.lock(f"fit of {name}") as backend_pid:
        assert backend_pid
        try:
            done = refit_holding_lock(context, name, backend_pid, model=model, force=force)
        except RejectedError as error:
            # Names are added only here, where they are not stored.
            with context.database.snapshot() as connection:
                behind = dict.fromkeys(row["label"] for row in evaluations.suspects(connection, name) if row["label"])
            raise FitError(f"{error} Look at {', '.join(behind) or 'them'} with `seedrank check`.") from None
    return done


def refit_holding_lock(
    context: Context, name: str, backend_pid: int, *, model: str | None = None, force: bool = False
) -> Refit:
    with context.database.changing() as connection:
        refresh_selections(connection)
        league = context.league(connection, name)
        known, stored = stored_leagues(connection), leagues.load_leagues(connection)[league.name]
        model = model or league.model_name
        fingerprint = fingerprint_of(league, stored.counted_digest, model)
        current = fits.current_fit(connection, name)
        if current and current["fingerprint"] == fingerprint and not force:
            publishing.confirm_fit(connection, current["id"], stored.revision)
            return Refit(name, "unchanged", current["id"], model, f"Nothing has changed since fit {current['id']}.")
        tries = earlier_tries(connection, name, current, fingerprint)
        if tries and tries[0]["status"] == "rejected" and not (force or may_try_again(tries)):
            reason = tries[0]["reason"]
            raise FitError(f"Fit {tries[0]['id']} of the same races was rejected: {reason} Use --force to try again.")
        races = seen_by(model_named(model), races_to_fit(connection, league, known))
    informing = sum(race.role == "informs" for race in races)
    size = text.counted(len(races) - informing, "race") + (f" and {informing:,} that only inform" if informing else "")

    with recorded(context.database, "refit", name, backend_pid) as run:
        with context.database.transaction() as connection:
            identity = {"model": model, "fingerprint": fingerprint, "revision": stored.revision}
            fit_id = publishing.start_fit(
                connection, name, **identity, **_counts(races), backend_pid=backend_pid, started_at=now()
            )
            run.on_stop = partial(publishing.end_fit, fit_id=fit_id, status="stopped")
        try:
            options = fit_options(context, league, model, rng_seed=fit_id)
            work = partial(fit_and_summarise, model, races, options)
            findings = in_child(context, f"Fitting {model} to {size} of {name}", work)
            publish(context, name, fit_id, model, findings)
        except BaseException as error:
            if not stopping.is_stop(error):
                with suppress(SeedrankError), context.database.transaction() as connection:
                    publishing.end_fit(connection, fit_id, "failed", reason=describe(error))
            raise
        run.detail = f"Published fit {fit_id} of {name}: {model}, {size}."
        return Refit(name, "published", fit_id, model, run.detail)


def publish(context: Context, league: str, fit_id: int, model: str, findings: Findings) -> None:
    """Publish in one transaction, so that a reader sees one whole fit. A fit that failed its gates raises FitError."""
    reason = findings.rejection
    with context.database.changing() as connection:
        if not publishing.end_fit(
            connection, fit_id, "rejected" if reason else "published", reason=reason, **findings.fit
        ):
            raise FitError(f"Fit {fit_id} was dropped: it lost its lock, or a race was renamed. Run it again.")
        if not findings.tables:
            publishing.save_suspects(connection, league, fit_id, findings.suspects)
        else:
            publishing.make_current(connection, league, fit_id, findings.tables, model)
            ranking.restate(connection, [fit_id])
            withdraw_if_irreplaceable(connection, league)
            analyze_grown_tables(connection)
    if reason:
        raise RejectedError(f"Fit {fit_id} of {league} was rejected, and any earlier fit stays current: {reason}")


def races_to_fit(connection: Connection, league: League, known: dict[str, League]) -> Sequence[ModelRace]:
    """Return the races to fit, or raise TooLittleDataError if none of the league's own has a finish."""
    races = compute_selection(connection, league, known).fitted
    require_a_finish(races, league.name)
    return races


def fit_options(context: Context, league: League, model: str, rng_seed: int = 1) -> FitOptions:
    program = executable(model_named(model).program, context.settings)
    return FitOptions(program, league.model_priors, league.eligibility, rng_seed, context.settings.fit_deadline_seconds)


def in_child(context: Context, description: str, work: Callable[[], T], fit_count: int = 1, niceness: int = 0) -> T:
    """Do work in a child process. The sampler keeps the deadline itself, and this longer one catches a hang."""
    niceness = max(niceness, _NICENESS_BESIDE_A_WEBSITE if context.settings.http_address else 0)
    with task(description):
        return run_isolated(work, 1.5 * fit_count * context.settings.fit_deadline_seconds + 5, niceness)


def fingerprint_of(league: League, counted_digest: str | None, model: str) -> str:
    """Digest everything that a fit depends on. A league is refitted when this changes."""
    code = code_of(model_named(model))
    return digest(
        (counted_digest, model, code, astuple(league.model_priors), astuple(league.eligibility), version("seedrank"))
    )


def earlier_tries(connection: Connection, league: str, current: Row | None, fingerprint: str) -> list[Row]:
    """Return the unpublished fits of the same inputs, newest first."""
    later = fits.unpublished_fits(connection, league, current["id"] if current else 0)
    return [each for each in later if each["fingerprint"] == fingerprint]


def may_try_again(tries: Sequence[Row]) -> bool:
    """Say whether a fit is due again. A rejected one waits a day, and a failed one longer each time it fails."""
    if not tries:
        return True
    wait = _DAY if tries[0]["status"] == "rejected" else min(_DAY, timedelta(minutes=2 ** (len(tries) - 1) - 1))
    return bool(now() >= (tries[0]["ended_at"] or tries[0]["started_at"]) + wait)


def _counts(races: Sequence[ModelRace]) -> Row:
    season = [race for race in races if race.role == "counts"]
    entries = [entry for race in season for entry in race.entries]
    finishes = sum(entry.status == "done" for entry in entries)
    return {
        "race_count": len(season),
        "racer_count": len({entry.racer_id for entry in entries} - {None}),
        "finish_count": finishes,
        "forfeit_count": len(entries) - finishes,
    }

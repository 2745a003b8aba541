"""Makes and undoes corrections. Each acts at once on what is selected and shown, and on skills at the next fit."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from seedrank.core.digests import name_digest
from seedrank.core.errors import InputError
from seedrank.core.records import MAP_RANDO_CATEGORY, Racer, Row, is_erased
from seedrank.core.seed_links import seed_links
from seedrank.db.queries import races, reads
from seedrank.db.queries.accounts import Account, leagues_that_lost, load_accounts
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.lookup import directory, find_race
from seedrank.leagues.jobs.selecting import refresh_selections
from seedrank.leagues.league import League
from seedrank.leagues.names import Directory
from seedrank.leagues.queries import leagues
from seedrank.people.corrections import Correction
from seedrank.people.jobs.enforcing import enforce
from seedrank.people.queries import corrections

MAX_REASON_CHARACTERS = 1000


def exclude(
    context: Context,
    race: str | None,
    racer: str | None,
    reason: str,
    league: str | None = None,
    *,
    public: bool = False,
) -> int:
    """Exclude a race, a racer, or with both that one entry. This holds in every league unless one is named."""
    if not (race or racer):
        raise InputError("Give --race, --racer, or both for a single entry.")
    with _correcting(context, league) as (connection, scope):
        name = find_race(connection, scope, race, unrevealed=True) if race else None
        racer_id = None
        if racer:
            racer_id = _entrant(connection, name, racer) if name else _account(connection, scope, racer)
        ruling = Correction("exclude", reason, scope.name if scope else None, name, racer_id, public=public)
        return _add(connection, ruling)


def _account(connection: Connection, scope: League | None, name: str, *, hidden_too: bool = False) -> str:
    """Return the very account that is named. A racer with results comes before an old spelling."""
    racers = directory(connection, scope, unrevealed=True)
    former = None if racers.matches(name) else _former_account(connection, scope, name)
    return former.racer.id if former and (hidden_too or not former.withheld) else racers.account(name).id


def _entrant(connection: Connection, race: str, racer: str) -> str:
    """Return the account that has the racer's entry in the race, whichever of their names is given."""
    field = races.fields_of(connection, races.named([race])).get(race, ())
    (accounts, survivors), merged = races.racers_of(connection, None), races.merged_accounts(connection)
    entered = {merged.get(account, account): account for account in field}
    among = Directory([each for each in accounts if merged.get(each.id, each.id) in entered], survivors)
    if not among.matches(racer):
        shown = (each for each in load_accounts(connection).values() if each.person in entered and not each.withheld)
        if former := _bearer_of(racer, shown):
            return entered[former.person]
        raise InputError(f"{racer!r} did not race in {race}. {among.suggestion(racer)}".strip())
    named = among.account(racer).id
    return named if named in field else entered[merged.get(named, named)]


def _bearer_of(name: str, accounts: Iterable[Account]) -> Account | None:
    """Return the imported account that bears the name, even with no result left, or else the one that once did."""
    digest, imported = name_digest(name), [each for each in accounts if each.league and not is_erased(each.racer.id)]
    found = [each for each in imported if digest in each.names] or [e for e in imported if digest in e.other_names]
    if len({each.person for each in found}) > 1:
        raise InputError(f"Several racers have been called {name!r}. Give --league, or a racer's id.")
    return found[0] if found else None


def _former_account(connection: Connection, league: League | None, name: str) -> Account | None:
    """Find the name's bearer. A racer who was lately deleted for having no result left is stored again."""
    accounts = load_accounts(connection, league.name if league else None)
    if found := _bearer_of(name, accounts.values()):
        return found
    losers = [each for each in leagues_that_lost(connection, name) if not league or each == league.name]
    if len(losers) > 1:
        raise InputError(f"Several leagues have had a racer called {name!r}. Give --league.")
    if not losers or any(name_digest(name) in each.names for each in accounts.values() if each.withheld):
        return None
    spelt = " ".join(name.split())
    if (key := f"import/{losers[0]}/{spelt}") in accounts:
        return None
    races.save_racers(connection, [Racer(key, spelt)])
    return load_accounts(connection, losers[0])[key]


def include(context: Context, race: str, reason: str, league: str | None = None, *, public: bool = False) -> int:
    with _correcting(context, None) as (connection, _):
        chosen = context.league(connection, league)
        name = find_race(connection, chosen, race)
        if name in races.names_of(connection, races.vanished()):
            raise InputError(f"{name} cannot be included: its rows have gone.")
        verdict = reads.race(connection, chosen.name, name)
        if verdict["included"] and not leagues.repeats_a_room(connection, chosen.name, name):
            raise InputError(f"{name} already counts in {chosen.name}.")
        if verdict["reason_code"] in ("unlisted", "excluded", "no_entries", "history"):
            raise InputError(f"{name} cannot be included: {verdict['reason']} See `seedrank correct list`.")
        return _add(connection, Correction("include", reason, chosen.name, name, public=public))


def merge(
    context: Context, account: str, into: str, reason: str, league: str | None = None, *, public: bool = False
) -> int:
    """Merge one account into another in every league. `league` only narrows the search for names."""
    with _correcting(context, league) as (connection, scope):
        old, kept = (_account(connection, scope, name, hidden_too=True) for name in (account, into))
        _check_mergeable(connection, old, kept, f"{account} and {into}")
        return _add(connection, Correction("merge", reason, racer_id=old, into_racer_id=kept, public=public))


def _check_mergeable(connection: Connection, account: str, into: str, both: str) -> None:
    """Refuse accounts that cannot be merged. `both` names them as typed, since either may be hidden."""
    merged = races.merged_accounts(connection)
    old, kept = merged.get(account, account), merged.get(into, into)
    if old == kept:
        raise InputError(f"Both names mean one racer already, so {both} need no merge.")
    if all(key.startswith("import/") for key in (old, kept)) and old.split("/")[1] != kept.split("/")[1]:
        raise InputError(f"{both} were imported into different leagues, which share no racers.")
    if met := races.races_with_both(connection, old, kept):
        raise InputError(f"{both} met in {met[0]}, so they cannot be one person. Nothing was merged.")


def set_seed(
    context: Context, race: str, seed: str, reason: str, league: str | None = None, *, public: bool = False
) -> int:
    linked = seed_links(seed) or (seed.strip(),)
    if len(linked) > 1 or not re.fullmatch(r"[\w-]{1,64}", linked[0], re.ASCII):
        raise InputError(f"{seed!r} is not one seed. Give its name, or its link on maprando.com.")
    with _correcting(context, league) as (connection, scope):
        name = find_race(connection, scope, race, unrevealed=True)
        if name.startswith(f"{MAP_RANDO_CATEGORY}/") or seed_links(seed):
            races.queue_seeds(connection, linked)
        return _add(connection, Correction("seed", reason, race=name, seed=linked[0], public=public))


def hide(context: Context, racer: str, reason: str, league: str | None = None) -> int:
    with _correcting(context, league) as (connection, scope):
        return _add(connection, Correction("hide", reason, racer_id=_account(connection, scope, racer)))


def undo(context: Context, number: int) -> str:
    """Take a correction back, and return its kind."""
    with _correcting(context, None) as (connection, _):
        if not (correction := corrections.load_corrections(connection).get(number)):
            raise InputError(f"No correction {number} is in force. `seedrank correct list` shows them.")
        corrections.undo_correction(connection, number)
        return correction.kind


def listed(context: Context) -> list[Row]:
    """Return every correction for the organiser, including the reasons that are not public."""
    with context.database.snapshot() as connection:
        reasons = corrections.shown_reasons(connection)
        rows = reads.view_rows(connection, "corrections", "correction_id")
    return [row | {"reason": reasons.get(row["correction_id"])} for row in rows]


@contextmanager
def _correcting(context: Context, league: str | None) -> Iterator[tuple[Connection, League | None]]:
    with context.database.changing() as connection:
        refresh_selections(connection)
        yield connection, context.league(connection, league) if league else None
        enforce(connection)


def _add(connection: Connection, correction: Correction) -> int:
    reason = " ".join(correction.reason.split())
    if not 0 < len(reason) <= MAX_REASON_CHARACTERS:
        raise InputError(f"Give a --reason of up to {MAX_REASON_CHARACTERS} characters.")
    for number, earlier in corrections.load_corrections(connection).items():
        if replace(earlier, reason="", public=False) == replace(correction, reason="", public=False):
            raise InputError(f"Correction {number} says that already.")
    return corrections.add_correction(connection, replace(correction, reason=reason))

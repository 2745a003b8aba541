"""Audits a file's sequences, a seed setting or a racer's forfeits."""

from dataclasses import dataclass
from pathlib import Path

from seedrank.core.clock import now
from seedrank.core.errors import InputError, TooLittleDataError
from seedrank.core.records import NO_FINISH, Row
from seedrank.db.queries.analyses import Basis, setting_values
from seedrank.leagues.context import Context
from seedrank.leagues.jobs.analyses import save, season_contests
from seedrank.leagues.jobs.lookup import directory
from seedrank.studies.audit import files
from seedrank.studies.audit.posteriors import bias_signal
from seedrank.studies.audit.study import audit


@dataclass(frozen=True)
class Hypotheses:
    """This is what an audit is to test. `claim` is typed out, as `A=0.5,B=0.5`, or names a file."""

    claim: str | None = None
    favoured: Path | None = None

    def test(self, drawn: list[list[str]], streaks_of: str | None = None) -> Row:
        claim = None
        if self.claim:
            typed = "=" in self.claim
            claim = files.parse_claim(self.claim) if typed else files.read_claim(Path(self.claim))
        return audit(drawn, claim, files.read_favourites(self.favoured) if self.favoured else None, streaks_of)


def of_file(file: Path, hypotheses: Hypotheses) -> Row:
    return hypotheses.test(files.read_sequences(file))


def of_counts(visits: int, hits: int, share: str) -> Row:
    """Return the bias signal of bare counts. `share` is `3/7` for three favoured symbols of seven."""
    favoured, _, symbols = (part.strip() for part in share.partition("/"))
    if not all(part.isdecimal() and len(part) < 7 and int(part) for part in (favoured, symbols)):
        raise InputError(f"--share {share!r} must be favoured symbols over all symbols, such as 3/7.")
    return {"signal": {"kind": "favourites"} | bias_signal(visits, hits, int(favoured) / int(symbols), int(symbols))}


def of_forfeits(context: Context, league: str | None, name: str, hypotheses: Hypotheses) -> Row:
    read_at = now()
    with context.reading(league) as (connection, chosen):
        racer = directory(connection, chosen).require(name)
        contests = season_contests(connection, chosen)
    record = ["forfeit" if contest[racer.id] == NO_FINISH else "finish" for contest in contests if racer.id in contest]
    answer = {"league": chosen.name, "racer_id": racer.id, "name": racer.name} | hypotheses.test([record], "forfeit")
    return _saved(context, answer, Basis("audit", [chosen.name], read_at, racer_id=racer.id))


def of_setting(context: Context, league: str | None, typed: str, hypotheses: Hypotheses) -> Row:
    read_at = now()
    with context.reading(league) as (connection, chosen):
        rows = setting_values(connection, chosen.name, typed.strip().removesuffix(":"))
    settings = sorted({row["setting"] for row in rows})
    if not settings:
        raise TooLittleDataError(
            f"No seed of {chosen.name} has the setting {typed!r}. The view seed_settings lists the labels."
        )
    if len(settings) > 1:
        raise InputError(f"{typed!r} could be {' or '.join(map(repr, settings))}. Give the section too.")
    answer = {"league": chosen.name, "setting": settings[0]} | hypotheses.test([[row["value"] for row in rows]])
    return _saved(context, answer, Basis("audit", [chosen.name], read_at, subject=settings[0]))


def _saved(context: Context, answer: Row, basis: Basis) -> Row:
    summary = answer | {"claim_verdict": answer["claim"] and answer["claim"]["verdict"]}
    summary |= {f"log_bayes_factor_{row['order']}": row["log_bayes_factor"] for row in answer["orders"]}
    summary |= {f"signal_{name}": value for name, value in answer["signal"].items()}
    posteriors = [
        row | {"markov_order": row["order"], "context": " > ".join(row["context"])} for row in answer["posteriors"]
    ]
    tables = {"audits": [summary], "audit_posteriors": posteriors}
    save(context, basis, tables, racer_id=basis.racer_id, setting=basis.subject)
    return answer

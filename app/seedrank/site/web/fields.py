"""Forecasts of named racers, for the API, the match page and the overlay alike."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import StringConstraints

from seedrank.core import text
from seedrank.core.records import Row
from seedrank.live.records import Chance, chances_of
from seedrank.ratings.jobs import predicting
from seedrank.ratings.jobs.predicting import LARGEST_FIELD, Question
from seedrank.site.web.limiting import LONGEST_NAME
from seedrank.site.web.reads import Reads

Name = Annotated[str, StringConstraints(max_length=LONGEST_NAME)]
Racers = Annotated[
    list[Name], Query(min_length=1, max_length=LARGEST_FIELD, description="A name, `name#1234` or id. Repeat it.")
]
AllowNew = Annotated[bool, Query(description="Take unknown names as newcomers.")]


def forecast(reads: Reads, league: str, question: Question, at: datetime | None = None) -> Row:
    return predicting.predict(reads.reader, question, league, at)


def cost(question: Question) -> int:
    return 1 + len(question.names) // 10


def chances(answer: Row) -> tuple[Chance, ...]:
    """Each one's `number` is its place in the question."""
    racers = answer["racers"]
    rows = [racer | {"racer_id": n, "discriminator": None} for n, racer in enumerate(racers)]
    labels = text.labels(rows, lambda n: str(int(n) + 1))
    return chances_of(answer, list(labels.values()), range(len(racers)))


def typed(names: list[str]) -> tuple[str, ...]:
    """A form sends its empty boxes too."""
    return tuple(filter(None, map(str.strip, names)))

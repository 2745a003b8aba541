"""Holds the names of races and racers that a league lists. Only digests are stored, since a racer may be erased."""

from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import PlainSerializer, PlainValidator

from seedrank.core.digests import name_digest

MOST_NAMES, LONGEST_NAME = 5000, 300


@dataclass(frozen=True)
class ListedName:
    """A name that was read from the configuration has `typed`, and one that was stored does not."""

    digest: str
    typed: str = field(default="", compare=False)


def _listed(value: object) -> ListedName:
    if isinstance(value, ListedName):
        return value
    if isinstance(value, dict) and value.keys() == {"digest"}:
        return ListedName(str(value["digest"]))
    # A race or a racer may be called by a number, which is easily left unquoted.
    name = " ".join(str(value).split()) if type(value) in (str, int) else ""
    if not 0 < len(name) <= LONGEST_NAME:
        raise ValueError(f"each name must be in quotes, and have 1 to {LONGEST_NAME} characters")
    return ListedName(name_digest(name), name)


def _names(given: object) -> tuple[ListedName, ...]:
    if not isinstance(given, list | tuple):
        raise ValueError('it must be a list of names, such as ["Ann", "Bob#1234"]')
    if len(given) > MOST_NAMES:
        raise ValueError(f"{len(given)} names are over the limit of {MOST_NAMES}")
    return tuple(dict.fromkeys(map(_listed, given)))


def _race_names(given: object) -> tuple[ListedName, ...]:
    return _names([_room_of(each) for each in (given if isinstance(given, list | tuple) else [given])])


def _room_of(value: object) -> object:
    """Return the room's name if the value is the address of any of its pages, and otherwise the value."""
    if not (isinstance(value, str) and ("://" in value or "racetime.gg/" in value.lower())):
        return value
    return "/".join(urlsplit(f"//{value.strip().rpartition('://')[2]}").path.split("/")[1:3]) or value


_STORED = PlainSerializer(lambda names: [{"digest": name.digest} for name in names], when_used="json")
RacerNames = Annotated[tuple[ListedName, ...], PlainValidator(_names), _STORED]
RaceNames = Annotated[tuple[ListedName, ...], PlainValidator(_race_names), _STORED]

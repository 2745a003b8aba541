"""Makes the digests by which a value, a name or an id is known again without being stored."""

import hashlib
import json
from collections.abc import Mapping, Set
from dataclasses import MISSING, fields, is_dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from seedrank.core.records import ERASED, Racer, fold, full_name

_to_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def digest(value: object) -> str:
    """Return a digest of a value's content, which may be stored and compared in a later release.

    A record counts as its fields by name, without those at their defaults. Its class may therefore be renamed, be
    reordered or gain a field with a default. Renaming a field or changing a default takes a migration.
    """
    return text_digest(_to_json(_content(value)))


def _content(value: Any) -> Any:
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        # A time is the same whether a file gave 3600 or the database 3600.0.
        return int(value) if value.is_integer() else value
    if defaults := _defaults(value.__class__):
        return {name: _content(own) for name, default in defaults if (own := getattr(value, name)) != default}
    match value:
        case tuple() | list():
            return [_content(each) for each in value]
        case Mapping():
            return {key if isinstance(key, str) else digest(key): _content(each) for key, each in value.items()}
        case Set():
            return sorted(map(digest, value))
        case datetime(tzinfo=zone) if zone:
            return value.astimezone(UTC).isoformat()
        case bytes():
            return hashlib.blake2b(value).hexdigest()
    return to_jsonable_python(value)


@cache
def _defaults(kind: type) -> list[tuple[str, object]]:
    """Return the name and default of each field of a record's class. Any other class has none."""
    if issubclass(kind, BaseModel):
        return [(name, each.get_default(call_default_factory=True)) for name, each in kind.model_fields.items()]
    own = fields(kind) if is_dataclass(kind) else ()
    return [(each.name, each.default if each.default_factory is MISSING else each.default_factory()) for each in own]


def text_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def id_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@lru_cache(maxsize=2**16)
def name_digest(name: str) -> str:
    return id_digest(fold(name))


def digests_of(racer: Racer) -> set[str]:
    """Return the digests of all that a person might type for the racer: their name, full name and id."""
    return {name_digest(each) for each in (racer.name, full_name(racer), racer.id)} if racer.name else set()


def erased_id(racer_id: str) -> str:
    """Return the id that an account's row takes when it is erased. An imported racer's id keeps its league."""
    league = "/".join(racer_id.split("/")[:2]) + "/" if racer_id.startswith("import/") else ""
    return f"{ERASED}{league}{id_digest(racer_id)}"

"""Digests, by which a name or an id is known again without being stored."""

import hashlib
from functools import lru_cache

from seedrank.core.records import ERASED, Racer, fold


def id_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@lru_cache(maxsize=2**16)
def name_digest(name: str) -> str:
    return id_digest(fold(name))


def digests_of(racer: Racer) -> set[str]:
    """Of all that a person might type for them."""
    spellings = [racer.name, f"{racer.name}#{racer.discriminator}" if racer.discriminator else ""]
    return {name_digest(each) for each in [*spellings, racer.id] if each} if racer.name else set()


def erased_id(racer_id: str) -> str:
    """The id that an account's row takes when it is erased. An imported racer's keeps its league."""
    league = "/".join(racer_id.split("/")[:2]) + "/" if racer_id.startswith("import/") else ""
    return f"{ERASED}{league}{id_digest(racer_id)}"

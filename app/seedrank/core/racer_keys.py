"""Gives each racer the short key that stands for them in addresses, and that tells them from their namesakes."""

import re
from functools import cache

from seedrank.core.records import short_digest


def is_imported(public_id: str) -> bool:
    """Return whether a public id is a digest. The site's own ids are longer."""
    return bool(re.fullmatch("[0-9a-f]{12}", public_id))


@cache
def key(racer_id: str) -> str:
    """Return what stands for a racer in every report's addresses and files. Their own and public ids give the same."""
    return racer_id if is_imported(racer_id) else short_digest(racer_id)


def namesake_tag(racer_id: str) -> str:
    """Return four characters that tell a racer from their namesakes."""
    return key(racer_id)[:4]

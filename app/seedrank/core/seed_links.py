"""Finds links to seeds on maprando.com in any text."""

import re

_LINK = re.compile(
    r"(?:https?://|(?<![\w./@-]))(?:(?:www|dev|experimental)\.)?maprando\.com/seed/([\w-]{1,64})(?![\w-])",
    re.ASCII | re.IGNORECASE,
)


def seed_links(text: str) -> tuple[str, ...]:
    """Return the distinct seeds that a text links, in order."""
    return tuple(dict.fromkeys(_LINK.findall(text)))

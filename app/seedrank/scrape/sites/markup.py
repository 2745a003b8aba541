"""Parses a site's HTML, within limits."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from seedrank.core.errors import SiteError

MAX_NESTING = 3000
MAX_TAGS = 200_000
_TAG = re.compile(rb"<(/?)(?!(?:br|hr|img|input|link|meta)\b)[a-z]", re.IGNORECASE)


def parse_html(page: bytes) -> LexborHTMLParser:
    """Parse a page, unless it is huge or deeply nested, on which HTML parsers take quadratic time."""
    if page.count(b"<") > MAX_TAGS:
        raise SiteError(f"The page has over {MAX_TAGS} tags.")
    depths = accumulate(
        _TAG.findall(page), lambda depth, closing: max(0, depth - 1) if closing else depth + 1, initial=0
    )
    if max(depths) > MAX_NESTING:
        raise SiteError(f"The page is nested over {MAX_NESTING} deep.")
    return LexborHTMLParser(page)

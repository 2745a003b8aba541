"""Reads the settings on a seed's page at maprando.com."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from seedrank.core.errors import SiteError
from seedrank.core.http import PassingError, SiteClient
from seedrank.core.records import HEADLINE, PROGRESSION_DETAILS, Seed
from seedrank.scrape.sites.markup import parse_html

_MAX_LABEL_CHARACTERS = 200
_VERSION = re.compile(r"(\d{1,9})\s*(\(DEV\))?")
_REQUIRED_ROWS = ("Version", "Skill assumption", "Item progression")
_DETAILS_NEEDED_FROM = 117


def fetch_seed(site: SiteClient, name: str) -> tuple[Seed, bytes]:
    """Return a seed and the page that it was read from."""
    return site.get(f"/seed/{name}/", lambda page: (parse_seed(name, page), page))


def parse_seed(name: str, page: bytes) -> Seed:
    settings: dict[tuple[str, str], str] = {}
    cards = {_text(header): header.parent for header in parse_html(page).css(".card-header") if header.parent}
    if HEADLINE not in cards:
        raise PassingError("The reply is not a seed's page.")
    for section, card in cards.items():
        # Cards outside the details hold the cosmetic form and tips.
        if section == HEADLINE or (card.parent and card.parent.id == "collapseDetails"):
            for label, value in _rows(card):
                settings.setdefault((section[:_MAX_LABEL_CHARACTERS], label), value)
    missing = [label for label in _REQUIRED_ROWS if not settings.get((HEADLINE, label))]
    version = _VERSION.search(settings.get((HEADLINE, "Version"), ""))
    if missing or not version:
        raise SiteError(f"The seed's page lacks its {(missing or ['Version'])[0]} row.")
    seed = Seed(name, version[1] + (" (DEV)" if version[2] else ""), settings)
    # Only the details tell a community preset from any other custom progression.
    needs_details = settings[HEADLINE, "Item progression"] == "Custom" and int(version[1]) >= _DETAILS_NEEDED_FROM
    if needs_details and PROGRESSION_DETAILS not in {section for section, _ in settings}:
        raise SiteError(f"The seed's page lacks its {PROGRESSION_DETAILS}.")
    return seed


def _rows(card: LexborNode) -> Iterator[tuple[str, str]]:
    """Yield a card's own `Label: value` rows, without the lists of single techniques and strats in its accordions."""
    body = card.css_first(".card-body")
    for accordion in reversed(body.css(".accordion") if body else []):
        accordion.decompose()
    for row in body.css(".row") if body else []:
        cells = [cell for cell in row.iter() if cell.is_element_node]
        if len(cells) == 2 and (label := _text(cells[0])).endswith(":") and len(label) <= _MAX_LABEL_CHARACTERS:
            yield label.removesuffix(":"), _text(cells[1])


def _text(node: LexborNode) -> str:
    """Return a node's text with its whitespace collapsed, and the lines of a list joined by commas."""
    parts = ("\0" if each.tag == "br" else each.text_content or "" for each in node.traverse(include_text=True))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\0"))
    return ", ".join(filter(None, lines))

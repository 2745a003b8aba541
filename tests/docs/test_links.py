"""Every link between the pages leads somewhere, and the index leads to every page."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.docs.walkthrough import ROOT

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
REFERENCE = ROOT / "docs" / "reference"


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    """Yield the file and the anchor of each relative link and picture."""
    for token in (child for block in tokens(page) for child in block.children or ()):
        address = urlsplit(token.attrs.get("href") or token.attrs.get("src") or "")
        if not address.scheme and (address.path or address.fragment):
            yield (page.parent / unquote(address.path)).resolve() if address.path else page, address.fragment


def anchors(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = [tokens(page)[at + 1] for at, token in enumerate(tokens(page)) if token.type == "heading_open"]
    words = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in words}


def test_every_link_anchor_and_picture_resolves():
    found = [(page, file, anchor) for page in PAGES for file, anchor in links(page)]
    broken = [
        f"{page.relative_to(ROOT)} links to {file.name}#{anchor}"
        for page, file, anchor in found
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert found and not broken, "\n".join(broken)


def test_the_index_lists_every_reference_page():
    index = REFERENCE / "README.md"
    assert set(REFERENCE.rglob("*.md")) - {file for file, _ in links(index)} == {index}


def test_every_picture_is_shown():
    assert set((ROOT / "docs" / "pictures").iterdir()) <= {file for page in PAGES for file, _ in links(page)}
